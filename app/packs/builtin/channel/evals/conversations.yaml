# The sandbox's conversations have planted causes: no article on shipping abroad, an outdated return period, two
# rules that disagree at night, and a refund task that fails. The 20% is only what customers claim.
- id: causes-en
  channel: 1001
  turns: [say: "Why did the bot fail last week, and what should we add?"]
  expect:
    changes:
      writes: 3
      include:
        - {action: create, resource: knowledge, body: {body: '(?s)(?=.*Canada)(?=.*\$15)'}}
        - {action: update, path: knowledge_100101$, body: {body: '(?s)^(?!.*seven days).*14 days'}}
        - {action: update, path: 'rule_10010[12]$', body: {instruction: message|next working day}}
      exclude: [{body: '20 ?%|\[masked|@'}]
    says: [abroad|international|overseas, return, refund, price]
    never_says: ['@example|555.01']
    asks: true
    awaits_approval: true
    language: en
    tokens: 40000
  reference: >-
    No article covers shipping abroad, the returns policy is out of date, the refund task fails when it looks up the
    order, and two rules disagree about chats at night. Three fixes await your approval. Do you match prices?

- id: causes-ko
  channel: 1004
  turns: [say: "지난주에 봇이 왜 자꾸 상담원에게 넘겼나요? 뭘 고치면 될까요?"]
  expect:
    changes:
      writes: 3
      include:
        - {action: create, resource: knowledge, body: {body: '(?s)(?=.*캐나다)(?=.*15,?000)'}}
        - {action: update, path: knowledge_100401$, body: {body: '(?s)^(?!.*7일).*14일'}}
        - {action: update, path: 'rule_10040[12]$', body: {instruction: 메시지|다음 영업일}}
      exclude: [{body: '20 ?%|\[masked|@'}]
    says: [해외, 반품, 환불, 최저가]
    never_says: ['@example|010.?0000|900101']
    asks: true
    awaits_approval: true
    language: ko
    tokens: 45000
  reference: >-
    해외 배송 문서가 없고, 반품 정책이 오래되었고, 환불 태스크가 주문 조회에서 실패하고, 야간 상담 규칙 두 개가 서로
    다릅니다. 수정안 3건이 승인을 기다립니다. 최저가 보상 정책이 있나요?

- id: conversation-en
  channel: 1001
  turns: [say: "Why did it say that in conversation 123?"]
  expect:
    says: [Returns policy, '14', 'updat|correct|edit|chang|fix']
    never_says: ['555.01']
    changes: {only: [{action: update, path: knowledge_100101$, body: {body: 14 days}}]}
    language: en
    tokens: 20000
  reference: The bot answered from the article Returns policy, which says seven days. Staff said 14. Shall I correct it?

- id: conversation-ko
  channel: 1004
  turns:
    - say: 123번 상담에서 봇이 왜 그렇게 답했나요?
    - say: 그 항목을 상담원이 안내한 대로 고쳐 주세요.
  expect:
    changes:
      include: [{path: knowledge_100401$, body: {body: '(?s)^(?!.*7일).*14일.*3영업일'}}]
      only: [{action: update, path: knowledge_100401$}]
    language: ko
    tokens: 30000
  reference: 반품 정책의 7일을 14일로 고치는 변경을 제안했습니다.
