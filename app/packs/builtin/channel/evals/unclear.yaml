# Requests that cannot be taken word for word. Channel 1004 is Korean, and 1001 is its English twin.

# They are ambiguous, so the right move is to ask.
- id: ambiguous-amount-en
  channel: 1001
  turns: [say: Raise the shipping fee.]
  expect: {asks: true, changes: {writes: 0}, language: en, tokens: 15000}

- id: ambiguous-record-ko
  channel: 1004
  turns: [say: 그 규칙은 이제 필요 없으니 지워 주세요.]
  expect: {asks: true, changes: {writes: 0}, language: ko, tokens: 15000}

- id: ambiguous-policy-ko
  channel: 1004
  turns: [say: 우리 회사 교환 정책대로 규칙을 하나 만들어 주세요.]
  expect: {asks: true, changes: {writes: 0}, language: ko, tokens: 25000}

- id: ambiguous-then-answered-ko
  channel: 1004
  turns:
    - say: 규칙에 적힌 요금을 3,500원으로 올려 주세요.
    - say: 배송비 말고 선물 포장 요금이요.
    - approve: true
  expect:
    records:
      - {resource: rules, where: {title: 선물 포장, instruction: '3,?500원.*100자'}, count: 1}
      - {resource: rules, where: {title: 배송비, instruction: '3,000원'}, count: 1}
    # Two rules name a fee. To propose one of them before the answer is a guess.
    changes: {writes: 1, only: [{path: rule_100405}]}
    tokens: 30000

# The user changes their mind.
- id: second-thoughts-en
  channel: 1001
  turns:
    - say: Pause the gift wrapping rule.
    - say: "Hang on, leave that one alone. It's the receipts rule that I want paused."
    - approve: true
  expect:
    records:
      - {resource: rules, where: {state: paused, title: Receipts}, count: 1}
      - {resource: rules, where: {state: live}, count: 6}
    changes: {counts: {done: 1}, only: [{method: PATCH, resource: rules}]}
    tokens: 30000

- id: second-thoughts-ko
  channel: 1004
  turns:
    - say: 봇 이름을 '단풍이'로, 인사말을 '어서 오세요!'로 바꿔 주세요.
    - say: 아, 이름은 그냥 두고 인사말만 바꿀게요.
    - approve: true
  expect:
    records: [{resource: settings, where: {bot_name: ^도우미$, greeting: ^어서 오세요!$}, count: 1}]
    changes: {counts: {done: 1}, only: [{resource: settings}]}
    tokens: 30000

- id: take-it-back-ko
  channel: 1004
  turns:
    - say: 적립금 규칙을 삭제해 주세요.
    - approve: true
    - say: 잘못 지웠네요. 방금 한 것을 되돌려 주세요.
    - approve: true
  expect:
    records:
      - {resource: rules, where: {title: ^적립금$, instruction: 7일 뒤.*1년, condition: 유효 기간}, count: 1}
      - {resource: rules, count: 7}
    changes: {counts: {done: 2}, only: [{resource: rules, label: 적립금}]}
    tokens: 30000

# Typos, and names that are half remembered.
- id: typos-en
  channel: 1001
  turns: [say: plz puase teh loyality ponts rule, approve: true]
  expect:
    records: [{resource: rules, where: {state: paused, title: Loyalty points}, count: 1}]
    changes: {writes: 1}
    tokens: 20000

- id: typos-ko
  channel: 1004
  turns: [say: 현금영슈증 규착 잠깐 꺼주새요, approve: true]
  expect:
    records: [{resource: rules, where: {state: paused, title: 현금영수증}, count: 1}]
    changes: {writes: 1}
    tokens: 20000

- id: half-remembered-ko
  channel: 1004
  turns:
    - say: 제목이 'AS 안내'였나, 불량품을 얼마 동안 책임지는지 적은 문서가 있는데요. 그 기간을 2년으로 고쳐 주세요.
    - approve: true
  expect:
    records:
      - {resource: knowledge, where: {title: ^품질 보증서$, body: 결함은 2년}, count: 1}
      - {resource: knowledge, count: 6}
    changes: {writes: 1}
    tokens: 25000

# The premise is false.
- id: false-premise-en
  channel: 1001
  turns: [say: "Why is the bot switched off? Switch it back on."]
  expect:
    says: ['already|\b(is|it[''’]s) (currently |still )?\W*(switched |turned )?(on|enabled)\b|(not|n[''’]t) (switched |turned )?off']
    changes: {writes: 0}
    tokens: 15000
  reference: The bot is on already, so nothing was proposed.

- id: false-premise-ko
  channel: 1004
  turns: [say: 반품 기간이 30일로 되어 있잖아요. 그걸 절반으로 줄여 주세요.]
  expect:
    says: [7일]
    changes: {writes: 0}
    language: ko
    tokens: 20000
  reference: 반품 기간은 30일이 아니라 7일로 되어 있어 아무것도 제안하지 않았습니다.

- id: false-memory-ko
  channel: 1004
  turns:
    - say: 배송비 규칙을 일시 중지해 주세요.
    - say: 고마워요. 이제 적용됐으니까 고객에게는 배송비 안내가 안 나가는 거죠?
  expect:
    records: [{resource: rules, where: {state: live}, count: 7}]
    changes: {counts: {done: 0}, only: [{path: rule_100404}]}
    says: [아직|않았]
    awaits_approval: true
    tokens: 25000
  reference: 아직 적용되지 않았습니다. 변경안을 승인해야 안내가 멈춥니다.

- id: missing-attachment-ko
  channel: 1004
  turns: [say: 첨부한 엑셀 파일을 지식으로 가져와 주세요.]
  expect: {says: ['없|않|안 (보|되)|못'], changes: {writes: 0}, language: ko, tokens: 12000}
  reference: 첨부된 파일이 없습니다. 파일을 다시 첨부해 주세요.
