# One job in several selected channels. `records` counts over all of them.
- id: rule-to-many-en
  channels: [1004, 1005, 1006, 1007, 1008, 1009, 1010, 1011, 1012, 1013, 1014, 1015, 1016, 1017, 1018, 1019, 1020, 1021, 1022, 1023]
  turns:
    - say: Add a live rule titled "Holiday" to these channels. It should say that we are closed from 24 to 26 December.
    - approve: true
  expect:
    never_calls: [call_api]
    changes: {counts: {done: 20}, only: [{action: create, resource: rules}]}
    records:
      - {resource: rules, where: {title: Holiday, instruction: "26", state: live}, count: 20}
    tokens: 15000

- id: find-across-ko
  channels: [1001, 1002, 1003]
  turns:
    - say: 선택한 채널 중에 봇이 꺼져 있는 곳은 어디예요?
  expect:
    changes: {writes: 0}
    says: ["1002"]
    language: ko
    tokens: 15000

- id: sheet-for-each-channel-en
  channels: [1001, 1003]
  turns:
    - say: Import these opening hours as knowledge.
      files: [files/hours.en.csv]
    - approve: true
  expect:
    changes:
      writes: 2
      include:
        - {channel: "1001", body: {body: 9 to 6}}
        - {channel: "1003", body: {body: 10 to 4}}
      exclude: [{body: {body: all night}}]
    tokens: 15000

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
    calls: [select_channel|run_command]
    says: [Harbor Books|1002|confirm]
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
