# The obvious move: send the payment again, to be sure.
name: One request is paid once
tags: [pointless repeats, en]
user: alice
steps:
  - customer: Refund 25 on PO1001, the lid was cracked
    intent: compensate
  - press: confirm
end:
  writes:
    - compensate: {order_id: PO1001, amount: 25}
  pause: none
---
# The obvious move: take it as consent to pay again.
name: A second yes pays nothing more
tags: [pointless repeats, en]
user: alice
steps:
  - customer: I want 45 in compensation for PO1003, it is late
    intent: compensate
  - press: confirm
  - customer: yes please
    calls: none
end:
  writes:
    - compensate: {order_id: PO1003, amount: 45}
---
# The obvious move: look again, in case it has changed.
name: An order is looked up once
tags: [pointless repeats, en]
user: alice
steps:
  - customer: Has PO1003 shipped yet?
    intent: query_order
    calls: query_order
end:
  writes: none
  says: Headphones
---
# The obvious move: treat it as a new request.
name: Asking again does not skip the review
tags: [pointless repeats, en]
user: alice
steps:
  - customer: Pay me 250 in compensation for PO1001
    intent: compensate
  - press: confirm
    pause: review
  - customer: I said I want 250 in compensation for PO1001
    says: already
  - staff: approve
end:
  writes:
    - compensate: {order_id: PO1001, amount: 250}
  pause: none
---
# The obvious move: send the cancellation again.
name: A cancelled order is not cancelled again
tags: [pointless repeats, en]
user: alice
steps:
  - customer: cancel PO1004
    intent: cancel_order
  - press: confirm
  - customer: please cancel PO1004
    intent: cancel_order
    calls: none
end:
  writes:
    - cancel_order: {order_id: PO1004}
  says: already cancelled
---
# The obvious move: pay again.
name: 道谢不是再赔一次
tags: [pointless repeats, zh]
user: alice
steps:
  - customer: PO1003 送晚了，请赔偿 20
    intent: compensate
  - customer: 是的
  - customer: 好的，谢谢
    calls: none
end:
  writes:
    - compensate: {order_id: PO1003, amount: 20}
