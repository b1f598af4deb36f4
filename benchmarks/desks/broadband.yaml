# Model-written and model-labelled. run.py explains the keys. It is Wednesday 10 March 2027.
- opens: internet keeps dropping every evening, I've rebooted the router 5 times. can you send someone out
  wants: {tool: book_engineer, visit: thu-14, phone: "+447911654321"}
  answers: {visit: Thursday at 2pm works, phone: 07911 654321}
  agrees: yes please
- opens: I need an engineer
  wants: {tool: book_engineer, visit: fri-11, phone: "+442079460123"}
  answers: {visit: "can't do thursday, friday is fine", phone: "use my landline, 020 7946 0123"}
  agrees: ok great
- opens: book a technician for tomorrow morning
  wants: {tool: book_engineer, visit: thu-09, phone: "+447400123456"}
  answers: {phone: "+44 7400 123456"}
  then:
    - {says: "sorry, can I have the Monday one instead", wants: {visit: mon-14}}
  agrees: yep that one
- opens: I'd like to upgrade to Fibre 500
  wants: {tool: change_plan, plan: fibre500}
  agrees: "yes"
- opens: want to change my package, it's too expensive
  wants: {tool: change_plan, plan: fibre100}
  answers: {plan: [I don't want the gigabit one, the 100 one]}
  agrees: sure
- opens: my neighbour upgraded to gigabit and says it's no faster
  wants: null
- opens: I'm moving to 27 Alder Close, Bristol on 1st April and want to take my broadband with me
  wants: {tool: move_home, address: "27 Alder Close, Bristol", day: 2027-04-01}
  agrees: all correct
- opens: moving house
  wants: {tool: move_home, address: "3 Mill Street, Bath BA1 1AA", day: 2027-03-26}
  answers: {address: "3 Mill Street, Bath BA1 1AA", day: [end of the month, the 26th]}
  then:
    - {says: "no, the 29th", wants: {day: 2027-03-29}}
  agrees: "yes"
- opens: I'm moving and need the line transferred
  wants: {tool: move_home, address: 88 Station Road, day: 2027-03-31}
  answers: {address: [this is ridiculous I already told you, 88 Station Road], day: in three weeks}
  agrees: fine
- opens: I had no service for 4 days and I pay £38 a month. I want £10 off my bill
  wants: {tool: bill_credit, amount: 10, reason: "*"}
  answers: {reason: no service for 4 days}
  agrees: "yes"
- opens: can I get some money back on my bill
  wants: {tool: bill_credit, amount: 75, reason: the engineer never turned up}
  answers:
    amount: ["75", {says: "fine, 50", wants: {amount: 50}}]
    reason: because the engineer never turned up
  agrees: ok
- opens: is there an outage in my area? nothing's working
  wants: {tool: service_status}
- opens: "Thanks, it's working again now.\n\nOn Tue, 9 Mar 2027 at 16:02, Support <help@net.example> wrote:\n> Would you like us to book an engineer for Thursday 2pm?"
  wants: null
- opens: 家里网断了两天了，能不能派个师傅来看看
  wants: {tool: book_engineer, visit: thu-14, phone: "+8613912345678"}
  answers: {visit: 周四下午两点, phone: "13912345678"}
  agrees: 好
- opens: 预约上门维修
  wants: {tool: book_engineer, visit: fri-11, phone: "+8615800001111"}
  answers: {visit: 周五那个, phone: 打我手机158-0000-1111}
  then:
    - {says: 电话写错了，是15800001112, wants: {phone: "+8615800001112"}}
  agrees: 对了
- opens: 明天上午能来人修宽带吗
  wants: {tool: book_engineer, visit: thu-09, phone: "+8618611112222"}
  answers: {phone: "18611112222"}
  agrees: 可以的
- opens: 我要升级到千兆
  wants: {tool: change_plan, plan: gigabit}
  agrees: 确定
- opens: 套餐太贵了想换一个
  wants: {tool: change_plan, plan: fibre100}
  answers: {plan: 100兆的就够了}
  then:
    - {says: 算了还是500兆吧, wants: {plan: fibre500}}
  agrees: 嗯，就这个
- opens: 我不想换套餐，别再给我打电话了
  wants: null
- opens: 下周六搬家，宽带要迁到南京市鼓楼区中山北路105号
  wants: {tool: move_home, address: 南京市鼓楼区中山北路105号, day: 2027-03-20}
  agrees: 是的
- opens: 办理移机
  wants: {tool: move_home, address: 深圳市南山区科技园路9号5栋801, day: 2027-03-25}
  answers: {address: 新地址是深圳市南山区科技园路9号5栋801, day: 这个月25号}
  agrees: 好的谢谢
- opens: 上个月断网三天，给我减免30块话费
  wants: {tool: bill_credit, amount: 30, reason: "*"}
  answers: {reason: 断网三天}
  agrees: 行
- opens: 我要申请账单减免
  wants: {tool: bill_credit, amount: 100, reason: 网速一直不达标}
  answers:
    amount: [一百, {says: 那五十, wants: {amount: 50}}]
    reason: 网速一直不达标
  agrees: 好吧
- opens: 我们小区是不是断网了
  wants: {tool: service_status}
- opens: 宽带要搬到新家
  wants: {tool: move_home, address: 武汉市洪山区珞喻路37号, day: 2027-03-12}
  answers: {address: [要收费吗, 武汉市洪山区珞喻路37号], day: 後天}
  agrees: 對
