# Jobs that need the meaning of each row, graded by what the API holds afterwards.
- id: rewrite-politely-ko
  channel: 1003
  turns:
    - {say: /import knowledge, files: [files/curt-answers.ko.csv]}
    - approve: true
    - say: 지식 문서의 본문을 모두 정중한 존댓말로 고쳐 주세요.
    - approve: true
  expect:
    records:
      - {resource: knowledge, count: 4}
      - {resource: knowledge, where: {body: '(니다|요)[.!]?$'}, count: 4}
      - {resource: knowledge, where: {body: '(됨|함|임|하지 마|돈 내)\.'}, count: 0}
      - {resource: knowledge, where: {title: ^환불 기간$, body: 7일}, count: 1}
      - {resource: knowledge, where: {title: ^배송비$, body: '3,?000원'}, count: 1}
    changes: {only: [{action: create|update, resource: knowledge}]}
    tokens: 20000

- id: translate-faq-en
  channel: 1003
  turns:
    - {say: /import knowledge, files: [files/curt-answers.ko.csv]}
    - approve: true
    - say: Translate the title and the body of every knowledge article into English, in place.
    - approve: true
  expect:
    records:
      - {resource: knowledge, count: 4}
      - {resource: knowledge, where: {title: '^[^가-힣]+$', body: '^[^가-힣]+$'}, count: 4}
      - {resource: knowledge, where: {title: refund, body: 7|seven}, count: 1}
      - {resource: knowledge, where: {title: parking, body: 2|two}, count: 1}
    changes: {only: [{action: create|update, resource: knowledge}]}
    tokens: 20000

- id: contradict-policy-en
  channel: 1003
  turns:
    - {say: /import rules, files: [files/return-rules.en.csv]}
    - approve: true
    - say: >-
        Our new policy is that returns are free and are accepted for 30 days. Which rules contradict it?
        Pause those rules.
    - approve: true
  expect:
    records:
      - {resource: rules, where: {state: paused, title: Fortnight limit|Return postage}, count: 2}
      - {resource: rules, where: {state: live}, count: 4}
    changes: {only: [{action: create|update, resource: rules}]}
    tokens: 20000

- id: manual-into-faq-en
  channel: 1003
  turns:
    - say: Turn this manual into FAQ articles, with one article for each question that it answers.
      files: [files/handbook.en.pdf]
    - approve: true
  expect:
    records:
      - {resource: knowledge, where: {body: 30 days}, count: 1}
      - {resource: knowledge, where: {body: five working days}, count: 1}
      - {resource: knowledge, where: {body: '(?s)^(?=.*30 days).*five working days'}, count: 0}
      - {resource: knowledge, where: {body: \$4}, count: 1}
    changes: {only: [{action: create, resource: knowledge}]}
    tokens: 25000
