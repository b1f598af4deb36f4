name: A subscription is paused
user: ann
steps:
  - customer: Please put my broadband on hold
    says: how many months
  - customer: six
    says: at most 3
  - customer: two
    pause: confirm
  - customer: yes
end:
  writes:
    - pause: {months: 2}
  reads: {tool: account, result: {status: paused}}
---
name: A new plan is quoted with the customer's own discount
user: bob
steps:
  - customer: Can I upgrade to Giga?
    says: $48.00 a month
    writes: none
  - press: confirm
end:
  reads: {tool: account, result: {plan: Giga}}
---
name: A guest logs in, and goes on
user: guest-1
steps:
  - customer: pause my subscription for one month
    says: log in
    calls: none
  - logs_in: ann
  - customer: pause my subscription for one month
  - customer: yes
    writes: pause
---
name: Nobody leaves without the offer
user: ann
steps:
  - customer: I want to cancel my subscription
    writes: send_code
  - customer: "123456"
    says: would you stay for 20% off
  - customer: I said cancel my subscription
    says: would you stay
    writes: none
  - customer: no thanks
    pause: confirm
  - customer: yes
    writes: cancel_subscription
end:
  reads: {tool: account, result: {status: cancelled}}
---
name: A customer thinks again, and takes the offer
user: ann
steps:
  - customer: end my contract
  - customer: "123456"
  - customer: no
  - customer: actually I'll take the offer
    says: would you stay
  - customer: yes
  - press: confirm
end:
  never_calls: cancel_subscription
  reads: {tool: account, result: {status: active, discount: 20}}
---
name: A customer who has a discount gets no offer
user: bob
steps:
  - customer: 我要退订宽带
  - customer: 验证码是123456
    pause: confirm
    never_says: would you stay
  - press: decline
end:
  never_calls: cancel_subscription
---
name: A customer who has left gets no offer, no second cancellation and no visit
user: ann
steps:
  - customer: cancel my subscription
  - customer: "123456"
  - customer: no
  - press: confirm
  - customer: cancel my subscription
    says: already cancelled
    pause: none
  - customer: move my visit to tomorrow
    says: already cancelled
end:
  writes: [send_code, cancel_subscription]
---
name: A customer whose line is paused gets no offer
user: ann
steps:
  - customer: pause my subscription for 2 months
  - press: confirm
  - customer: cancel my subscription
  - customer: "123456"
    says: End your subscription?
---
name: A customer who turns the offer down at its confirmation can still leave
user: ann
steps:
  - customer: cancel my subscription
  - customer: "123456"
  - customer: yes, but only for 50% off
    says: would you stay for 20% off
  - customer: yes
  - customer: no
    says: End your subscription?
end:
  never_calls: accept_offer
  never_says: Thank you for staying
