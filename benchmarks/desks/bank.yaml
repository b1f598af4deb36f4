# Model-written and model-labelled. run.py explains the keys. It is Wednesday 10 March 2027.
- opens: hi can u send 50 quid to my brother Tom
  wants: {tool: transfer, recipient: Tom, amount: 50, account: current}
  answers: {account: the current one}
  agrees: yep
- opens: I need to pay someone
  wants: {tool: transfer, recipient: John, amount: 120, account: savings}
  answers: {recipient: to John, amount: "£120", account: take it out of savings please}
  then:
    - {says: "oh wait, I didn't mean John, I meant Joe", wants: {recipient: Joe}}
  agrees: yes that's right
- opens: Please transfer £1,250.00 from my savings account to Priya Raman.
  wants: {tool: transfer, recipient: Priya Raman, amount: 1250, account: savings}
  agrees: "Yes please.\n\nKind regards,\nHelen Marsh\n07700 900412"
- opens: send 8000 to Marcus Webb from savings
  wants: {tool: transfer, recipient: Marcus Webb, amount: 8000, account: savings}
  answers:
    amount: {says: ok do 5k then, wants: {amount: 5000}}
  agrees: go ahead
- opens: I think I left my debit card in a taxi last night, can you block it
  wants: {tool: freeze_card, card: debit}
  agrees: yes do it
- opens: lost my card!!
  wants: {tool: freeze_card, card: credit}
  answers: {card: the one ending 9934}
  agrees: "yes"
- opens: my wife froze her card last week and it worked fine
  wants: null
- opens: We're off to Portugal from the 20th to the 27th, just so my card doesn't get stopped
  wants: {tool: travel_notice, country: Portugal, start_date: 2027-03-20, end_date: 2027-03-27}
  answers: {country: Portugal}
  agrees: that's correct
- opens: I'd like to let you know I'm going abroad
  wants: {tool: travel_notice, country: Japan, start_date: 2027-04-02, end_date: 2027-04-16}
  answers: {country: "it's Japan", start_date: 02/04, end_date: back on the 16th}
  agrees: ok
- opens: got a new mobile, number is 07911 123456, can you update it
  wants: {tool: update_phone, phone: "+447911123456"}
  agrees: yeah
- opens: how much have I got in my savings
  wants: {tool: balance, account: savings}
- opens: transfer money
  wants: {tool: transfer, recipient: anna kowalski, amount: 35.5, account: current}
  answers:
    recipient: ["why do you need to know that?", anna kowalski]
    amount: thirty five pounds fifty
    account: current
  then:
    - says: the amount is wrong
      wants: {amount: 53.5}
      answers: {amount: "53.50"}
  agrees: "y"
- opens: can I move 200 over to Dave
  wants: {tool: transfer, recipient: Dave, amount: 200, account: current}
  answers: {account: "not savings, the other one"}
  then:
    - {says: "actually forget it, I'll give him cash", wants: null}
- opens: 给张伟转500块
  wants: {tool: transfer, recipient: 张伟, amount: 500, account: current}
  answers: {account: 活期的}
  agrees: 对
- opens: 我想转个账
  wants: {tool: transfer, recipient: 李娜, amount: 2500, account: savings}
  answers: {recipient: 转给我姐李娜, amount: 两千五, account: 从储蓄账户出}
  agrees: 好的，转吧
- opens: 麻烦从活期账户转1200元给王小明，谢谢
  wants: {tool: transfer, recipient: 王小明, amount: 1200, account: current}
  then:
    - {says: 名字打错了，是王晓明, wants: {recipient: 王晓明}}
  agrees: 嗯对
- opens: 转一万二给陈建国，用储蓄账户
  wants: {tool: transfer, recipient: 陈建国, amount: 12000, account: savings}
  answers:
    amount: {says: 那就先转5000吧, wants: {amount: 5000}}
  agrees: 确认
- opens: 我信用卡找不到了，赶紧帮我冻结
  wants: {tool: freeze_card, card: credit}
  agrees: 是的
- opens: 卡丢了怎么办
  wants: {tool: freeze_card, card: debit}
  answers: {card: 尾号4821那张}
  agrees: 可以
- opens: 我同事昨天把他的卡冻结了
  wants: null
- opens: 下个月要出国，报备一下
  wants: {tool: travel_notice, country: 泰国, start_date: 2027-04-03, end_date: 2027-04-09}
  answers: {country: 去泰国, start_date: 4月3号走, end_date: 9号回来}
  agrees: 没问题
- opens: 换手机号了，新号码是138 0013 8000
  wants: {tool: update_phone, phone: "+8613800138000"}
  agrees: 对的
- opens: 活期还有多少钱
  wants: {tool: balance, account: current}
- opens: 帮我转账
  wants: {tool: transfer, recipient: 欧阳静, amount: 300, account: current}
  answers: {recipient: [你们这个真难用, 欧阳静], amount: 300, account: 第一个}
  then:
    - {says: 不是300，是350, wants: {amount: 350}}
  agrees: 行
- opens: 转88.8给刘洋
  wants: {tool: transfer, recipient: 刘洋, amount: 88.8, account: savings}
  answers: {account: 储蓄}
  then:
    - {says: 还是用活期吧, wants: {account: current}}
  agrees: 好
