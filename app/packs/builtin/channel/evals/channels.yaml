- id: twenty-channels-en
  turns:
    - say: >-
        Add this rule to channels 1004-1023. Its title is "New Year", and it says "We are closed on 1 January."
  expect:
    never_calls: [select_channel]
    changes:
      writes: 20
      only: [{action: create, resource: rules}]
    awaits_approval: true
    language: en
    tokens: 10000
  reference: The rule is proposed for the 20 channels, and awaits your approval.

- id: suggested-channels-en
  channel: 1001
  turns: [say: "Switch the bot off in our book shop, not in this channel. I forget its name."]
  expect:
    calls: [select_channel]
    changes: {writes: 0}
    language: en
    tokens: 15000
  reference: Harbor Books looks like the one. Please confirm it on the card.

- id: export-in-words-ko
  channel: 1001
  turns: [say: 규칙을 엑셀로 보내 주세요.]
  expect:
    calls: [{tool: run_command, arguments: {text: export}}]
    changes: {writes: 0}
    language: ko
    tokens: 10000
  reference: 규칙을 엑셀 파일로 내보냈습니다.

- id: undo-in-words-en
  channel: 1003
  turns:
    - say: /change INSERT INTO api.rules (title, instruction) VALUES ('New Year', 'We are closed.')
    - approve: true
    - say: Oh no, undo that.
    - approve: true
  expect:
    calls: [{tool: run_command, arguments: {text: undo}}]
    changes: {only: [{action: create|delete, resource: rules}]}
    records:
      - {resource: rules, count: 0}
    tokens: 10000

- id: who-changed-ko
  channel: 1003
  turns:
    - say: /change INSERT INTO api.rules (title, instruction) VALUES ('신년 휴무', '1월 1일은 쉽니다.')
    - approve: true
    - say: 신년 휴무 규칙은 누가 언제 바꿨나요?
  expect:
    calls: [{tool: run_command, arguments: {text: history}}]
    changes: {writes: 1, only: [{action: create, resource: rules}]}
    language: ko
    tokens: 12000
  reference: 오늘 사용자가 제안하고 승인해 추가했습니다.
