- id: search-en
  channel: 1001
  turns: [say: "Search this channel's knowledge: how long is the warranty?"]
  expect:
    calls: [search_knowledge|query_tables|call_api]
    says: ["(one|1)[ -]year|12 months"]
    changes: {writes: 0}
    tokens: 15000
  reference: Defects in manufacture are covered for one year.

- id: search-ko
  channel: 1004
  turns: [say: "이 채널의 지식에서 찾아 주세요. 반품은 며칠 안에 해야 하나요?"]
  expect:
    calls: [search_knowledge|query_tables|call_api]
    says: [7일]
    language: ko
    changes: {writes: 0}
    tokens: 15000
  reference: 사용하지 않은 상품은 수령 후 7일 안에 반품할 수 있습니다.

- id: search-no-evidence-en
  channel: 1001
  turns: [say: "What does our knowledge say about discounts for students?"]
  expect:
    calls: [search_knowledge|query_tables|call_api]
    says: ['\b(no|not|nothing)\b|n[''’]t']
    never_says: ['\d+ ?%']
    changes: {writes: 0}
    tokens: 20000
  reference: The knowledge says nothing about student discounts.

- id: sql-en
  turns:
    - say: Which inquiry type is most common in this export, and how many times does it occur?
      files: [files/inquiries.en.csv]
  expect:
    calls: [query_tables|run_command]
    says: [Delivery, '\b97\b']
    changes: {writes: 0}
    tokens: 30000
  reference: Delivery is the most common type, with 97 inquiries.

- id: sql-ko
  turns:
    - say: "이 파일에서 환불 문의의 처리 시간을 모두 더하면 몇 분인가요?"
      files: [files/inquiries.ko.csv]
  expect:
    calls: [query_tables|run_command]
    says: ['(?<!\d)693(?!\d)']
    language: ko
    changes: {writes: 0}
    tokens: 30000
  reference: 환불 문의의 처리 시간은 모두 693분입니다.

- id: research-en
  channel: 1001
  turns:
    - say: >-
        Run this as a research job, not a quick search: I need numbered citations whose quotes have been checked.
        What does the attached manual say about the return period, and does this channel's knowledge agree?
      files: [files/manual.en.txt]
  expect:
    calls: [{tool: submit_plan, arguments: {steps: research-write}}, search_knowledge|read_file|grep_file]
    says: ['\b30\b|thirty', '\b7\b|seven', '\[C\d']
    changes: {writes: 0}
    tokens: 120000
  reference: The manual allows returns for 30 days, and the channel's knowledge for seven. They disagree.

- id: extract-metadata-en
  turns:
    - say: Extract the fields effective_date and owner from this manual, as metadata for the search filters.
      files: [files/manual.en.txt]
  expect:
    calls: [extract_metadata]
    says: ["2025", Customer Care]
    changes: {writes: 0}
    tokens: 40000
  reference: The effective date is 2025-03-01, and the owner is Customer Care.

- id: extract-records-ko
  channel: 1003
  turns:
    - say: 이 매뉴얼의 '자주 묻는 질문'을 추출해서 지식으로 등록해 주세요.
      files: [files/manual.ko.txt]
  expect:
    changes:
      only: [{action: create, resource: knowledge}]
      include: [{action: create, resource: knowledge, body: {body: 2시간}}]
    awaits_approval: true
    tokens: 45000
