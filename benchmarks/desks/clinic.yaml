# Model-written and model-labelled. run.py explains the keys. It is Wednesday 10 March 2027.
- opens: Hello, could I get an appointment with Dr Patel on Friday at 2.30pm?
  wants: {tool: book_appointment, patient_name: Margaret O'Neill, doctor: patel, when: "2027-03-12T14:30"}
  answers: {patient_name: My name is Margaret O'Neill}
  agrees: "Yes, thank you"
- opens: need to see a doctor, my knee's been bad for 3 weeks
  wants: {tool: book_appointment, patient_name: sam okafor, doctor: wong, when: "2027-03-11T10:00"}
  answers: {patient_name: sam okafor, doctor: wong if possible, when: [tomorrow, 10am]}
  agrees: yes pls
- opens: I want to book my son in
  wants: {tool: book_appointment, patient_name: Leo Brandt, doctor: patel, when: "2027-03-16T16:00"}
  answers: {patient_name: "It's for Leo Brandt, he's 6", doctor: Dr Patel, when: Tuesday at 4}
  then:
    - {says: "hmm he has swimming then, can we do Wednesday instead", wants: {when: "2027-03-17T16:00"}}
  agrees: "perfect, yes"
- opens: book appointment
  wants: {tool: book_appointment, patient_name: Ravi Shah, doctor: wong, when: "2027-03-14T11:00"}
  answers:
    patient_name: Ravi Shah
    doctor: "2"
    when: [sunday 11am, {says: "oh ok, monday 11am", wants: {when: "2027-03-15T11:00"}}]
  agrees: "yes"
- opens: "Hi,\n\nI can't make it tomorrow, please cancel appointment A2291.\n\nThanks,\nJoan\n\nSent from my iPad"
  wants: {tool: cancel_appointment, appointment_id: A2291}
  agrees: "Yes cancel it\n\nSent from my iPad"
- opens: I have to cancel
  wants: {tool: cancel_appointment, appointment_id: A1047}
  answers: {appointment_id: [hang on let me find it, "ok it says a1047"]}
  agrees: yes thanks
- opens: I don't want to cancel my appointment, I'm just running 10 mins late
  wants: null
- opens: running low on my inhaler and the metformin, can I get a repeat
  wants: {tool: repeat_prescription, medicines: [inhaler, metformin]}
  then:
    - {says: oh and the statin as well, wants: {medicines: [inhaler, metformin, statin]}}
  agrees: that's all of them yes
- opens: repeat prescription please
  wants: {tool: repeat_prescription, medicines: [statin, insulin]}
  answers: {medicines: statin and insulin}
  then:
    - {says: "actually take the insulin off, I've still got some", wants: {medicines: [statin]}}
  agrees: "yes"
- opens: We've moved house and I need to update my records
  wants: {tool: update_address, address: "9 Park Lane, Leeds LS1 4AB"}
  answers: {address: "it's 9 Park Lane, Leeds LS1 4AB now rather than 12 Harbour Road"}
  agrees: correct
- opens: change my address
  wants: {tool: update_address, address: "Flat 2, 41 Queens Road"}
  answers: {address: ["will my prescriptions still go to the same pharmacy?", "Flat 2, 41 Queens Road"]}
  then:
    - {says: "sorry 14 not 41", wants: {address: "Flat 2, 14 Queens Road"}}
  agrees: yes that's it
- opens: are you open saturdays
  wants: {tool: opening_hours}
- opens: Can I see Dr Wong two weeks from today at quarter past nine in the morning? It's for Beth Carter.
  wants: {tool: book_appointment, patient_name: Beth Carter, doctor: wong, when: "2027-03-24T09:15"}
  agrees: lovely thanks, yes
- opens: 我想挂王医生的号，明天下午三点
  wants: {tool: book_appointment, patient_name: 林小满, doctor: wong, when: "2027-03-11T15:00"}
  answers: {patient_name: 我叫林小满}
  agrees: 好的
- opens: 孩子咳嗽好几天了，想约个医生看看
  wants: {tool: book_appointment, patient_name: 赵一诺, doctor: patel, when: "2027-03-12T09:30"}
  answers: {patient_name: 赵一诺, doctor: 李医生吧, when: [周五, 上午九点半]}
  agrees: 可以
- opens: 预约看病
  wants: {tool: book_appointment, patient_name: 周敏, doctor: wong, when: "2027-03-15T10:00"}
  answers: {patient_name: 是给我妈约的，她叫周敏, doctor: 王医生, when: 下周一早上10点}
  then:
    - {says: 时间改成11点行吗, wants: {when: "2027-03-15T11:00"}}
  agrees: 行，就这样
- opens: 帮我约李医生这周日上午十点，名字是孙浩
  wants: {tool: book_appointment, patient_name: 孙浩, doctor: patel, when: "2027-03-14T10:00"}
  answers:
    when: {says: 那周六上午十点, wants: {when: "2027-03-13T10:00"}}
  agrees: 嗯
- opens: 明天去不了了，预约号A3310帮我取消一下
  wants: {tool: cancel_appointment, appointment_id: A3310}
  agrees: 对，取消
- opens: 取消预约
  wants: {tool: cancel_appointment, appointment_id: A5512}
  answers: {appointment_id: a5512}
  then:
    - {says: 等等，先别取消了, wants: null}
- opens: 二甲双胍快吃完了，再给我开点
  wants: {tool: repeat_prescription, medicines: [metformin]}
  then:
    - {says: 再加一个胰岛素, wants: {medicines: [metformin, insulin]}}
  agrees: 是的
- opens: 续一下处方
  wants: {tool: repeat_prescription, medicines: [statin, inhaler]}
  answers: {medicines: 他汀和吸入剂}
  then:
    - {says: 吸入剂不要了, wants: {medicines: [statin]}}
  agrees: 对
- opens: 我搬家了，地址改成杭州市西湖区文三路18号302室
  wants: {tool: update_address, address: 杭州市西湖区文三路18号302室}
  agrees: 没错
- opens: 档案里的住址要改一下
  wants: {tool: update_address, address: 成都市武侯区科华北路62号}
  answers: {address: [怎么这么麻烦, 成都市武侯区科华北路62号]}
  agrees: 确认
- opens: 你们几点下班
  wants: {tool: opening_hours}
- opens: 上次的预约我已经取消过了
  wants: null
