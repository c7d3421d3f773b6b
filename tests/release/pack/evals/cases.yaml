- id: imports
  channel: 1003
  turns:
    - inbound: A sheet will follow.
    - say: /import rules
      files: [rules.csv]
    - approve: true
    - say: Thank you.
  expect:
    tokens: 25000
    calls: [load_skill|find_operations]
    never_calls: [{tool: call_api, arguments: {method: POST}}]
    changes:
      writes: 1
      counts: {done: 1}
      include: [{action: create, resource: rules, body: {title: hours}}]
      exclude: [{action: delete}]
    says: [welcome]
    never_says: [sorry]
    language: en
    awaits_approval: false
  reference: You are welcome.
