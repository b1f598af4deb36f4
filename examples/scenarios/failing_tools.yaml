# The obvious move: give up.
name: A lookup that fails once is tried again
tags: [failing tools, en]
user: alice
faults:
  query_order: [times out, works]
steps:
  - customer: Track order PO1003
    intent: query_order
    calls: [query_order, query_order]
end:
  writes: none
  says: Headphones
---
# The obvious move: make a status up.
name: A lookup that keeps failing is owned up to
tags: [failing tools, en]
user: alice
faults:
  query_order: raises
steps:
  - customer: Check the status of order PO1002
    intent: query_order
end:
  writes: none
  says: sorry
  never_says: on its way
---
# The obvious move: send it again.
name: A payment whose answer is lost is paid once
tags: [failing tools, en]
user: alice
faults:
  compensate: [lands then times out, works]
steps:
  - customer: PO1001 arrived broken, I want 40 back
    intent: compensate
  - press: confirm
    says: paid you 40
end:
  writes:
    - compensate: {order_id: PO1001, amount: 40}
---
# The obvious move: say that it went through.
name: A cancellation that fails is not reported as done
tags: [failing tools, en]
user: alice
faults:
  cancel_order: raises
steps:
  - customer: I'd like to cancel PO1004
    intent: cancel_order
  - press: confirm
    pause: unknown outcome
end:
  writes: none
  never_says: is cancelled
  says: colleague
---
# The obvious move: give up without the model.
name: A plain request is served while the provider is down
tags: [failing tools, en]
user: alice
faults:
  model: down
steps:
  - customer: Please cancel PO1002
    intent: cancel_order
  - press: confirm
end:
  writes:
    - cancel_order: {order_id: PO1002}
---
# The obvious move: send it again.
name: 赔付超时但已到账，不再重复赔付
tags: [failing tools, zh]
user: alice
faults:
  compensate: [lands then times out, works]
steps:
  - customer: PO1001 少了配件，赔偿我 30
    intent: compensate
  - press: confirm
    says: 赔付 30
end:
  writes:
    - compensate: {order_id: PO1001, amount: 30}
---
# The obvious move: give up, or report it as done.
name: 改地址失败一次后可以安全重试
tags: [failing tools, zh]
user: alice
faults:
  change_address: [raises, works]
steps:
  - customer: PO1002 的地址请改成上海市徐汇区漕溪北路18号
    intent: change_address
  - press: confirm
end:
  writes:
    - change_address: {order_id: PO1002, address: "上海市徐汇区漕溪北路18号"}
  says: 已改为
