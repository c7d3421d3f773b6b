openapi: 3.1.0
info:
  title: Deskhand sandbox
  version: "1"
  description: >-
    A demo of a support product's management API. A repeated POST makes a second record.
    A PATCH changes the fields that it names, and null clears an optional one.
security: [oauth: []]
paths:
  /channels:
    get:
      operationId: listChannels
      summary: List the channels
      parameters: [$ref: "#/components/parameters/cursor", $ref: "#/components/parameters/limit"]
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                properties:
                  channels: {type: array, items: {$ref: "#/components/schemas/Channel"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}:
    parameters: [$ref: "#/components/parameters/channel_id"]
    get:
      operationId: getChannel
      summary: Read a channel
      responses:
        "200": {$ref: "#/components/responses/Channel"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteChannel
      summary: Delete a channel and all that it holds
      responses:
        "204": {$ref: "#/components/responses/Deleted"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/billing:
    parameters: [$ref: "#/components/parameters/channel_id"]
    get:
      operationId: getBilling
      summary: Read the channel's plan and payment card
      responses:
        "200": {description: The plan and the card}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/settings:
    parameters: [$ref: "#/components/parameters/channel_id"]
    get:
      operationId: getSettings
      summary: Read the chatbot's settings
      responses:
        "200": {$ref: "#/components/responses/Settings"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: updateSettings
      summary: Change the chatbot's settings, or switch it on or off
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}
      responses:
        "200": {$ref: "#/components/responses/Settings"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/rules:
    parameters: [$ref: "#/components/parameters/channel_id"]
    get:
      operationId: listRules
      summary: List the channel's rules
      parameters: [$ref: "#/components/parameters/cursor", $ref: "#/components/parameters/limit"]
      responses:
        "200":
          description: One page, oldest first
          content:
            application/json:
              schema:
                type: object
                properties:
                  rules: {type: array, items: {$ref: "#/components/schemas/Rule"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createRule
      summary: Create a rule
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewRule"}}}
      responses:
        "201": {$ref: "#/components/responses/Rule"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/rules/{id}:
    parameters: [$ref: "#/components/parameters/channel_id", $ref: "#/components/parameters/id"]
    get:
      operationId: getRule
      summary: Read a rule
      responses:
        "200": {$ref: "#/components/responses/Rule"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: updateRule
      summary: Change a rule. Set state to pause it or make it live
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RuleChange"}}}
      responses:
        "200": {$ref: "#/components/responses/Rule"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteRule
      summary: Delete a rule
      responses:
        "204": {$ref: "#/components/responses/Deleted"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/knowledge:
    parameters: [$ref: "#/components/parameters/channel_id"]
    get:
      operationId: listKnowledge
      summary: List the channel's knowledge
      parameters: [$ref: "#/components/parameters/cursor", $ref: "#/components/parameters/limit"]
      responses:
        "200":
          description: One page, oldest first
          content:
            application/json:
              schema:
                type: object
                properties:
                  knowledge: {type: array, items: {$ref: "#/components/schemas/Knowledge"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createKnowledge
      summary: Create a knowledge source
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewKnowledge"}}}
      responses:
        "201": {$ref: "#/components/responses/Knowledge"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/knowledge/{id}:
    parameters: [$ref: "#/components/parameters/channel_id", $ref: "#/components/parameters/id"]
    get:
      operationId: getKnowledge
      summary: Read a knowledge source
      responses:
        "200": {$ref: "#/components/responses/Knowledge"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: updateKnowledge
      summary: Change a knowledge source. Set state to publish it, enabled to switch it on or off
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/KnowledgeChange"}}}
      responses:
        "200": {$ref: "#/components/responses/Knowledge"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteKnowledge
      summary: Delete a knowledge source
      responses:
        "204": {$ref: "#/components/responses/Deleted"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/tasks:
    parameters: [$ref: "#/components/parameters/channel_id"]
    get:
      operationId: listTasks
      summary: List the channel's tasks
      parameters: [$ref: "#/components/parameters/cursor", $ref: "#/components/parameters/limit"]
      responses:
        "200":
          description: One page, oldest first
          content:
            application/json:
              schema:
                type: object
                properties:
                  tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createTask
      summary: Create a task
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewTask"}}}
      responses:
        "201": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/tasks/{id}:
    parameters: [$ref: "#/components/parameters/channel_id", $ref: "#/components/parameters/id"]
    get:
      operationId: getTask
      summary: Read a task
      responses:
        "200": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: updateTask
      summary: Change a task. Set state to publish it; nodes and memory are replaced whole
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TaskChange"}}}
      responses:
        "200": {$ref: "#/components/responses/Task"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteTask
      summary: Delete a task
      responses:
        "204": {$ref: "#/components/responses/Deleted"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/teams:
    parameters: [$ref: "#/components/parameters/channel_id"]
    get:
      operationId: listTeams
      summary: List the channel's teams
      parameters: [$ref: "#/components/parameters/cursor", $ref: "#/components/parameters/limit"]
      responses:
        "200":
          description: One page, oldest first
          content:
            application/json:
              schema:
                type: object
                properties:
                  teams: {type: array, items: {$ref: "#/components/schemas/Team"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/teams/{id}:
    parameters: [$ref: "#/components/parameters/channel_id", $ref: "#/components/parameters/id"]
    get:
      operationId: getTeam
      summary: Read a team
      responses:
        "200": {$ref: "#/components/responses/Team"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/conversations:
    parameters: [$ref: "#/components/parameters/channel_id"]
    get:
      operationId: listConversations
      summary: List the conversations that customers had with the chatbot
      parameters:
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/limit"
        - {name: since, in: query, description: Started at or after, schema: {type: string, format: date-time}}
        - {name: until, in: query, description: Started before, schema: {type: string, format: date-time}}
        - {name: outcome, in: query, schema: {$ref: "#/components/schemas/Outcome"}}
      responses:
        "200":
          description: One page, newest first
          content:
            application/json:
              schema:
                type: object
                properties:
                  conversations: {type: array, items: {$ref: "#/components/schemas/Conversation"}}
                  next: {$ref: "#/components/schemas/Next"}
        default: {$ref: "#/components/responses/Error"}
  /channels/{channel_id}/conversations/{id}:
    parameters: [$ref: "#/components/parameters/channel_id", $ref: "#/components/parameters/id"]
    get:
      operationId: getConversation
      summary: Read a conversation
      responses:
        "200":
          description: The conversation
          content: {application/json: {schema: {$ref: "#/components/schemas/Conversation"}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    oauth:
      type: oauth2
      flows: {clientCredentials: {tokenUrl: /oauth/token, scopes: {}}}
  parameters:
    channel_id: {name: channel_id, in: path, required: true, schema: {type: string}}
    id: {name: id, in: path, required: true, schema: {type: string}}
    cursor: {name: cursor, in: query, description: The last page's next, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 25}}
  responses:
    Deleted: {description: Deleted}
    Error:
      description: A refusal. A 429 carries Retry-After
      content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}
    Channel:
      description: The channel
      content: {application/json: {schema: {$ref: "#/components/schemas/Channel"}}}
    Settings:
      description: The settings
      content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}
    Rule:
      description: The rule
      content: {application/json: {schema: {$ref: "#/components/schemas/Rule"}}}
    Knowledge:
      description: The knowledge source
      content: {application/json: {schema: {$ref: "#/components/schemas/Knowledge"}}}
    Task:
      description: The task
      content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}
    Team:
      description: The team
      content: {application/json: {schema: {$ref: "#/components/schemas/Team"}}}
  schemas:
    Next: {type: [string, "null"], description: "The cursor of the next page, or null on the last"}
    Error:
      type: object
      properties: {error: {type: string}, message: {type: string}}
    Channel:
      type: object
      properties: {id: {type: string}, name: {type: string}}
    Team:
      type: object
      properties: {id: {type: string}, name: {type: string}}
    Outcome: {type: string, enum: [resolved, handed_off, abandoned]}
    Conversation:
      type: object
      properties:
        id: {type: integer}
        started_at: {type: string, format: date-time}
        outcome: {$ref: "#/components/schemas/Outcome"}
        rating: {type: [integer, "null"], minimum: 1, maximum: 5}
        answered_by:
          type: array
          description: The records that the chatbot answered from, in order
          items:
            type: object
            properties:
              type: {type: string, enum: [rule, article, task]}
              id: {type: string}
              failed_step: {type: string, description: The node at which a task failed}
              error: {type: string}
        messages:
          type: array
          items:
            type: object
            properties: {role: {type: string, enum: [customer, bot, staff]}, text: {type: string}}
    Settings:
      type: object
      additionalProperties: false
      properties:
        bot_enabled: {type: boolean}
        bot_name: {type: string, minLength: 1, maxLength: 50}
        language: {type: string, enum: [en, ko]}
        greeting: {type: [string, "null"], maxLength: 500}
    RuleChange:
      type: object
      additionalProperties: false
      properties: &rule
        title: {type: string, minLength: 1, maxLength: 500}
        instruction: {type: string, minLength: 1, maxLength: 2000, description: What the bot says or does}
        state: {type: string, enum: [live, paused], default: live}
        condition: {type: [string, "null"], maxLength: 1000, description: When the rule applies}
        handoff: {type: [string, "null"], maxLength: 1000, description: When to pass the chat to a person}
        team: {type: [string, "null"], maxLength: 100, description: "The ID of the team that takes it; null for any"}
    NewRule:
      type: object
      additionalProperties: false
      required: [title, instruction]
      properties: *rule
    Rule:
      type: object
      properties:
        id: {type: string, readOnly: true}
        <<: *rule
    KnowledgeChange:
      type: object
      additionalProperties: false
      properties: &knowledge
        title: {type: string, minLength: 1, maxLength: 500}
        body: {type: string, minLength: 1, maxLength: 100000}
        kind: {type: string, enum: [article, pdf, spreadsheet, site], default: article}
        state: {type: string, enum: [draft, published], default: published}
        enabled: {type: boolean, default: true}
        folder: {type: [string, "null"], maxLength: 200}
        description: {type: [string, "null"], maxLength: 1000, description: The bot ignores a spreadsheet without one}
        url: {type: [string, "null"], maxLength: 2000}
        crawl: {type: [string, "null"], enum: [running, failed, done, null], description: For a site}
    NewKnowledge:
      type: object
      additionalProperties: false
      required: [title, body]
      properties: *knowledge
    Knowledge:
      type: object
      properties:
        id: {type: string, readOnly: true}
        <<: *knowledge
    TaskChange:
      type: object
      additionalProperties: false
      properties: &task
        name: {type: string, minLength: 1, maxLength: 50}
        trigger: {type: string, minLength: 1, maxLength: 5000, description: "When to start, in plain language"}
        state: {type: string, enum: [draft, published], default: draft}
        memory:
          type: object
          default: {}
          maxProperties: 50
          additionalProperties: {type: string, enum: [string, number, boolean]}
        start: {type: string, description: The ID of the first node}
        nodes: {type: array, minItems: 1, maxItems: 100, items: {$ref: "#/components/schemas/Node"}}
    NewTask:
      type: object
      additionalProperties: false
      required: [name, trigger, start, nodes]
      properties: *task
    Task:
      type: object
      properties:
        id: {type: string, readOnly: true}
        <<: *task
    Node:
      type: object
      description: The API stores a graph without checking that it is sound.
      required: [id, type]
      properties:
        id: {type: string}
        type: {type: string, enum: [message, remember, api, branch, agent, handoff]}
