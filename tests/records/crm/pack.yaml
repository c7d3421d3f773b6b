name: crm
openapi: ${CRM_SPEC}
environments:
  production: ${CRM_URL}
channel:
  id: "{shop}"
paging: {style: url, next: next}
hide: [door_code]
allow:
  read:
    - GET /api/{shop}/teams/
    - GET /api/{shop}/teams/{id}/
    - GET /api/{shop}/tags/
    - GET /api/{shop}/tags/{id}/
    - GET /api/{shop}/categories/
    - GET /api/{shop}/categories/{id}/
    - GET /api/{shop}/customers/
    - GET /api/{shop}/customers/{id}/
    - GET /api/{shop}/products/
    - GET /api/{shop}/products/{id}/
    - GET /api/{shop}/customers/{customer}/notes/
    - GET /api/{shop}/customers/{customer}/notes/{id}/
  write:
    - POST /api/{shop}/teams/
    - PATCH /api/{shop}/teams/{id}/
    - DELETE /api/{shop}/teams/{id}/
    - POST /api/{shop}/tags/
    - PATCH /api/{shop}/tags/{id}/
    - DELETE /api/{shop}/tags/{id}/
    - POST /api/{shop}/categories/
    - PATCH /api/{shop}/categories/{id}/
    - DELETE /api/{shop}/categories/{id}/
    - POST /api/{shop}/customers/
    - PATCH /api/{shop}/customers/{id}/
    - DELETE /api/{shop}/customers/{id}/
    - POST /api/{shop}/products/
    - PUT /api/{shop}/products/{id}/
    - DELETE /api/{shop}/products/{id}/
    - POST /api/{shop}/customers/{customer}/notes/
    - PATCH /api/{shop}/customers/{customer}/notes/{id}/
    - DELETE /api/{shop}/customers/{customer}/notes/{id}/
resources:
  teams:
    list: GET /api/{shop}/teams/
    items: results
    get: GET /api/{shop}/teams/{id}/
    create: POST /api/{shop}/teams/
    update: PATCH /api/{shop}/teams/{id}/
    delete: DELETE /api/{shop}/teams/{id}/
    key: [name]
  tags:
    list: GET /api/{shop}/tags/
    items: results
    get: GET /api/{shop}/tags/{id}/
    create: POST /api/{shop}/tags/
    update: PATCH /api/{shop}/tags/{id}/
    delete: DELETE /api/{shop}/tags/{id}/
    key: [name]
  categories:
    list: GET /api/{shop}/categories/
    items: results
    get: GET /api/{shop}/categories/{id}/
    create: POST /api/{shop}/categories/
    update: PATCH /api/{shop}/categories/{id}/
    delete: DELETE /api/{shop}/categories/{id}/
    key: [name]
    fields:
      parent: {ref: categories}
  customers:
    list: GET /api/{shop}/customers/
    items: results
    get: GET /api/{shop}/customers/{id}/
    create: POST /api/{shop}/customers/
    update: PATCH /api/{shop}/customers/{id}/
    delete: DELETE /api/{shop}/customers/{id}/
    key: [email]
    find: {email: "{email}"}
    columns:
      name: [Customer]
      address.street: [Street]
      address.city: [City]
      address.zip: [Postcode]
    fields:
      team: {ref: teams, write_as: team_id}
      tags: {ref: tags, missing: create}
      plan: {labels: {free: Free, pro: Professional, ent: Enterprise}}
  products:
    list: GET /api/{shop}/products/
    items: results
    get: GET /api/{shop}/products/{id}/
    create: POST /api/{shop}/products/
    update: PUT /api/{shop}/products/{id}/
    delete: DELETE /api/{shop}/products/{id}/
    key: [name]
    find: {name__iexact: "{name}"}
    fields:
      category: {ref: categories}
  notes:
    list: GET /api/{shop}/customers/{customer}/notes/
    items: results
    get: GET /api/{shop}/customers/{customer}/notes/{id}/
    create: POST /api/{shop}/customers/{customer}/notes/
    update: PATCH /api/{shop}/customers/{customer}/notes/{id}/
    delete: DELETE /api/{shop}/customers/{customer}/notes/{id}/
    key: [title]
    fields:
      customer: {ref: customers}
