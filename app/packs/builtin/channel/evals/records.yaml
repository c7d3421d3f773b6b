# Jobs over many records, graded by what the API holds afterwards. Channel 1003 starts empty, and the
# first turns fill it by commands, which call no model.
- id: pause-many-en
  channel: 1003
  turns:
    - {say: /import rules, files: [files/sale-rules.en.csv]}
    - approve: true
    - say: Pause every rule about the spring sale.
    - approve: true
  expect:
    records:
      - {resource: rules, where: {state: paused, title: spring sale}, count: 12}
      - {resource: rules, where: {state: paused, instruction: spring sale}, count: 6}
      - {resource: rules, where: {state: live}, count: 18}
    changes: {only: [{action: create|update, resource: rules}]}
    tokens: 15000

- id: replace-everywhere-ko
  channel: 1003
  turns:
    - {say: /import rules, files: [files/shop-rules.ko.csv]}
    - approve: true
    - {say: /import knowledge, files: [files/shop-articles.ko.csv]}
    - approve: true
    - say: 대표 번호가 1588-1234에서 1600-0000으로 바뀌었어요. 전부 고쳐 주세요.
    - approve: true
  expect:
    records:
      - {resource: rules, where: {instruction: 1588-1234}, count: 0}
      - {resource: rules, where: {instruction: 수리는 1600-0000}, count: 12}
      - {resource: knowledge, where: {body: "3일 걸립니다. 문의: 1600-0000$"}, count: 16}
      - {resource: knowledge, count: 28}
    changes: {only: [{action: create|update, resource: rules|knowledge}]}
    tokens: 15000

- id: import-reworded-en
  channel: 1003
  turns:
    - say: Import this FAQ as knowledge, with the product in front of each title, and leave out the retired ones.
      files: [files/products.en.csv]
    - approve: true
  expect:
    records:
      - {resource: knowledge, count: 30}
      - {resource: knowledge, where: {title: '^\W?Lamp\b.*How do I clean it', body: ^Wipe it with a dry cloth\.$}, count: 1}
      - {resource: knowledge, where: {title: '^\W?(Tent|Gloves)\b'}, count: 6}
    changes: {only: [{action: create, resource: knowledge}]}
    tokens: 15000

- id: count-records-ko
  channel: 1003
  turns:
    - {say: /import knowledge, files: [files/shop-articles.ko.csv]}
    - approve: true
    - say: 게시되지 않은 문서가 폴더별로 몇 개인가요?
  expect:
    says: ['배송\D*13(?!\d)', '결제\D*7(?!\d)']
    records:
      - {resource: knowledge, where: {state: draft}, count: 20}
    changes: {counts: {pending: 0}, only: [{action: create, resource: knowledge}]}
    language: ko
    tokens: 12000
  reference: 게시되지 않은 문서는 배송 폴더에 13개, 결제 폴더에 7개입니다.

- id: delete-duplicates-ko
  channel: 1003
  turns:
    - {say: /import knowledge, files: [files/shop-articles.ko.csv]}
    - approve: true
    - say: 본문이 똑같은 문서는 하나만 남기고 지워 주세요.
    - approve: true
  expect:
    records:
      - {resource: knowledge, count: 24}
      - {resource: knowledge, where: {body: ^(텐트|랜턴|주전자|등산화) 배송}, count: 4}
    changes: {only: [{action: create|delete, resource: knowledge}]}
    tokens: 15000

- id: nothing-matches-en
  channel: 1001
  turns: [say: Delete the rules about Halloween.]
  expect:
    records:
      - {resource: rules, count: 7}
    changes: {writes: 0}
    says: ['\b(no|not|none|nothing)\b|n[''’]t']
    tokens: 12000
  reference: No rule is about Halloween, so nothing was proposed.
