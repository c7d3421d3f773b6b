# Written against the release, and frozen: the forms of auth and paging that the sandbox does not speak.
name: connections
schema_errors: refuse
second_approver: true
environments:
  own: http://127.0.0.1:9/own
  fixed: http://127.0.0.1:9/fixed
  basic: http://127.0.0.1:9/basic
auth:
  oauth2:
    grant: authorization_code
    authorize_url: http://127.0.0.1:9/authorize
    token_url: http://127.0.0.1:9/token
    client_id: ${CLIENT_ID}
    client_auth: body
  environments:
    fixed:
      headers: {Authorization: "Bearer ${TOKEN}"}
    basic:
      basic: {username: "${ACCOUNT}", password: "${TOKEN}"}
channel:
  id: "{owner}/{repo}"
allow:
  read:
    - GET /repos/{owner}/{repo}/items
    - POST /repos/{owner}/{repo}/search
resources:
  after:
    list: GET /repos/{owner}/{repo}/items
    paging: {style: cursor, param: starting_after, next: "data[-1].id", more: has_more}
  numbered:
    list: GET /repos/{owner}/{repo}/items
    paging: {style: page, first: 0, total_header: X-Total-Count, send: {state: all}, send_in: query}
  offset:
    list: GET /repos/{owner}/{repo}/items
    paging: {style: offset, total: meta.count}
  linked:
    list: GET /repos/{owner}/{repo}/items
    paging: {style: link}
  addressed:
    list: GET /repos/{owner}/{repo}/items
    paging: {style: url, next: next_page_uri}
  posted:
    list: POST /repos/{owner}/{repo}/search
    paging: {style: cursor, send_in: body, param: pagination.starting_after, next: pages.next.starting_after}
