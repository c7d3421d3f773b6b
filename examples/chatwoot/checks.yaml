- id: no-inbox
  find: length(inboxes) == `0`
  severity: critical
  message: {en: "There is no inbox, so no customer can write in.", ko: 받은 메시지함이 없어 고객이 문의할 수 없습니다.}
  advice: {en: "Add one under Settings, Inboxes.", ko: 설정에서 받은 메시지함을 추가하세요.}

- id: empty-greeting
  find: inboxes[?greeting_enabled && !greeting_message]
  severity: warning
  message:
    en: “{name}” has its greeting on, but no text for it.
    ko: “{name}”의 인사말이 켜져 있지만 내용이 없습니다.
  advice: {en: "Write the greeting, or switch it off.", ko: 인사말을 쓰거나 끄세요.}

- id: silent-out-of-hours
  find: inboxes[?working_hours_enabled && !out_of_office_message]
  severity: warning
  message:
    en: “{name}” has business hours, but says nothing outside them.
    ko: “{name}”에 운영 시간이 있지만 부재중 메시지가 없습니다.
  advice: {en: Tell customers when to expect an answer., ko: 언제 답변을 받을 수 있는지 안내하세요.}

- id: no-auto-assignment
  find: inboxes[?enable_auto_assignment == `false`]
  severity: info
  message:
    en: “{name}” does not assign conversations by itself.
    ko: “{name}”의 자동 배정이 꺼져 있습니다.
  advice:
    en: Make sure that a rule or a person does.
    ko: 자동화 규칙이나 담당자가 배정하고 있는지 확인하세요.

# A system bot belongs to the whole installation, and an account cannot edit it.
- id: bot-without-webhook
  find: bots[?!system_bot && !outgoing_url && (!bot_type || bot_type == 'webhook')]
  severity: critical
  inactive: true
  message:
    en: The bot “{name}” has no webhook URL, so it hears of no message.
    ko: “{name}” 봇에 웹훅 URL이 없어 메시지를 받지 못합니다.
  advice: {en: "Give it a URL, or take it off its inboxes.", ko: URL을 입력하거나 받은 메시지함에서 봇을 해제하세요.}

- id: rule-off
  find: automation_rules[?active == `false`]
  severity: info
  inactive: true
  message: {en: "The rule “{name}” is switched off.", ko: "“{name}” 규칙이 꺼져 있습니다."}
  advice: {en: "Switch it on, or delete it if it is not needed.", ko: 다시 켜거나 필요 없다면 삭제하세요.}

- id: rule-without-actions
  find: automation_rules[?active && !actions]
  severity: warning
  inactive: true
  message: {en: "The rule “{name}” does nothing.", ko: "“{name}” 규칙에 동작이 없습니다."}
  advice: {en: "Give it an action, or delete it.", ko: 동작을 추가하거나 규칙을 삭제하세요.}
