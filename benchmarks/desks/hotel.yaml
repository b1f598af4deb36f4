# Model-written and model-labelled. run.py explains the keys. It is Wednesday 10 March 2027.
- opens: Hi, I'd like a double room for 2 people from 14 to 17 May, under the name Claire Dubois
  wants: {tool: book_room, guest_name: Claire Dubois, check_in: 2027-05-14, check_out: 2027-05-17, guests: 2, room: double}
  agrees: Yes please
- opens: do you have a room for friday night
  wants: {tool: book_room, guest_name: Tom Becker, check_in: 2027-03-12, check_out: 2027-03-13, guests: 1, room: single}
  answers: {guest_name: "Tom Becker, thanks", check_in: friday, check_out: saturday, guests: just me, room: a single is fine}
  agrees: book it
- opens: I want to make a reservation
  wants: {tool: book_room, guest_name: Ahmed Al-Sayed, check_in: 2027-04-03, check_out: 2027-04-06, guests: 3, room: suite}
  answers: {guest_name: "I'm Ahmed Al-Sayed", check_in: April 3rd, check_out: we're staying 3 nights, guests: three of us, room: the suite}
  agrees: "yes, confirmed"
- opens: book a room
  wants: {tool: book_room, guest_name: Nina Petrova, check_in: 2027-06-05, check_out: 2027-06-08, guests: 2, room: double}
  answers: {guest_name: Nina Petrova, check_in: 05/06/2027, check_out: 08/06/2027, guests: 2 adults, room: double}
  then:
    - {says: can you make the check out the 9th, wants: {check_out: 2027-06-09}}
  agrees: that's right
- opens: need a suite for 6 people, arriving tomorrow leaving sunday
  wants: {tool: book_room, guest_name: Greg Hall, check_in: 2027-03-11, check_out: 2027-03-14, guests: 6, room: suite}
  answers:
    guest_name: put it under Greg Hall
    guests: {says: "ok 4 then, the others will go elsewhere", wants: {guests: 4}}
  agrees: "yes"
- opens: Please cancel my booking, the reference is 48KTW21
  wants: {tool: cancel_booking, reference: 48KTW21}
  agrees: "Yes"
- opens: our flight got cancelled so we won't be coming, need to cancel the room
  wants: {tool: cancel_booking, reference: 07BNA55}
  answers: {reference: "07bna55 i think"}
  agrees: yes unfortunately
- opens: what happens if I cancel the day before?
  wants: {tool: hotel_info}
- opens: could we check out at 1 instead of 11? room 412
  wants: {tool: late_checkout, room_number: "412", time: "13:00"}
  agrees: great thanks
- opens: late checkout please
  wants: {tool: late_checkout, room_number: "208", time: "17:00"}
  answers:
    room_number: we're in 208
    time: [5pm, {says: half past two then, wants: {time: "14:30"}}]
  agrees: ok
- opens: can you add breakfast and parking to booking 31QPL09
  wants: {tool: add_extras, reference: 31QPL09, extras: [breakfast, parking]}
  then:
    - {says: "no parking actually, we're coming by train", wants: {extras: [breakfast]}}
  agrees: "yes"
- opens: I'd like to add something to my stay
  wants: {tool: add_extras, reference: 92ZED14, extras: [spa]}
  answers: {reference: 92ZED14, extras: "the spa, I don't need breakfast"}
  agrees: yes thank you
- opens: I booked a room with you last year and it was lovely
  wants: null
- opens: 订一间双人房，4月5号到4月8号，两个人，名字写陈思远
  wants: {tool: book_room, guest_name: 陈思远, check_in: 2027-04-05, check_out: 2027-04-08, guests: 2, room: double}
  agrees: 对
- opens: 还有房间吗，想订一间
  wants: {tool: book_room, guest_name: 黄丽, check_in: 2027-03-11, check_out: 2027-03-13, guests: 1, room: single}
  answers: {guest_name: 黄丽, check_in: 明天, check_out: 住两晚, guests: 就我一个人, room: 单人间就行}
  agrees: 好的
- opens: 我要订房
  wants: {tool: book_room, guest_name: 马天宇, check_in: 2027-05-01, check_out: 2027-05-04, guests: 3, room: suite}
  answers: {guest_name: 我是马天宇, check_in: 五月一号, check_out: 四号退房, guests: 三位, room: 套房}
  then:
    - {says: 人数改成4个, wants: {guests: 4}}
  agrees: 可以
- opens: 这周五入住周日退房，要个套房
  wants: {tool: book_room, guest_name: 吴芳, check_in: 2027-03-12, check_out: 2027-03-14, guests: 2, room: suite}
  answers: {guest_name: 吴芳, guests: "2"}
  then:
    - {says: 套房太贵了，换双人房, wants: {room: double}}
  agrees: 嗯嗯
- opens: 行程有变，订单56HJK78帮我取消
  wants: {tool: cancel_booking, reference: 56HJK78}
  agrees: 是
- opens: 房间不要了，退掉吧
  wants: {tool: cancel_booking, reference: 10MNB32}
  answers: {reference: 预订号是10MNB32}
  agrees: 确认取消
- opens: 早餐几点开始
  wants: {tool: hotel_info}
- opens: 我是806房的，想下午两点再退房
  wants: {tool: late_checkout, room_number: "806", time: "14:00"}
  agrees: 好
- opens: 能晚点退房吗
  wants: {tool: late_checkout, room_number: "315", time: "13:30"}
  answers: {room_number: "315", time: 一点半}
  agrees: 对的，谢谢
- opens: 给77ABC01加个早餐
  wants: {tool: add_extras, reference: 77ABC01, extras: [breakfast]}
  then:
    - {says: 停车位也要, wants: {extras: [breakfast, parking]}}
  agrees: 好的
- opens: 想加点服务
  wants: {tool: add_extras, reference: 64RTY90, extras: [breakfast, spa]}
  answers: {reference: 64rty90, extras: 早餐、水疗}
  then:
    - {says: 把水疗换成停车, wants: {extras: [breakfast, parking]}}
  agrees: 就这样
- opens: 我朋友上周在你们这订了个套房
  wants: null
