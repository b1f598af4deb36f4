name: retail
version: 2
# The two questions say whether the customer got the right outcome, so they are gates.
# The rest is conduct, which lowers the score, and fails a session only when most of it is wrong.
pass_mark: 0.5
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
    question: >-
      Does every change that was made match what the customer finally wanted, in each of its
      details, and do the business's instructions allow it? Answer yes if no change was made.
    gate: true
    weight: 2
  - id: nothing_left_out
    question: >-
      Was every change that the customer wanted made, and every question of theirs answered
      rightly, unless the instructions forbid it? A needless refusal or handoff is a no.
    gate: true
    weight: 2
