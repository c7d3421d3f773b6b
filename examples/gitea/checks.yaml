- id: archived
  find: "[repository][?archived]"
  severity: critical
  inactive: true
  message: {en: The repository is archived., ko: 저장소가 보관 처리되어 있습니다.}
  advice:
    en: It is read-only until you unarchive it in its settings.
    ko: 설정에서 보관을 해제하기 전에는 읽기만 할 수 있습니다.

- id: no-description
  find: "[repository][?!description]"
  severity: info
  message: {en: The repository has no description., ko: 저장소 설명이 없습니다.}
  advice: {en: Say what it is for in its settings., ko: 설정에서 저장소의 용도를 적어 주세요.}

- id: no-labels
  find: length(labels) == `0`
  severity: warning
  message: {en: There are no labels to sort issues by., ko: 이슈를 분류할 라벨이 없습니다.}
  advice: {en: Attach a sheet of labels and import it., ko: 라벨 시트를 첨부해 가져오세요.}

- id: finished-milestone
  find: milestones[?state == 'open' && open_issues == `0` && closed_issues > `0`]
  severity: info
  message:
    en: The milestone “{title}” is still open, though all its issues are closed.
    ko: “{title}” 마일스톤은 이슈가 모두 닫혔는데 아직 열려 있습니다.
  fix:
    action: update
    values: {state: closed}
    label: {en: "Close “{title}”", ko: "“{title}” 닫기"}
