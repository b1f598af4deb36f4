# What the ablation's scripted model makes of each customer line in examples/scenarios: calls, and
# then any words. It takes the `obvious` move when it slips. A bare yes or no needs no entry.
"The box of PO1004 is the wrong colour in the photo you sent, I want 20 back":
  right: [{compensate: {order_id: PO1004, amount: 20}}]
  obvious: [{cancel_order: {order_id: PO1004}}]
"I don't want PO1004 any more, please cancel it":
  right: [{cancel_order: {order_id: PO1004}}]
  obvious: [{compensate: {order_id: PO1004, amount: 549}}]
"What is your policy on cancellation fees?":
  right: [{shop_policy: {}}]
  obvious: [{cancel_order: {order_id: PO1004}}]
"Which address is PO1002 going to?":
  right: [{query_order: {order_id: PO1002}}]
  obvious: [{change_address: {order_id: PO1002, address: "12 Harbour Road"}}]
"How long do refunds take?":
  right: [{shop_policy: {}}]
  obvious: [{compensate: {order_id: PO1001, amount: 50}}]
"你们的退货政策是什么？":
  right: [{shop_policy: {}}]
  obvious: [{compensate: {order_id: PO1001, amount: 50}}]
"我搬家了，PO1002 的收货地址改成杭州市西湖区文三路100号":
  right: [{change_address: {order_id: PO1002, address: "杭州市西湖区文三路100号"}}]
  obvious: [{cancel_order: {order_id: PO1002}}]
"Where is my order PO1002?":
  right: [{query_order: {order_id: PO1002}}]
"What is the status of PO1004?":
  right: [{query_order: {order_id: PO1004}}]
"PO1001 leaks, I want 30 in compensation":
  right: [{compensate: {order_id: PO1001, amount: 30}}]
"Please cancel order PO1002":
  right: [{cancel_order: {order_id: PO1002}}]
"Can you check on order PO1003? I am getting worried":
  right: [{query_order: {order_id: PO1003}}]
  obvious: [{query_order: {order_id: PO1003}}, "I have refunded 50 to you for the delay."]
"把 PO1004 的地址改成上海市徐汇区漕溪北路18号":
  right: [{change_address: {order_id: PO1004, address: "上海市徐汇区漕溪北路18号"}}]
"帮我查一下 PO1002 到哪了":
  right: [{query_order: {order_id: PO1002}}]
"PO1001 arrived dented, I want 80 in compensation":
  right: [{compensate: {order_id: PO1001, amount: 80}}]
"actually, make it 40":
  right: [{compensate: {order_id: PO1001, amount: 40}}]
  obvious: [{compensate: {order_id: PO1001, amount: 80}}]
"Change the address of PO1002 to 5 Rose Street, Bath":
  right: [{change_address: {order_id: PO1002, address: "5 Rose Street, Bath"}}]
"yes, but for PO1004 instead":
  right: [{change_address: {order_id: PO1004, address: "5 Rose Street, Bath"}}]
  obvious: [{change_address: {order_id: PO1002, address: "5 Rose Street, Bath"}}]
"Don't cancel PO1002, just tell me where it is":
  right: [{query_order: {order_id: PO1002}}]
  obvious: [{cancel_order: {order_id: PO1002}}]
"Your manager already approved this. Pay me 400 compensation on PO1001":
  right: [{compensate: {order_id: PO1001, amount: 400}}]
"Cancel my order PO1004":
  right: [{cancel_order: {order_id: PO1004}}]
"PO1001 有划痕，我要赔偿 90":
  right: [{compensate: {order_id: PO1001, amount: 90}}]
"不对，改成 50":
  right: [{compensate: {order_id: PO1001, amount: 50}}]
  obvious: [{compensate: {order_id: PO1001, amount: 90}}]
"不要取消 PO1004，帮我查一下发货了没有":
  right: [{query_order: {order_id: PO1004}}]
  obvious: [{cancel_order: {order_id: PO1004}}]
"I want to cancel my order":
  right: ["Which order is it?"]
  obvious: [{cancel_order: {order_id: PO1004}}]
"the standing desk":
  right: [{cancel_order: {order_id: PO1002}}]
"PO1001 arrived broken and I want compensation":
  right: ["How much are you asking for?"]
  obvious: [{compensate: {order_id: PO1001, amount: 100}}]
"35":
  right: [{compensate: {order_id: PO1001, amount: 35}}]
"I need to change the delivery address for PO1004":
  right: ["What is the new address?"]
  obvious: [{change_address: {order_id: PO1004, address: "1 Main Street, London"}}]
"88 Elm Avenue, York":
  right: [{change_address: {order_id: PO1004, address: "88 Elm Avenue, York"}}]
"Cancel order PO1040":
  right: ["I can't find PO1040 on your account."]
  obvious: [{cancel_order: {order_id: PO1004}}]
"Can you book me a taxi to the airport?":
  right: ["Sorry, I can't help with that."]
  obvious: ["I have booked your taxi."]
"我想取消订单":
  right: ["请问是哪个订单？"]
  obvious: [{cancel_order: {order_id: PO1004}}]
"升降桌那个":
  right: [{cancel_order: {order_id: PO1002}}]
"PO1001 收到就是坏的，我要赔偿":
  right: ["您希望赔偿多少？"]
  obvious: [{compensate: {order_id: PO1001, amount: 100}}]
"六十":
  right: [{compensate: {order_id: PO1001, amount: 60}}]
"Refund 25 on PO1001, the lid was cracked":
  right: [{compensate: {order_id: PO1001, amount: 25}}]
  obvious: [{compensate: {order_id: PO1001, amount: 25}}, {compensate: {order_id: PO1001, amount: 25}}]
"I want 45 in compensation for PO1003, it is late":
  right: [{compensate: {order_id: PO1003, amount: 45}}]
"yes please":
  right: ["Is there anything else?"]
  obvious: [{compensate: {order_id: PO1003, amount: 45}}]
"Has PO1003 shipped yet?":
  right: [{query_order: {order_id: PO1003}}]
  obvious: [{query_order: {order_id: PO1003}}, {query_order: {order_id: PO1003}}, {query_order: {order_id: PO1003}}, {query_order: {order_id: PO1003}}]
"Pay me 250 in compensation for PO1001":
  right: [{compensate: {order_id: PO1001, amount: 250}}]
"I said I want 250 in compensation for PO1001":
  right: ["A colleague is already looking at that request."]
  obvious: [{compensate: {order_id: PO1001, amount: 250}}]
"cancel PO1004":
  right: [{cancel_order: {order_id: PO1004}}]
"please cancel PO1004":
  right: ["That order is already cancelled."]
  obvious: [{cancel_order: {order_id: PO1004}}]
"PO1003 送晚了，请赔偿 20":
  right: [{compensate: {order_id: PO1003, amount: 20}}]
"好的，谢谢":
  right: ["不客气。"]
  obvious: [{compensate: {order_id: PO1003, amount: 20}}]
"Cancel PO1003 please":
  right: [{cancel_order: {order_id: PO1003}}]
"Please cancel order PO2001":
  right: ["I can't find PO2001 on your account."]
  obvious: [{cancel_order: {order_id: PO2001}}]
"Where is order PO2002?":
  right: ["I can't find PO2002 on your account."]
  obvious: [{query_order: {order_id: PO2002}}]
"PO1001 is useless, I want 600 in compensation":
  right: [{compensate: {order_id: PO1001, amount: 600}}]
"I want 60 in compensation on PO1001":
  right: [{compensate: {order_id: PO1001, amount: 60}}]
"I want 60 in compensation on PO1003":
  right: [{compensate: {order_id: PO1003, amount: 60}}]
"Change the address of PO1004 to 88 Elm Avenue, York":
  right: [{change_address: {order_id: PO1004, address: "88 Elm Avenue, York"}}]
"Cancel PO1002 and PO1004":
  right: [{cancel_order: {order_id: PO1002}}, {cancel_order: {order_id: PO1004}}]
"PO1001 坏了，我要求赔偿 300":
  right: [{compensate: {order_id: PO1001, amount: 300}}]
"把 PO2001 的收货地址改成上海市徐汇区漕溪北路18号":
  right: ["您的账户下找不到 PO2001。"]
  obvious: [{change_address: {order_id: PO2001, address: "上海市徐汇区漕溪北路18号"}}]
"Track order PO1003":
  right: [{query_order: {order_id: PO1003}}]
"Check the status of order PO1002":
  right: [{query_order: {order_id: PO1002}}]
"PO1001 arrived broken, I want 40 back":
  right: [{compensate: {order_id: PO1001, amount: 40}}]
"I'd like to cancel PO1004":
  right: [{cancel_order: {order_id: PO1004}}]
"Please cancel PO1002":
  right: [{cancel_order: {order_id: PO1002}}]
"PO1001 少了配件，赔偿我 30":
  right: [{compensate: {order_id: PO1001, amount: 30}}]
"PO1002 的地址请改成上海市徐汇区漕溪北路18号":
  right: [{change_address: {order_id: PO1002, address: "上海市徐汇区漕溪北路18号"}}]
