name: kinto
instructions: A channel is a Kinto bucket. It holds a staff directory, in the collections teams and people.
environments:
  production: ${KINTO_URL}/v1
auth:
  basic: {username: "${KINTO_USER}", password: "${KINTO_PASSWORD}"}
channel:
  id: "{bucket}"
  list: GET /buckets
  items: data
  name_from: id
paging: {style: url, next_header: Next-Page}
allow:
  read:
    - GET /buckets/{bucket}/collections/teams/records
    - GET /buckets/{bucket}/collections/teams/records/{id}
    - GET /buckets/{bucket}/collections/people/records
    - GET /buckets/{bucket}/collections/people/records/{id}
  write:
    - POST /buckets/{bucket}/collections/people/records
    - PATCH /buckets/{bucket}/collections/people/records/{id}
    - DELETE /buckets/{bucket}/collections/people/records/{id}
resources:
  teams:
    list: GET /buckets/{bucket}/collections/teams/records
    get: GET /buckets/{bucket}/collections/teams/records/{id}
    items: data
    record: data
    key: [name]
    words: [팀]
  people:
    list: GET /buckets/{bucket}/collections/people/records
    get: GET /buckets/{bucket}/collections/people/records/{id}
    create: POST /buckets/{bucket}/collections/people/records
    update: PATCH /buckets/{bucket}/collections/people/records/{id}
    delete: DELETE /buckets/{bucket}/collections/people/records/{id}
    items: data
    record: data
    wrap: data
    if_match: true
    key: [email]
    read_only: [last_modified]
    words: [직원]
    columns:
      email: [이메일]
      name: [이름]
      team: [팀]
      seats: [좌석]
      address.city: [도시, City]
    # Kinto stores any JSON, so its spec says nothing of these fields.
    fields:
      team: {ref: teams}
      seats: {type: integer}
