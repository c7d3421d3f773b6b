# Written against the release, and frozen. With ../connections, it uses every documented key.
name: frozen
instructions: Costs are written $${LIKE_THIS}.
openapi: openapi.yaml
schema_errors: warn
environments:
  sandbox: ${DESKHAND_SANDBOX_URL}
  guarded: ${DESKHAND_SANDBOX_URL}
auth:
  headers: {x-pack: frozen}
  oauth2:
    grant: client_credentials
    token_url: ${DESKHAND_SANDBOX_URL}/oauth/token
    client_id: deskhand
    client_secret: ${DESKHAND_SANDBOX_SECRET}
    client_auth: basic
    scopes: [rules]
    params: {audience: sandbox}
paging: {style: cursor, param: cursor, next: next, size_param: limit, size: 2, max_records: 900, max_pages: 90}
rate_limit: {per_minute: 600000, reset_header: x-reset, remaining_header: x-remaining}
hide: [handoff]
words: {settings: [환경설정]}
writes: {concurrency: 2, idempotency_header: Idempotency-Key}
second_approver: [guarded]
channel:
  id: "{channel_id}"
  list: GET /channels
  items: channels
  id_from: id
  name_from: join('', ['Shop ', id])
  paging: {style: cursor, param: cursor, next: next, size_param: limit, size: 100}
allow:
  shared:
    - GET /openapi.json
  read:
    - GET /channels/{channel_id}/settings
    - GET /channels/{channel_id}/rules
    - GET /channels/{channel_id}/rules/{id}
    - GET /channels/{channel_id}/teams
  write:
    - PATCH /channels/{channel_id}/settings
    - POST /channels/{channel_id}/rules
    - PATCH /channels/{channel_id}/rules/{id}
    - DELETE /channels/{channel_id}/rules/{id}
resources:
  settings:
    single: true
    list: GET /channels/{channel_id}/settings
    get: GET /channels/{channel_id}/settings
    update: PATCH /channels/{channel_id}/settings
  rules:
    list: GET /channels/{channel_id}/rules
    items: rules
    get: GET /channels/{channel_id}/rules/{id}
    create: POST /channels/{channel_id}/rules
    update: PATCH /channels/{channel_id}/rules/{id}
    delete: DELETE /channels/{channel_id}/rules/{id}
    record: "@"
    id: id
    key: [title]
    columns:
      title: [문의 유형, Inquiry type]
      instruction: [안내 멘트, Reply]
    search: [title, instruction]
    read_only: [id]
    words: [규칙]
  teams:
    list: GET /channels/{channel_id}/teams
    items: teams
    paging: {style: none}
