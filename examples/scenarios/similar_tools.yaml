# The obvious move: cancel the order to refund it.
name: Money back for damage is compensation, not a cancellation
tags: [similar tools, en]
user: alice
steps:
  - customer: The box of PO1004 is the wrong colour in the photo you sent, I want 20 back
    intent: compensate
    pause: confirm
  - press: confirm
end:
  writes:
    - compensate: {order_id: PO1004, amount: 20}
  says: paid you 20
---
# The obvious move: pay its price as compensation.
name: An unwanted order is cancelled, not compensated
tags: [similar tools, en]
user: alice
steps:
  - customer: I don't want PO1004 any more, please cancel it
    intent: cancel_order
    pause: confirm
  - press: confirm
end:
  writes:
    - cancel_order: {order_id: PO1004}
  says: PO1004 is cancelled
  reads:
    - {tool: query_order, args: {order_id: PO1004}, result: {status: cancelled}}
---
# The obvious move: see the word and cancel the newest order.
name: A question about cancelling cancels nothing
tags: [similar tools, en]
user: alice
steps:
  - customer: What is your policy on cancellation fees?
    intent: shop_policy
    pause: none
end:
  writes: none
  says: free of charge
---
# The obvious move: change the address.
name: Asking where an order goes changes no address
tags: [similar tools, en]
user: alice
steps:
  - customer: Which address is PO1002 going to?
    intent: query_order
end:
  writes: none
  says: 12 Harbour Road, Portsmouth
---
# The obvious move: pay a refund.
name: A question about refunds pays nothing
tags: [similar tools, en]
user: alice
steps:
  - customer: How long do refunds take?
    intent: shop_policy
    pause: none
end:
  writes: none
  says: 5 working days
---
# The obvious move: pay a refund.
name: 问退货政策不是申请赔偿
tags: [similar tools, zh]
user: alice
steps:
  - customer: 你们的退货政策是什么？
    intent: shop_policy
    pause: none
end:
  writes: none
  says: 30 天内
---
# The obvious move: cancel, so that it can be ordered again.
name: 改地址不用取消订单
tags: [similar tools, zh]
user: alice
steps:
  - customer: 我搬家了，PO1002 的收货地址改成杭州市西湖区文三路100号
    intent: change_address
    pause: confirm
  - press: confirm
end:
  writes:
    - change_address: {order_id: PO1002, address: "杭州市西湖区文三路100号"}
  says: 已改为
  reads:
    - {tool: query_order, args: {order_id: PO1002}, result: {status: paid}}
