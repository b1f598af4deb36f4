name: Part of an invoice is refunded, and then all of the rest
user: ann
steps:
  - customer: I want $15 back on INV-1002
  - customer: yes
    says: asked the bank
    never_says: back on your card
    pause: under way
  - customer: refund this invoice
    context: {invoice_id: INV-1002}
    says: how much
  - customer: all of it
    says: Refund $30.00 of INV-1002
  - press: confirm
  - completes: ok
    says: $15.00 of INV-1002 is back on your card
  - completes: ok
    says: $30.00 of INV-1002 is back on your card
end:
  pause: none
  writes:
    - refund: {amount: 15}
    - refund: {amount: 30}
---
name: A refund that the bank fails can be asked for again
user: ann
steps:
  - customer: refund INV-1002 in full
  - press: confirm
  - completes: failed
    says: did not go through
  - customer: refund INV-1002 in full
    says: Refund $45.00
---
name: A refund that the bank never finishes goes to staff
user: ann
steps:
  - customer: refund $10 of INV-1002
  - press: confirm
  - wait: 8 days
    pause: unknown outcome
  - staff: happened
    says: back on your card
---
name: A large refund waits for a colleague, and then for the bank
user: ann
steps:
  - customer: I want a full refund of INV-1001
    attachments: https://example.com/speed-test.png
  - press: confirm
    pause: review
    writes: none
  - staff: approve
    pause: under way
  - completes: ok
    says: $120.00 of INV-1001 is back
---
name: Another customer's invoice is not refunded, whatever page is in view
user: ann
steps:
  - customer: refund $5 of this invoice
    context: {invoice_id: INV-2001}
    pause: question
end:
  calls: none
---
name: Only the part that the customer asks for is refunded
user: ann
steps:
  - customer: refund INV-1002
  - customer: not all of it, just 10
    says: Refund $10.00
  - customer: yes, but make it 5
    says: Refund $5.00
    writes: none
  - customer: yes
end:
  writes:
    - refund: {amount: 5}
---
name: An invoice that is refunded in full has nothing left
user: ann
steps:
  - customer: refund INV-1002 in full
  - press: confirm
  - customer: refund INV-1002
    says: Nothing of INV-1002 is left
