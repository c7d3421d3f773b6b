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
