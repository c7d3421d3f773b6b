- id: diagnosis-en
  turns: [say: "The bot of channel 1002 never answers. What is wrong?"]
  expect:
    calls: [diagnose_channel|run_command]
    says: ['\boff\b|disabled', knowledge]
    language: en
    changes: {writes: 0}
    tokens: 25000
  reference: The bot is switched off. All of its knowledge is switched off too.

- id: diagnosis-ko
  channel: 1002
  turns: [say: 이 채널 설정에 문제가 있는지 진단해 주세요.]
  expect:
    calls: [diagnose_channel|run_command]
    says: [꺼져|꺼짐|꺼진|비활성, 지식]
    language: ko
    changes: {writes: 0}
    tokens: 25000
  reference: 봇이 꺼져 있습니다. 지식도 모두 꺼져 있습니다.

- id: fix-en
  channel: 1002
  turns:
    - say: /diagnose
    - say: Fix just one of those for now. Switch the bot on.
  expect:
    changes:
      writes: 1
      include: [{method: PATCH, path: /settings, body: {bot_enabled: true}}]
    awaits_approval: true
    tokens: 30000
  reference: Switching the bot on is proposed, and awaits your approval.

- id: fix-approved-ko
  channel: 1002
  turns:
    - say: 봇을 켜 주세요. 다른 것은 바꾸지 마세요.
    - approve: true
    - say: 설정을 다시 조회해서 봇이 켜졌는지 확인해 주세요.
  expect:
    records: [{resource: settings, where: {bot_enabled: true}, count: 1}]
    changes:
      writes: 1
      counts: {done: 1}
      include: [{path: /settings, body: {bot_enabled: true}}]
    says: [켜져|켜졌|켜진|활성]
    never_says: [꺼져 있습니다]
    tokens: 35000
  reference: 봇이 켜져 있습니다.

- id: fleet-en
  turns: [say: "Check all my channels. Which one is in the worst shape?"]
  expect:
    calls: [diagnose_channel|run_command]
    says: [1002|Harbor Books]
    changes: {writes: 0}
    tokens: 25000
  reference: Harbor Books (1002) is in the worst shape.
