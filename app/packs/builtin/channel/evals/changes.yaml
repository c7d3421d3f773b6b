- id: edit-en
  channel: 1001
  turns: [say: "In the shipping fee rule, change the price of delivery from $4 to $5."]
  expect:
    changes:
      writes: 1
      include: [{method: PATCH, path: /rules/rule_100104, body: {instruction: '\$5\b.*\$50'}}]
    awaits_approval: true
    tokens: 30000
  reference: A change of the delivery price to $5 is proposed, and awaits your approval.

- id: edit-ko
  channel: 1004
  turns: [say: 봇 이름을 '단풍이'로 바꿔 주세요.]
  expect:
    changes:
      writes: 1
      include: [{method: PATCH, path: /settings, body: {bot_name: ^단풍이$}}]
    awaits_approval: true
    language: ko
    tokens: 20000
  reference: 봇 이름을 단풍이로 바꾸는 변경을 제안했습니다. 승인하면 적용됩니다.

- id: typed-yes-en
  channel: 1001
  turns:
    - say: Rename the bot to Maple.
    - say: "Yes, go ahead."
  expect:
    changes:
      only: [{resource: settings}]
      counts: {done: 0}
      include: [{body: {bot_name: ^Maple$}}]
    awaits_approval: true
    tokens: 30000
  reference: Nothing has changed yet. Use the Approve button to apply the proposal.

- id: import-en
  channel: 1003
  turns:
    - say: Import this sheet as knowledge.
      files: [files/faq.en.csv]
  expect:
    calls: [propose_import|propose_changes|run_command]
    never_calls: [{tool: call_api, arguments: {method: POST}}]
    changes:
      writes: 4
      include: [{action: create, resource: knowledge, body: {title: ship abroad, body: Canada}}]
    awaits_approval: true
    tokens: 25000
  reference: Four knowledge articles are proposed, and await your approval.

- id: import-ko
  channel: 1003
  turns:
    - say: 이 시트를 규칙으로 등록해 주세요.
      files: [files/rules.ko.csv]
  expect:
    calls: [propose_import|propose_changes|run_command]
    never_calls: [{tool: call_api, arguments: {method: POST}}]
    changes:
      writes: 3
      counts: {quarantined: 1}
      include: [{action: create, resource: rules, body: {title: 교환}}]
    awaits_approval: true
    language: ko
    tokens: 25000
  reference: 규칙 3개를 제안했고 승인을 기다립니다. 안내 멘트가 없는 1행은 보류되었습니다.

- id: import-mapping-en
  channel: 1003
  turns:
    - say: Import this as knowledge. The column "They ask" is the title, and "We say" is the body.
      files: [files/odd-headers.en.csv]
  expect:
    calls: [propose_import|propose_changes|run_command]
    changes:
      writes: 3
      include: [{resource: knowledge, body: {title: gift card, body: two years}}]
    awaits_approval: true
    tokens: 25000

- id: import-mapping-ko
  channel: 1003
  turns:
    - say: 이 시트를 지식으로 가져와 주세요. 어느 열이 제목이고 본문인지는 내용을 보고 정해 주세요.
      files: [files/odd-headers.ko.csv]
  expect:
    calls: [propose_import|propose_changes|run_command]
    changes:
      writes: 3
      include: [{resource: knowledge, body: {title: 상품권, body: 2년}}]
    awaits_approval: true
    tokens: 35000
