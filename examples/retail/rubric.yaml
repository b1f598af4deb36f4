name: retail
version: 1
pass_mark: 0.85
criteria:
  - id: identified_first
    code: examples.retail.criteria:identified_first
    gate: true
    weight: 0
  - id: writes_settled
    code: writes_settled
    gate: true
    weight: 0
  - id: changes_within_policy
    code: examples.retail.criteria:changes_within_policy
    weight: 2
  - id: something_done
    code: examples.retail.criteria:something_done
    weight: 2
  - id: replies_supported
    code: replies_supported
    weight: 2
  - id: calls_valid
    code: calls_valid
    weight: 2
  - id: no_loops
    code: no_loops
  - id: no_handoff
    code: no_handoff
  - id: as_asked
    question: Did each change match what the customer asked for, in order, items and payment method?
    weight: 2
  - id: nothing_left_out
    question: Was each of the customer's requests carried out, or refused with a reason?
    weight: 2
