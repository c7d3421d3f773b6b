- id: draft-rule
  needs: [rules]
  find: rules[?title == 'Draft']
  severity: warning
  inactive: true
  message: {en: "{title} is unfinished.", ko: "{title} 규칙은 미완성입니다."}
  advice: Finish it.
  evidence: "{instruction}"
  fix: {action: delete, label: "Delete {title}"}
- find: length(rules)
  severity: critical
  message: "There are {value} rules."
  fix: {action: create, resource: rules, values: {title: Spare, instruction: Wait.}}
