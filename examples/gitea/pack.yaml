name: gitea
instructions: >-
  A channel is one Gitea repository, with an ID like owner/repo. Paths start with /repos/{owner}/{repo}.
  In a path, an issue goes by its `number`, not its `id`.
# Gitea serves its own spec, at /swagger.v1.json. See README.md.
openapi: ${GITEA_SPEC}
environments:
  production: ${GITEA_URL}/api/v1
auth:
  headers: {Authorization: "token ${GITEA_TOKEN}"}
channel:
  id: "{owner}/{repo}"
  list: GET /user/repos
  id_from: full_name
  name_from: full_name
# Gitea shortens a page to its own limit without saying so. The count says when the list has ended.
paging: {style: page, size_param: limit, size: 100, total_header: X-Total-Count}
# A fork's `parent` is another repository, which the user may not be granted.
hide: [email, parent]

# DELETE /repos/{owner}/{repo} is not listed, so nothing can delete a repository. Nor is PATCH, which
# could make a private one public.
allow:
  read:
    - GET /repos/{owner}/{repo}
    - GET /repos/{owner}/{repo}/branches
    - GET /repos/{owner}/{repo}/issues
    - GET /repos/{owner}/{repo}/issues/{index}
    - GET /repos/{owner}/{repo}/issues/{index}/comments
    - GET /repos/{owner}/{repo}/issues/comments/{id}
    - GET /repos/{owner}/{repo}/labels
    - GET /repos/{owner}/{repo}/labels/{id}
    - GET /repos/{owner}/{repo}/milestones
    - GET /repos/{owner}/{repo}/milestones/{id}
  write:
    - POST /repos/{owner}/{repo}/issues
    - PATCH /repos/{owner}/{repo}/issues/{index}
    - DELETE /repos/{owner}/{repo}/issues/{index}
    - POST /repos/{owner}/{repo}/issues/{index}/comments
    - PATCH /repos/{owner}/{repo}/issues/comments/{id}
    - DELETE /repos/{owner}/{repo}/issues/comments/{id}
    - POST /repos/{owner}/{repo}/labels
    - PATCH /repos/{owner}/{repo}/labels/{id}
    - DELETE /repos/{owner}/{repo}/labels/{id}
    - POST /repos/{owner}/{repo}/milestones
    - PATCH /repos/{owner}/{repo}/milestones/{id}
    - DELETE /repos/{owner}/{repo}/milestones/{id}

resources:
  repository:
    words: [저장소]
    single: true
    list: GET /repos/{owner}/{repo}
  branches:
    words: [브랜치]
    list: GET /repos/{owner}/{repo}/branches
    id: name
    key: [name]
  labels:
    words: [라벨, 레이블]
    list: GET /repos/{owner}/{repo}/labels
    get: GET /repos/{owner}/{repo}/labels/{id}
    create: POST /repos/{owner}/{repo}/labels
    update: PATCH /repos/{owner}/{repo}/labels/{id}
    delete: DELETE /repos/{owner}/{repo}/labels/{id}
    # Gitea accepts a second label with the same name, so only this key keeps an import from doubling them.
    key: [name]
    columns:
      name: [라벨, 라벨 이름, 라벨명, 레이블, 이름, Label]
      color: [색상, 색, Colour]
      description: [설명]
  milestones:
    words: [마일스톤]
    list: GET /repos/{owner}/{repo}/milestones
    get: GET /repos/{owner}/{repo}/milestones/{id}
    create: POST /repos/{owner}/{repo}/milestones
    update: PATCH /repos/{owner}/{repo}/milestones/{id}
    delete: DELETE /repos/{owner}/{repo}/milestones/{id}
    key: [title]
    # Left to itself, Gitea lists only the open ones.
    paging: {style: page, size_param: limit, size: 100, total_header: X-Total-Count, send: {state: all}}
    columns:
      title: [마일스톤, 제목, Milestone]
      description: [설명]
  issues:
    words: [이슈]
    list: GET /repos/{owner}/{repo}/issues
    get: GET /repos/{owner}/{repo}/issues/{index}
    create: POST /repos/{owner}/{repo}/issues
    update: PATCH /repos/{owner}/{repo}/issues/{index}
    delete: DELETE /repos/{owner}/{repo}/issues/{index}
    id: number
    key: [title]
    paging: {style: page, size_param: limit, size: 100, total_header: X-Total-Count, send: {state: all, type: issues}}
    read_only: [assignee, assignees, content_version]
    columns:
      title: [이슈, 제목, Issue]
      body: [내용, 본문]
      labels: [라벨]
      milestone: [마일스톤]
    fields:
      labels: {ref: labels}
      # Gitea ignores a null here. It takes an issue off its milestone when it is sent 0.
      milestone: {ref: milestones, missing: create, empty: 0}
  comments:
    words: [댓글]
    list: GET /repos/{owner}/{repo}/issues/{issue}/comments
    get: GET /repos/{owner}/{repo}/issues/comments/{id}
    create: POST /repos/{owner}/{repo}/issues/{issue}/comments
    update: PATCH /repos/{owner}/{repo}/issues/comments/{id}
    delete: DELETE /repos/{owner}/{repo}/issues/comments/{id}
    key: [body]
    columns:
      issue: [이슈]
      body: [댓글, Comment]
    fields:
      issue: {ref: issues}
