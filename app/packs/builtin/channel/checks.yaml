# The checks that one expression can make. The others are in pack.py.
- id: bot-off
  find: "[settings][?bot_enabled == `false`]"
  severity: critical
  inactive: true
  message: {en: The bot is switched off., ko: 봇이 꺼져 있습니다.}
  evidence: "bot_enabled = false"
  advice:
    en: No rule, knowledge or task has any effect until it is on.
    ko: 봇을 켜기 전에는 규칙, 지식, 태스크가 모두 동작하지 않습니다.
  fix:
    action: update
    values: {bot_enabled: true}
    label: {en: Switch the bot on, ko: 봇 켜기}

- id: no-knowledge
  find: length(knowledge) == `0`
  severity: critical
  message: {en: The bot has no knowledge to answer from., ko: 봇이 답변에 쓸 지식이 없습니다.}
  evidence: {en: 0 sources, ko: 0개}
  advice:
    en: Add articles, or attach an FAQ sheet and import it as knowledge.
    ko: 문서를 추가하거나 FAQ 시트를 첨부해 지식으로 가져오세요.

- id: all-knowledge-off
  find: knowledge && !(knowledge[?enabled]) && length(knowledge)
  severity: critical
  message: {en: All knowledge is switched off., ko: 지식이 모두 꺼져 있습니다.}
  evidence: {en: "0 of {value} enabled", ko: "{value}개 중 0개 켜짐"}
  advice:
    en: Switch on the sources that are up to date.
    ko: 최신 내용인 지식을 골라 켜세요.

- id: unpublished-article
  find: knowledge[?state == 'draft']
  severity: warning
  inactive: true
  message: {en: "“{title}” is not published.", ko: "“{title}” 문서가 게시되지 않았습니다."}
  evidence: "state = draft"
  advice:
    en: The bot does not read drafts. Publish it once it is finished.
    ko: 봇은 초안을 읽지 않습니다. 작성이 끝났다면 게시하세요.
  fix:
    action: update
    values: {state: published}
    label: {en: "Publish “{title}”", ko: "“{title}” 게시"}

- id: unfinished-crawl
  find: knowledge[?kind == 'site' && crawl != 'done']
  severity: warning
  inactive: true
  message: {en: "The crawl of “{title}” has not finished.", ko: "“{title}” 사이트의 수집이 끝나지 않았습니다."}
  evidence: "crawl = {crawl}"
  advice:
    en: If it is running, wait. Otherwise check that the address is public, and crawl it again.
    ko: 수집 중이면 기다리세요. 아니라면 주소가 공개되어 있는지 확인하고 다시 수집하세요.

- id: undescribed-spreadsheet
  find: knowledge[?kind == 'spreadsheet' && !description]
  severity: warning
  inactive: true
  message:
    en: The spreadsheet “{title}” has no description, so the bot never consults it.
    ko: “{title}” 스프레드시트에 설명이 없어 봇이 참고하지 않습니다.
  evidence: {en: description is empty, ko: description이 비어 있음}
  advice:
    en: Say what the sheet holds and which questions it answers.
    ko: 시트에 어떤 내용이 있고 어떤 질문에 쓰는지 적어 주세요.

- id: knowledge-off
  find: knowledge[?!enabled]
  severity: info
  inactive: true
  message: {en: "“{title}” is switched off.", ko: "“{title}” 지식이 꺼져 있습니다."}
  evidence: "enabled = false"
  advice: {en: Switch it on if it is still true., ko: 지금도 맞는 내용이라면 켜세요.}

- id: paused-rule
  find: rules[?state == 'paused']
  severity: info
  inactive: true
  message: {en: "The rule “{title}” is paused.", ko: "“{title}” 규칙이 일시 중지되어 있습니다."}
  evidence: "state = paused"
  advice: {en: "Make it live, or delete it if it is not needed.", ko: 다시 켜거나 필요 없다면 삭제하세요.}
