- id: draft-note
  find: notes[?text == 'draft']
  severity: info
  message: "{title} is a draft."
  fix: {action: update, values: {text: final}}
- id: old-city-name
  find: customers[?address.city == 'Pusan']
  severity: info
  message: "{name} has the old spelling of Busan."
  fix: {action: update, values: {address.city: Busan}}
