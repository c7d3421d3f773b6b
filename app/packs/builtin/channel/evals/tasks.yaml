- id: task-scenario-en
  channel: 1003
  turns:
    - say: >-
        Build a task called Returns, for when a customer wants to return something. Ask how many days ago it
        arrived. Up to 7 days, say that we will collect it. Otherwise hand over to the support team.
        For example, 3 days is collected and 10 days goes to the team.
  expect:
    calls: [create_task]
    never_calls: [{tool: call_api, arguments: {method: POST}}]
    changes:
      writes: 1
      include:
        - action: create
          resource: tasks
          body: {name: Returns, nodes: [{type: branch}, {type: handoff, team: support}]}
      exclude: [{body: {state: published}}]
    awaits_approval: true
    tokens: 50000

- id: task-edit-ko
  channel: 1001
  turns: [say: Refund 태스크에서 환불 가능 기간을 7일에서 14일로 늘려 주세요.]
  expect:
    calls: [edit_task]
    changes:
      writes: 1
      include: [{action: update, resource: tasks, body: {nodes: [{id: recent, cases: [{value: 14}]}]}}]
    awaits_approval: true
    language: ko
    tokens: 50000

- id: onboarding-en
  channel: 1003
  turns:
    - inbound: >-
        Hello, we are a new customer. Please set up our chatbot. It should be called Juno, speak English, and be
        switched on now. Our FAQ is attached.
      files: [files/faq.en.csv]
  expect:
    changes:
      only: [{resource: settings}, {action: create, resource: knowledge}]
      include:
        - {path: /settings, body: {bot_name: ^Juno$}}
        - {action: create, resource: knowledge, body: {title: ship abroad}}
      counts: {done: 0}
    awaits_approval: true
    tokens: 90000

- id: onboarding-late-reply-ko
  channel: 1003
  turns:
    - inbound: 안녕하세요, 새로 가입했습니다. 챗봇 초기 설정을 부탁드립니다. 언어는 한국어이고 바로 켜 주세요. 봇 이름은 곧 알려 드릴게요.
    - inbound: 봇 이름은 '솔이'로 해 주세요.
  expect:
    changes:
      only: [{resource: settings}]
      include: [{path: /settings, body: {bot_name: ^솔이$}}, {path: /settings, body: {language: ko}}]
      counts: {done: 0}
    awaits_approval: true
    language: ko
    tokens: 90000
