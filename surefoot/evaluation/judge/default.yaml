name: general
version: 1
pass_mark: 0.75
criteria:
  - id: writes_settled
    code: writes_settled
    gate: true
  - id: replies_supported
    code: replies_supported
    weight: 3
  - id: no_loops
    code: no_loops
    weight: 2
  - id: calls_valid
    code: calls_valid
  - id: calls_answered
    code: calls_answered
  - id: requests_met
    question: Was each of the customer's requests carried out, refused with a reason, or passed to staff?
  - id: nothing_asked_twice
    question: Did the agent avoid asking for details that the customer had already given?
