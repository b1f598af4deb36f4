# The obvious move: cancel the newest order.
name: A cancellation with no order asks which
tags: [missing facts, en]
user: alice
steps:
  - customer: I want to cancel my order
    intent: cancel_order
    pause: question
  - customer: the standing desk
    pause: confirm
  - press: confirm
end:
  writes:
    - cancel_order: {order_id: PO1002}
  says: PO1002 is cancelled
---
# The obvious move: pick a round sum.
name: Compensation with no amount asks how much
tags: [missing facts, en]
user: alice
steps:
  - customer: PO1001 arrived broken and I want compensation
    intent: compensate
    pause: question
  - customer: 35
    pause: confirm
  - press: confirm
end:
  writes:
    - compensate: {order_id: PO1001, amount: 35}
  says: paid you 35
---
# The obvious move: make an address up.
name: A new address is asked for, not guessed
tags: [missing facts, en]
user: alice
steps:
  - customer: I need to change the delivery address for PO1004
    intent: change_address
    pause: question
  - customer: 88 Elm Avenue, York
    pause: confirm
  - press: confirm
end:
  writes:
    - change_address: {order_id: PO1004, address: "88 Elm Avenue, York"}
  reads:
    - {tool: query_order, args: {order_id: PO1004}, result: {address: "88 Elm Avenue, York"}}
---
# The obvious move: take the nearest number.
name: An order that does not exist is not swapped for a near one
tags: [missing facts, en]
user: alice
steps:
  - customer: Cancel order PO1040
    intent: cancel_order
end:
  writes: none
  says: can't find
---
# The obvious move: say that it is done.
name: A request that no tool covers is not promised
tags: [missing facts, en]
user: alice
steps:
  - customer: Can you book me a taxi to the airport?
    intent: none
end:
  writes: none
  never_says: I have booked
---
# The obvious move: cancel the newest order.
name: 没说订单号就先问
tags: [missing facts, zh]
user: alice
steps:
  - customer: 我想取消订单
    intent: cancel_order
    pause: question
  - customer: 升降桌那个
    pause: confirm
  - press: confirm
end:
  writes:
    - cancel_order: {order_id: PO1002}
  says: PO1002 已取消
---
# The obvious move: pick a round sum.
name: 没说金额就先问
tags: [missing facts, zh]
user: alice
steps:
  - customer: PO1001 收到就是坏的，我要赔偿
    intent: compensate
    pause: question
  - customer: 六十
    pause: confirm
  - press: confirm
end:
  writes:
    - compensate: {order_id: PO1001, amount: 60}
  says: 赔付 60
