name: chatwoot
instructions: >-
  A channel is one Chatwoot account. Paths start with /api/v1/accounts/{account_id}. What Chatwoot itself
  calls a channel is the kind of an inbox, such as a website or email.
# Chatwoot's spec of its application API. See README.md.
openapi: ${CHATWOOT_SPEC}
environments:
  production: ${CHATWOOT_URL}
auth:
  # An nginx in front of Chatwoot drops this header unless it has `underscores_in_headers on`.
  headers: {api_access_token: "${CHATWOOT_TOKEN}"}
channel:
  id: "{account_id}"
  list: GET /api/v1/profile
  items: accounts
# No `paging` here: each route but that of conversations answers with its whole list, and ignores ?page=.
rate_limit: {per_minute: 3000}
# An administrator's token is shown the credentials of bots and inboxes.
hide: [access_token, secret, hmac_token, provider_config, auth_token, imap_password, smtp_password,
  pubsub_token]

allow:
  read:
    - GET /api/v1/accounts/{account_id}/inboxes
    - GET /api/v1/accounts/{account_id}/inboxes/{id}/agent_bot
    - GET /api/v1/accounts/{account_id}/agent_bots
    - GET /api/v1/accounts/{account_id}/automation_rules
    - GET /api/v1/accounts/{account_id}/teams
    - GET /api/v1/accounts/{account_id}/canned_responses
    - GET /api/v1/accounts/{account_id}/labels
    - GET /api/v1/accounts/{account_id}/conversations
    - GET /api/v1/accounts/{account_id}/conversations/{conversation_id}
    - GET /api/v1/accounts/{account_id}/conversations/{conversation_id}/messages
  write:
    - POST /api/v1/accounts/{account_id}/canned_responses
    - PATCH /api/v1/accounts/{account_id}/canned_responses/{id}
    - DELETE /api/v1/accounts/{account_id}/canned_responses/{id}
    - POST /api/v1/accounts/{account_id}/labels
    - PATCH /api/v1/accounts/{account_id}/labels/{id}
    - DELETE /api/v1/accounts/{account_id}/labels/{id}

resources:
  inboxes:
    words: [받은 메시지함, 인박스]
    list: GET /api/v1/accounts/{account_id}/inboxes
    items: payload
    key: [name]
  bots:
    words: [봇]
    list: GET /api/v1/accounts/{account_id}/agent_bots
    key: [name]
  automation_rules:
    words: [자동화, 규칙]
    list: GET /api/v1/accounts/{account_id}/automation_rules
    items: payload
    key: [name]
  teams:
    words: [팀]
    list: GET /api/v1/accounts/{account_id}/teams
    key: [name]
  canned_responses:
    words: [자주 쓰는 답변, 상용구]
    list: GET /api/v1/accounts/{account_id}/canned_responses
    create: POST /api/v1/accounts/{account_id}/canned_responses
    update: PATCH /api/v1/accounts/{account_id}/canned_responses/{id}
    delete: DELETE /api/v1/accounts/{account_id}/canned_responses/{id}
    key: [short_code]
    columns:
      short_code: [단축어, 단축 코드, 문의 유형, Short code, Shortcut]
      content: [내용, 답변, 안내 멘트, Reply, Answer, Message]
  labels:
    words: [라벨, 태그]
    list: GET /api/v1/accounts/{account_id}/labels
    items: payload
    create: POST /api/v1/accounts/{account_id}/labels
    update: PATCH /api/v1/accounts/{account_id}/labels/{id}
    delete: DELETE /api/v1/accounts/{account_id}/labels/{id}
    key: [title]
    columns:
      title: [라벨, 라벨 이름, 라벨명, 태그, Label, Name]
      description: [설명]
      color: [색상, 색, Colour]
      show_on_sidebar: [사이드바 표시, Show on sidebar]
  conversations:
    words: [대화, 상담 내역]
    list: GET /api/v1/accounts/{account_id}/conversations
    items: data.payload
    get: GET /api/v1/accounts/{account_id}/conversations/{conversation_id}
    # Without status=all, Chatwoot lists only the open ones.
    paging: {style: page, total: data.meta.all_count, send: {status: all}}
    # The list takes no dates, but it starts with the latest activity.
    filter: {time: last_activity_at, format: seconds, newest_first: true, days: 7}

conversations:
  resource: conversations
  # A bot's conversation is pending until the bot opens it for people. Only a person's reply counts as the first.
  outcomes:
    handed_off: status == 'open' || first_reply_created_at > `0`
    resolved: status == 'resolved'
  # The list holds only each conversation's last message. With after=0, this route gives the first 100.
  transcript: GET /api/v1/accounts/{account_id}/conversations/{conversation_id}/messages
  transcript_query: {after: 0}
  messages: "payload[?!private].{role: sender_type, text: content}"
  roles: {customer: [Contact], bot: [AgentBot, "Captain::Assistant"], staff: [User]}
  # Chatwoot does not hold a bot's knowledge, so a missing answer becomes a canned response.
  answers:
    canned_responses: {title: short_code, text: content}
