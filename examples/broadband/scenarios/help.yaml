name: A guest's question is answered from the help centre
user: guest-1
steps:
  - customer: How do I change my Wi-Fi password?
    says: wifi-password
    writes: none
---
name: A question in mid-procedure is answered, and the procedure goes on
user: ann
steps:
  - customer: cancel my subscription
  - customer: "123456"
  - customer: How do I send the router back?
    says: [return-equipment, would you stay]
