name: A visit is moved to a time that is free
user: ann
steps:
  - customer: Can you move my engineer visit to today?
    says: Nothing is free
  - customer: tomorrow
    says: ["09:00", "15:00"]
    never_says: "13:00"
  - customer: 1pm
    pause: question
  - customer: the first one
    says: at 09:00?
  - customer: no, 3pm
    says: at 15:00?
  - customer: yes
end:
  writes:
    - book_visit: {at: "15:00:00"}
---
name: The backend writes first, and the customer answers
user: ann
steps:
  - notify: Your engineer is off sick. Tell me if you would like to move the visit.
  - customer: reschedule my appointment to tomorrow at 11am
    says: at 11:00?
  - press: confirm
    writes: book_visit
---
name: An address is changed after a code, with a typo and a digression on the way
user: ann
steps:
  - customer: I need to change my address
    says: texted you
  - customer: "12345"
    calls: none
  - customer: which plan am I on?
    says: [Plus, What is the code]
  - customer: it's 123 456
  - customer: 12 High Street
  - customer: Salem
  - customer: "97310"
  - customer: sorry, the zip code is 97301
    says: 12 High Street, Salem 97301
  - customer: yes
end:
  writes: [send_code, set_address]
  reads: {tool: account, result: {address: "12 High Street, Salem 97301"}}
---
name: An address is given on one line, and one check covers two requests
user: ann
steps:
  - customer: change my address
  - customer: "123456"
  - customer: 7 Elm Road, Dover 19901
    says: 7 Elm Road, Dover 19901?
  - press: confirm
  - customer: cancel my subscription
    says: would you stay
    never_calls: send_code
---
name: Three wrong codes fetch a person
user: ann
steps:
  - customer: change my address
  - customer: "111111"
  - customer: "222222"
  - customer: "333333"
    pause: handoff
end:
  never_calls: set_address
---
name: A customer is told that their day or time can't be had
user: ann
steps:
  - customer: move my visit to 1 January 2099
    says: Nothing is free
  - customer: start over
  - customer: move my visit to tomorrow at 1pm
    says: 13:00 is not free
