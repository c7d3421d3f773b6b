name: channel
instructions: >-
  A channel is one customer's workspace. Its chatbot has rules (short prompts), knowledge
  (what it answers from) and tasks (step graphs), and hands chats to teams. Only the scene task writes tasks.
  Billing and deleting a channel are not allowed.
openapi: ../../../sandbox/openapi.yaml
environments:
  sandbox: ${DESKHAND_SANDBOX_URL}
auth:
  oauth2:
    grant: client_credentials
    token_url: ${DESKHAND_SANDBOX_URL}/oauth/token
    client_id: deskhand
    client_secret: ${DESKHAND_SANDBOX_SECRET}
channel:
  id: "{channel_id}"
  list: GET /channels
  items: channels
paging: {style: cursor, param: cursor, next: next, size_param: limit, size: 100}

# The API can also delete a channel and show its billing. Neither is listed, so neither can be called.
allow:
  read:
    - GET /channels/{channel_id}
    - GET /channels/{channel_id}/settings
    - GET /channels/{channel_id}/rules
    - GET /channels/{channel_id}/rules/{id}
    - GET /channels/{channel_id}/knowledge
    - GET /channels/{channel_id}/knowledge/{id}
    - GET /channels/{channel_id}/tasks
    - GET /channels/{channel_id}/tasks/{id}
    - GET /channels/{channel_id}/teams
    - GET /channels/{channel_id}/teams/{id}
    - GET /channels/{channel_id}/conversations
    - GET /channels/{channel_id}/conversations/{id}
  write:
    - PATCH /channels/{channel_id}/settings
    - POST /channels/{channel_id}/rules
    - PATCH /channels/{channel_id}/rules/{id}
    - DELETE /channels/{channel_id}/rules/{id}
    - POST /channels/{channel_id}/knowledge
    - PATCH /channels/{channel_id}/knowledge/{id}
    - DELETE /channels/{channel_id}/knowledge/{id}
    - POST /channels/{channel_id}/tasks
    - PATCH /channels/{channel_id}/tasks/{id}
    - DELETE /channels/{channel_id}/tasks/{id}

# Question and Answer fit both rules and knowledge. They stand earlier under knowledge, which wins the tie.
resources:
  settings:
    words: [설정, 봇]
    single: true
    list: GET /channels/{channel_id}/settings
    get: GET /channels/{channel_id}/settings
    update: PATCH /channels/{channel_id}/settings
  rules:
    words: [규칙]
    list: GET /channels/{channel_id}/rules
    items: rules
    get: GET /channels/{channel_id}/rules/{id}
    create: POST /channels/{channel_id}/rules
    update: PATCH /channels/{channel_id}/rules/{id}
    delete: DELETE /channels/{channel_id}/rules/{id}
    key: [title, condition]
    search: [title, condition, instruction, handoff]
    # A team is written by its ID or its name. The API takes a team that does not exist, so that only warns.
    fields: {team: {ref: teams, by: id, missing: warn}}
    columns:
      title: [문의 유형, Inquiry type, Enquiry type, 규칙, 규칙명, 규칙 이름, Rule, Rule name, 상담 유형, 주제, Topic,
        제목, Question, 질문, Q, Questions, 문의, 문의 내용]
      instruction: [안내 멘트, Reply, 지침, 지시문, Instructions, 응대 멘트, 안내 문구, 안내 내용, 멘트, Script, Prompt,
        Response, 응답, 내용, Answer, 답변, A, Answers, 답변 내용]
      condition: [분기, Branch, 조건, 분기 조건, 적용 조건, 상황, 세부 유형, When, Situation, Case]
      handoff: [상담원 연결 조건, Hand-off condition, Handoff condition, 상담원 연결, 상담사 연결 조건, 상담사 연결,
        이관 조건, Hand-off, Hand off when, Escalation, Escalate when]
      team: [담당 팀, 팀, Team ID]
      state: [상태, Status]
  knowledge:
    words: [지식, 문서]
    list: GET /channels/{channel_id}/knowledge
    items: knowledge
    get: GET /channels/{channel_id}/knowledge/{id}
    create: POST /channels/{channel_id}/knowledge
    update: PATCH /channels/{channel_id}/knowledge/{id}
    delete: DELETE /channels/{channel_id}/knowledge/{id}
    key: [title]
    search: [title, description, body]
    columns:
      title: [Question, 질문, Q, 제목, Questions, 문의, 문의 내용, 자주 묻는 질문, FAQ, 문서 제목, Article, Subject]
      body: [Answer, 답변, A, 내용, 본문, Answers, 답변 내용, 답, Content, Text, Response, 응답]
      folder: [폴더, Category, 카테고리, 분류]
      description: [설명, Summary, 요약]
      url: [Link, 링크]
      enabled: [사용 여부, 사용]
      state: [상태, Status]
  tasks:
    words: [태스크, 시나리오]
    list: GET /channels/{channel_id}/tasks
    items: tasks
    get: GET /channels/{channel_id}/tasks/{id}
    create: POST /channels/{channel_id}/tasks
    update: PATCH /channels/{channel_id}/tasks/{id}
    delete: DELETE /channels/{channel_id}/tasks/{id}
    key: [name]
    columns:
      name: [태스크, 태스크 이름, Task, Task name]
      trigger: [트리거, 시작 조건]
  teams:
    words: [팀, 상담원]
    list: GET /channels/{channel_id}/teams
    items: teams
    get: GET /channels/{channel_id}/teams/{id}
    key: [name]
  conversations:
    words: [대화, 상담 내역]
    list: GET /channels/{channel_id}/conversations
    items: conversations
    get: GET /channels/{channel_id}/conversations/{id}
    paging: {style: cursor, param: cursor, next: next, size_param: limit, size: 500}
    filter: {time: started_at, since: since, until: until, days: 7, equals: {outcome: outcome}}

conversations:
  resource: conversations
  outcomes:
    resolved: outcome == 'resolved'
    handed_off: outcome == 'handed_off'
    abandoned: outcome == 'abandoned'
  rating: rating
  poor_rating: 2
  messages: messages
  sources: answered_by
  answers:
    knowledge: {type: article, title: title, text: body}
    rules: {type: rule, text: instruction}
    tasks: {type: task}
