openapi: 3.1.0
info:
  title: drypool control API
  version: "1"
  license: {name: Apache-2.0, identifier: Apache-2.0}
  description: >-
    Inspects and steers a running drypool. A tenant is a subscription, account or project; where a route takes one
    and it is left out, the route covers all. Patterns take `*` and ignore letter case. Answers may gain members.
servers:
  - url: /_drypool
security:
  - token: []
  - {}

paths:
  /health:
    get:
      operationId: GetHealth
      summary: Whether the server is up
      security: []
      responses:
        "200":
          description: It is.
          content:
            application/json:
              schema:
                type: object
                required: [status, name, version]
                properties: {status: {const: ok}, name: {const: drypool}, version: {type: string}}

  /ca.pem:
    get:
      operationId: GetCa
      summary: The certificate authority that clients must trust
      security: []
      responses:
        "200": {description: One certificate., content: {application/x-pem-file: {schema: {type: string}}}}

  /env:
    get:
      operationId: GetEnvironment
      summary: The client variables that need no file, and the CA
      responses:
        "200":
          description: "`drypool env` adds the variables that name files."
          content:
            application/json:
              schema:
                type: object
                required: [url, clock, ca_pem, variables]
                properties:
                  url: {type: string}
                  clock: {$ref: "#/components/schemas/ClockMode"}
                  ca_pem: {type: string}
                  variables: {type: object, additionalProperties: {type: string}}
                  identity: {type: object, additionalProperties: {type: string}, description: What was adopted from the files of --from.}
        default: {$ref: "#/components/responses/Refusal"}

  /from:
    get:
      operationId: GetFrom
      summary: What the state was started from
      responses:
        "200":
          description: All lists are empty without --from.
          content:
            application/json:
              schema:
                type: object
                required: [files, identity, pools, unknown, refused, made_up]
                properties:
                  files: {type: array, items: {type: object, properties: {name: {type: string}, digest: {type: string}}}}
                  identity: {type: object, additionalProperties: {type: string}}
                  pools: {type: array, items: {$ref: "#/components/schemas/Pool"}, description: The pools as they were at the start.}
                  unknown: {type: array, items: {type: string}, description: Resources of types that drypool does not know.}
                  refused: {type: array, items: {type: object, properties: {address: {type: string}, cause: {type: string}}}}
                  made_up: {type: array, items: {type: string}, description: What the files name but do not describe.}
        default: {$ref: "#/components/responses/Refusal"}

  /from/state:
    get:
      operationId: GetFromState
      summary: The Terraform state that clients start from, with its secrets
      responses:
        "200":
          description: The first state of --from, with drypool's CA in place of the clusters' own.
          content:
            application/json:
              schema: {type: object}
        "204": {description: There is none.}
        default: {$ref: "#/components/responses/Refusal"}

  /missing:
    get:
      operationId: ListMissing
      summary: Look-ups that found nothing
      parameters: [{$ref: "#/components/parameters/tenant"}, {$ref: "#/components/parameters/since"}]
      responses:
        "200":
          description: A scenario that would make what they looked for.
          content:
            application/json:
              schema: {type: object, required: [existing], properties: {existing: {type: array, items: {type: object}}}}
        default: {$ref: "#/components/responses/Refusal"}

  /history:
    get:
      operationId: GetHistory
      summary: All that a report is made from
      parameters: [{$ref: "#/components/parameters/tenant"}]
      responses:
        "200":
          description: Each pool as it first and last was, deleted ones too; each distinct event; and what the state was started from.
          content:
            application/json:
              schema:
                type: object
                required: [pools, events]
                properties:
                  pools: {type: array, items: {type: object}}
                  events: {type: array, items: {type: object}}
                  from: {type: object}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: AddFailedCommand
      summary: Note for the report that a command failed
      parameters: [{$ref: "#/components/parameters/tenant"}]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              required: [command, status]
              properties: {tenant: {type: string}, command: {type: string}, status: {type: integer}}
            example: {command: terraform apply, status: 1}
      responses:
        "200":
          description: It is noted.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Refusal"}

  /reset:
    post:
      operationId: Reset
      summary: Forget all resources, operations and journal entries
      parameters: [{$ref: "#/components/parameters/tenant"}]
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {tenant: {type: string}}}
      responses:
        "200":
          description: The tenant that was reset, or `all`.
          content:
            application/json:
              schema: {type: object, required: [reset], properties: {reset: {type: string}}}
        default: {$ref: "#/components/responses/Refusal"}

  /clock:
    get:
      operationId: GetClock
      summary: The virtual time and its mode
      parameters: [{$ref: "#/components/parameters/tenant"}]
      responses:
        "200": {$ref: "#/components/responses/Clock"}
        default: {$ref: "#/components/responses/Refusal"}
    put:
      operationId: SetClock
      summary: Set the mode
      parameters: [{$ref: "#/components/parameters/tenant"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [mode]
              properties: {mode: {$ref: "#/components/schemas/ClockMode"}, tenant: {type: string}}
            example: {mode: manual}
      responses:
        "200": {$ref: "#/components/responses/Clock"}
        default: {$ref: "#/components/responses/Refusal"}

  /clock/advance:
    post:
      operationId: AdvanceClock
      summary: Move time forward, and finish what is then due
      parameters: [{$ref: "#/components/parameters/tenant"}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              anyOf: [{required: [by]}, {required: [seconds]}]
              properties:
                by: {type: string, description: "A span such as 90s, 15m, 2h or 1d."}
                seconds: {type: number, minimum: 0}
                tenant: {type: string}
            example: {by: 15m}
      responses:
        "200": {$ref: "#/components/responses/Clock"}
        default: {$ref: "#/components/responses/Refusal"}

  /tenants:
    get:
      operationId: ListTenants
      summary: The tenants that have pools or a clock of their own
      parameters: [{$ref: "#/components/parameters/tenant"}]
      responses:
        "200":
          description: The tenants, and the accelerators that their pools have.
          content:
            application/json:
              schema:
                type: object
                required: [tenants, accelerators]
                properties:
                  tenants:
                    type: array
                    items:
                      type: object
                      required: [tenant, mode, now, pools, nodes]
                      properties:
                        tenant: {type: string}
                        mode: {$ref: "#/components/schemas/ClockMode"}
                        now: {type: string, format: date-time}
                        pools: {type: integer}
                        nodes: {type: integer, description: Those that have registered with Kubernetes.}
                  accelerators: {type: array, items: {type: string}, description: "By their ids in the table of models, or else as the cloud names them."}
        default: {$ref: "#/components/responses/Refusal"}

  /journal:
    get:
      operationId: GetJournal
      summary: What clients asked and what came of it, oldest first
      parameters:
        - {$ref: "#/components/parameters/tenant"}
        - {$ref: "#/components/parameters/since"}
        - {$ref: "#/components/parameters/cloud"}
        - {name: type, in: query, schema: {enum: [request, operation, connect]}}
        - {name: operation, in: query, schema: {type: string}, description: A pattern for the operation or the intent.}
        - {name: resource, in: query, schema: {type: string}, description: A pattern.}
        - {name: rule, in: query, schema: {type: string}, description: A pattern for the rule or a warning's.}
        - {name: status, in: query, schema: {type: string}, description: A pattern such as 4*.}
        - {name: text, in: query, schema: {type: string}, description: "Text that the entry's JSON has anywhere, in any letter case."}
        - {name: write, in: query, schema: {type: boolean}}
        - {name: problem, in: query, schema: {type: boolean}, description: "Refusals that are not routine, warnings, failures and faults."}
        - {name: limit, in: query, schema: {type: integer, minimum: 0}, description: Only the newest so many.}
        - {name: format, in: query, schema: {enum: [json, jsonl, case]}}
      responses:
        "200":
          description: The entries; with `format=case`, a file for `drypool conform cases`.
          content:
            application/json:
              schema:
                oneOf:
                  - type: object
                    required: [entries, last_seq, dropped]
                    properties:
                      entries: {type: array, items: {$ref: "#/components/schemas/Entry"}}
                      last_seq: {type: integer, description: Pass it as `since` to get only what is new.}
                      dropped: {type: boolean, description: Whether entries after `since` have left the journal.}
                  - {type: object, required: [cases], properties: {cases: {type: array}}}
            application/x-ndjson: {schema: {type: string}}
        default: {$ref: "#/components/responses/Refusal"}

  /summary:
    get:
      operationId: GetSummary
      summary: Each distinct event once, also those that the journal has dropped
      parameters: [{$ref: "#/components/parameters/tenant"}, {$ref: "#/components/parameters/since"}]
      responses:
        "200":
          description: What `drypool exec` sums up.
          content:
            application/json:
              schema:
                type: object
                required: [pools, refusals, failures, warnings, not_imitated, incomplete, last_seq]
                properties:
                  pools: {type: array, items: {type: object}}
                  refusals: {$ref: "#/components/schemas/Findings"}
                  failures: {$ref: "#/components/schemas/Findings"}
                  warnings: {$ref: "#/components/schemas/Findings"}
                  not_imitated: {type: array, items: {$ref: "#/components/schemas/NotImitated"}}
                  incomplete: {type: boolean, description: Whether there were too many to keep.}
                  last_seq: {type: integer}
        default: {$ref: "#/components/responses/Refusal"}

  /pools:
    get:
      operationId: ListPools
      summary: The pools of all clouds in one shape, oldest first
      parameters:
        - {$ref: "#/components/parameters/tenant"}
        - {$ref: "#/components/parameters/cloud"}
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/cluster"}
        - {$ref: "#/components/parameters/pool"}
        - {$ref: "#/components/parameters/machine"}
        - {$ref: "#/components/parameters/accelerator"}
        - {name: name, in: query, schema: {type: string}, description: The same as `pool`.}
        - {name: state, in: query, schema: {type: string}, description: A pattern.}
        - {$ref: "#/components/parameters/offset"}
        - {name: limit, in: query, schema: {type: integer, minimum: 0}, description: Only so many.}
      responses:
        "200":
          description: The pools, and how many match in all.
          content:
            application/json:
              schema:
                type: object
                required: [pools, total]
                properties:
                  pools: {type: array, items: {$ref: "#/components/schemas/Pool"}}
                  total: {type: integer}
        default: {$ref: "#/components/responses/Refusal"}

  /places:
    get:
      operationId: ListPlaces
      summary: The blocks and sub-blocks that have nodes, by zone and machine type
      parameters:
        - {$ref: "#/components/parameters/tenant"}
        - {$ref: "#/components/parameters/cloud"}
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/cluster"}
        - {$ref: "#/components/parameters/pool"}
        - {$ref: "#/components/parameters/machine"}
        - {$ref: "#/components/parameters/accelerator"}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, default: 10000}, description: Only so many nodes.}
      responses:
        "200":
          description: Each list is in the order of its oldest pool and node. `total` counts the nodes without the limit.
          content:
            application/json:
              schema:
                type: object
                required: [floors, total]
                properties:
                  floors: {type: array, items: {$ref: "#/components/schemas/Floor"}}
                  total: {type: integer}
        default: {$ref: "#/components/responses/Refusal"}

  /pools/nodes:
    get:
      operationId: ListPoolNodes
      summary: One pool's nodes by name, each with its accelerators as they are laid out now
      parameters:
        - {name: tenant, in: query, required: true, schema: {type: string}, example: demo}
        - {name: id, in: query, required: true, schema: {type: string}, example: us-central1-a/research/h100}
        - {name: name, in: query, schema: {type: string}, description: A pattern for a node's name.}
        - {$ref: "#/components/parameters/offset"}
        - {name: limit, in: query, schema: {type: integer, minimum: 0, maximum: 500, default: 500}}
      responses:
        "200":
          description: The nodes, and how many match in all.
          content:
            application/json:
              schema:
                type: object
                required: [nodes, total]
                properties:
                  nodes:
                    type: array
                    items:
                      type: object
                      required: [node]
                      properties:
                        node: {type: object, required: [metadata, spec, status], description: The Kubernetes Node.}
                        accelerators: {type: array, items: {$ref: "#/components/schemas/Accelerator"}}
                        warnings: {$ref: "#/components/schemas/Findings"}
                        dra: {const: true}
                  total: {type: integer}
        default: {$ref: "#/components/responses/Refusal"}

  /pools/resize:
    post:
      operationId: ResizePool
      summary: Resize a pool behind the client's back, at once
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [tenant, id, count]
              properties:
                tenant: {type: string}
                id: {type: string}
                count: {type: integer, minimum: 0, maximum: 100000, description: Over all zones.}
            example: {tenant: demo, id: us-central1-a/research/h100, count: 3}
      responses:
        "200": {description: The pool., content: {application/json: {schema: {$ref: "#/components/schemas/Pool"}}}}
        default: {$ref: "#/components/responses/Refusal"}

  /events:
    get:
      operationId: ListEvents
      summary: For each pool, what can happen, what is under way, what is scheduled and what has happened
      parameters:
        - {$ref: "#/components/parameters/tenant"}
        - {$ref: "#/components/parameters/cloud"}
        - {$ref: "#/components/parameters/id"}
        - {$ref: "#/components/parameters/cluster"}
        - {$ref: "#/components/parameters/pool"}
        - {$ref: "#/components/parameters/machine"}
        - {$ref: "#/components/parameters/accelerator"}
      responses:
        "200":
          description: The pools.
          content: {application/json: {schema: {type: object, properties: {pools: {type: array, items: {$ref: "#/components/schemas/PoolEvents"}}}}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: AddEvent
      summary: Make an event happen to one pool now or, with at, after or every, to each that it covers later
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [event], description: An entry of a scenario's events.}
            example: {event: preempt, pool: spot, after: 10m}
      responses:
        "200": {description: It has begun., content: {application/json: {schema: {$ref: "#/components/schemas/PoolEvents"}}}}
        "201": {description: "The entry, which is now in force.", content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: DeleteEvents
      summary: Lift the scheduled events. What has begun goes on
      parameters:
        - {name: tenant, in: query, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Refusal"}

  /pools/delete:
    post:
      operationId: DeletePool
      summary: Delete a pool behind the client's back, at once
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [tenant, id], properties: {tenant: {type: string}, id: {type: string}}}
            example: {tenant: demo, id: us-central1-a/research/h100}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Refusal"}

  /nodes:
    get:
      operationId: ListNodes
      summary: The nodes that the pools would have
      parameters:
        - {$ref: "#/components/parameters/tenant"}
        - {name: cluster, in: query, schema: {type: string}, description: Its name or id.}
        - {name: pool, in: query, schema: {type: string}, description: Its name.}
        - {name: labelSelector, in: query, schema: {type: string}, description: As in Kubernetes.}
        - {name: limit, in: query, schema: {type: integer, minimum: 0}}
      responses:
        "200":
          description: A Kubernetes NodeList.
          content:
            application/json:
              schema:
                type: object
                required: [kind, apiVersion, items]
                properties:
                  kind: {const: NodeList}
                  apiVersion: {const: v1}
                  metadata: {type: object, properties: {remainingItemCount: {type: integer}}}
                  items: {type: array, items: {type: object, required: [metadata, spec, status]}}
        default: {$ref: "#/components/responses/Refusal"}

  /devices:
    get:
      operationId: ListDevices
      summary: A cluster's devices as Dynamic Resource Allocation publishes them
      parameters:
        - {$ref: "#/components/parameters/tenant"}
        - {name: cluster, in: query, required: true, schema: {type: string}, description: Its name or id., example: research}
      responses:
        "200":
          description: Its DeviceClasses and ResourceSlices, as Kubernetes objects.
          content:
            application/json:
              schema:
                type: object
                required: [classes, slices]
                properties:
                  classes: {type: array, items: {type: object, required: [metadata]}}
                  slices: {type: array, items: {type: object, required: [metadata, spec]}}
        default: {$ref: "#/components/responses/Refusal"}

  /cost:
    get:
      operationId: GetCost
      summary: What the pools would have cost
      parameters:
        - {$ref: "#/components/parameters/tenant"}
        - {$ref: "#/components/parameters/offset"}
        - {name: limit, in: query, schema: {type: integer, minimum: 0}, description: Only so many lines. The totals are of all.}
      responses:
        "200": {description: An estimate., content: {application/json: {schema: {$ref: "#/components/schemas/Cost"}}}}
        default: {$ref: "#/components/responses/Refusal"}

  /faults:
    get:
      operationId: ListFaults
      summary: The injected faults, with how often each matched and fired
      parameters: [{$ref: "#/components/parameters/tenant"}]
      responses:
        "200":
          description: The faults.
          content:
            application/json:
              schema:
                type: object
                required: [faults]
                properties: {faults: {type: array, items: {$ref: "#/components/schemas/ArmedFault"}}}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: AddFault
      summary: Inject a fault
      parameters: [{$ref: "#/components/parameters/tenant"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "scenarios/schema#/$defs/faults"}
            example: {operation: pool.create, effect: throttle, times: 2}
      responses:
        "201": {description: The fault., content: {application/json: {schema: {$ref: "#/components/schemas/ArmedFault"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: DeleteFaults
      summary: Remove the faults
      parameters: [{$ref: "#/components/parameters/tenant"}]
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Refusal"}

  /faults/{id}:
    delete:
      operationId: DeleteFault
      summary: Remove one fault
      parameters: [{name: id, in: path, required: true, schema: {type: integer}, example: 1}]
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Refusal"}

  /quotas:
    get:
      operationId: ListQuotas
      summary: The limits that are set, and what the pools use
      parameters: [{$ref: "#/components/parameters/tenant"}]
      responses:
        "200":
          description: Limits and use.
          content:
            application/json:
              schema:
                type: object
                required: [quotas, usage]
                properties:
                  quotas: {type: array, items: {type: object}}
                  usage:
                    type: array
                    items:
                      type: object
                      required: [cloud, tenant, region, name, used]
                      properties:
                        cloud: {$ref: "#/components/schemas/Cloud"}
                        tenant: {type: string}
                        region: {type: string}
                        name: {type: string}
                        title: {type: string, description: Its name in the cloud's console.}
                        used: {type: number}
                        limit: {type: number, description: Absent while the quota is ample.}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: AddQuota
      summary: Set one limit
      parameters: [{$ref: "#/components/parameters/tenant"}]
      requestBody: {$ref: "#/components/requestBodies/Quota"}
      responses:
        "200": {$ref: "#/components/responses/Quota"}
        default: {$ref: "#/components/responses/Refusal"}
    put:
      operationId: SetQuota
      summary: The same as POST
      parameters: [{$ref: "#/components/parameters/tenant"}]
      requestBody: {$ref: "#/components/requestBodies/Quota"}
      responses:
        "200": {$ref: "#/components/responses/Quota"}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: DeleteQuotas
      summary: Lift the limits
      parameters: [{$ref: "#/components/parameters/tenant"}]
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Refusal"}

  /scenarios:
    get:
      operationId: ListScenarios
      summary: The built-in scenarios, and the conditions in force
      responses:
        "200":
          description: The scenarios.
          content:
            application/json:
              schema:
                type: object
                required: [built_in, own, active, in_force, lifted]
                properties:
                  built_in:
                    type: array
                    items:
                      type: object
                      required: [name, about]
                      properties: {name: {type: string}, about: {type: string}, source: {type: string}}
                  own:
                    type: array
                    description: Those of --scenario, with the built-in ones that each uses.
                    items: {type: object, required: [name, use], properties: {name: {type: string}, use: {type: array, items: {type: string}}}}
                  lifted: {type: integer, description: How many entries `scenarios/restore` would put back.}
                  active:
                    type: array
                    items: {type: object, required: [name], properties: {name: {type: string}, tenant: {type: string}}}
                  in_force: {type: object, description: "All that is in force, as one scenario."}
        default: {$ref: "#/components/responses/Refusal"}
    post:
      operationId: AddScenario
      summary: Add a scenario to what is in force. A built-in one takes the place of itself
      parameters: [{$ref: "#/components/parameters/tenant"}]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: scenarios/schema}
            example: {use: gpu-stockout}
      responses:
        "201":
          description: The ids of its faults.
          content:
            application/json:
              schema:
                type: object
                required: [faults]
                properties:
                  faults: {type: array, items: {type: integer}}
                  warnings: {type: array, items: {type: string}, description: "Entries that look like mistakes, if any."}
        default: {$ref: "#/components/responses/Refusal"}
    delete:
      operationId: LiftScenarios
      summary: Lift all scenarios, or one
      parameters:
        - {$ref: "#/components/parameters/tenant"}
        - {name: name, in: query, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Done"}
        default: {$ref: "#/components/responses/Refusal"}

  /scenarios/restore:
    post:
      operationId: RestoreScenarios
      summary: Undo the last lift that named no tenant or, with a name, apply one of --scenario again
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {name: {type: string}}}
      responses:
        "200":
          description: The ids of the faults that are back.
          content:
            application/json:
              schema: {type: object, required: [faults], properties: {faults: {type: array, items: {type: integer}}}}
        default: {$ref: "#/components/responses/Refusal"}

  /scenarios/schema:
    get:
      operationId: GetScenarioSchema
      summary: The JSON Schema of scenario files
      responses:
        "200": {description: The schema., content: {application/json: {schema: {type: object, required: [$defs]}}}}
        default: {$ref: "#/components/responses/Refusal"}

  /snapshot:
    get:
      operationId: GetSnapshot
      summary: The state as one file
      parameters:
        - {name: with_secrets, in: query, description: Keep what a snapshot otherwise withholds., schema: {type: boolean}}
      responses:
        "200": {description: The snapshot., content: {application/json: {schema: {$ref: "#/components/schemas/Snapshot"}}}}
        default: {$ref: "#/components/responses/Refusal"}
    put:
      operationId: RestoreSnapshot
      summary: Replace the whole state. A snapshot that is refused changes nothing
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Snapshot"}}}
      responses:
        "200":
          description: What was restored.
          content:
            application/json:
              schema:
                type: object
                required: [documents, operations, options]
                properties:
                  documents: {type: integer}
                  operations: {type: integer}
                  options: {type: object, description: Those of the snapshot's options that this server does not share.}
                  withheld: {type: array, items: {type: string}, description: What the snapshot left out as secret.}
        default: {$ref: "#/components/responses/Refusal"}

  /rules:
    get:
      operationId: ListRules
      summary: Every refusal, warning and late failure, with its evidence
      responses:
        "200":
          description: The rules.
          content:
            application/json:
              schema:
                type: object
                required: [rules]
                properties: {rules: {type: array, items: {$ref: "#/components/schemas/Rule"}}}
        default: {$ref: "#/components/responses/Refusal"}

  /rules/{id}:
    get:
      operationId: GetRule
      summary: One rule
      parameters: [{name: id, in: path, required: true, schema: {type: string}, example: request.too-large}]
      responses:
        "200": {description: The rule., content: {application/json: {schema: {$ref: "#/components/schemas/Rule"}}}}
        default: {$ref: "#/components/responses/Refusal"}

  /:
    get:
      operationId: GetDashboard
      summary: The dashboard
      security: []
      responses:
        "200": {description: The page., content: {text/html: {schema: {type: string}}}}

  /assets/{file}:
    get:
      operationId: GetAsset
      summary: A file of the dashboard
      security: []
      parameters: [{name: file, in: path, required: true, schema: {type: string}, example: main.js}]
      responses:
        "200": {description: The file., content: {"*/*": {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Refusal"}

  /openapi.json:
    get:
      operationId: GetOpenApi
      summary: This description
      security: []
      responses:
        "200": {description: This description., content: {application/json: {schema: {type: object}}}}

components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: Needed if the server has a token, as it always has beyond loopback. `X-Drypool-Token` also carries it.

  parameters:
    tenant: {name: tenant, in: query, schema: {type: string}}
    cloud: {name: cloud, in: query, schema: {$ref: "#/components/schemas/Cloud"}}
    id: {name: id, in: query, schema: {type: string}, description: A pool's exact id.}
    cluster: {name: cluster, in: query, schema: {type: string}, description: A pattern for its name.}
    pool: {name: pool, in: query, schema: {type: string}, description: A pattern for its name.}
    machine: {name: machine, in: query, schema: {type: string}, description: A pattern.}
    accelerator: {name: accelerator, in: query, schema: {type: string}, description: "A pattern for a name that `tenants` lists, or `none`."}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0}, description: Leave out the first so many.}
    since: {name: since, in: query, schema: {type: integer, minimum: 0}, description: Only what came after this seq.}

  requestBodies:
    Quota:
      required: true
      content:
        application/json:
          schema: {$ref: "scenarios/schema#/$defs/quotas"}
          example: {cloud: gke, name: NVIDIA_A100_GPUS, limit: 8}

  responses:
    Done: {description: Done., content: {application/json: {schema: {type: object}}}}
    Quota: {description: The limit., content: {application/json: {schema: {type: object, required: [limit]}}}}
    Clock:
      description: The clock.
      content:
        application/json:
          schema:
            type: object
            required: [mode, now]
            properties:
              tenant: {type: string}
              mode: {$ref: "#/components/schemas/ClockMode"}
              now: {type: string, format: date-time}
    Refusal:
      description: 400 for a bad request, 401 without the token, 403 from another origin or host name, or 404.
      headers:
        X-Drypool-Rule: {schema: {type: string}}
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error:
                type: object
                required: [code, message]
                properties: {code: {type: string}, message: {type: string}}

  schemas:
    Cloud: {enum: [aks, eks, gke]}
    ClockMode: {type: string, pattern: "^(instant|manual|real|[0-9.]+x)$"}
    Findings:
      type: array
      items:
        type: object
        required: [rule, message]
        properties:
          rule: {type: string}
          message: {type: string}
          standing: {type: boolean, description: "A pool's warning that holds now, whatever `since` is."}
    NotImitated: {type: object, properties: {route: {type: string}, host: {type: string}}}

    ArmedFault:
      type: object
      description: The fault as it was given, and its counts.
      required: [id, effect]
      properties: {id: {type: integer}, effect: {type: string}, matched: {type: integer}, fired: {type: integer}}

    Entry:
      type: object
      description: docs/control-api.md explains the members.
      required: [seq, type, time]
      properties:
        seq: {type: integer}
        type: {enum: [request, operation, connect]}
        time: {type: string, format: date-time}
        virtual_time: {type: string, format: date-time}
        cloud: {$ref: "#/components/schemas/Cloud"}
        tenant: {type: string}
        rule: {type: string}
        code: {type: string}
        message: {type: string}
        warnings: {$ref: "#/components/schemas/Findings"}
        service: {type: string}
        operation: {type: string}
        intent: {type: string}
        resource: {type: string}
        region: {type: string}
        method: {type: string}
        host: {type: string}
        path: {type: string}
        headers: {type: object, additionalProperties: {type: string}}
        write: {type: boolean}
        status: {type: integer}
        actor: {type: string}
        inner: {type: boolean}
        empty: {type: boolean}
        body: {type: [object, array, string]}
        form: {type: [object, string]}
        reply: {type: [object, array, string]}
        started: {type: string}
        pending: {type: string}
        routine: {const: true}
        dropped: {const: true}
        fault: {type: string}
        fault_ids: {type: array, items: {type: integer}}
        not_imitated: {$ref: "#/components/schemas/NotImitated"}
        id: {type: string}
        kind: {type: string}
        target: {type: string}
        outcome: {enum: [succeeded, failed, canceled]}

    Accelerator:
      type: object
      required: [kind, count]
      properties:
        kind: {enum: [gpu, tpu, neuron, other]}
        vendor: {type: string}
        model: {type: string, description: As the cloud names it.}
        device: {type: [string, object], description: "Its id in the table of models, or the row that a scenario gave."}
        mig: {type: string, description: The model whose MIG profiles it has.}
        count: {type: integer, description: "On each node, before MIG and sharing."}
        mig_layout: {type: object, description: The instances on each GPU by profile., additionalProperties: {type: integer}}
        mig_placement:
          type: object
          description: The memory slices of a whole GPU, and those that each instance takes.
          properties:
            slices: {type: integer}
            instances:
              type: array
              items: {type: object, properties: {profile: {type: string}, start: {type: integer}, size: {type: integer}}}
        sharing: {enum: [time, mps]}
        sharing_clients: {type: integer}
    PoolEvents:
      type: object
      properties:
        cloud: {type: string}
        tenant: {type: string}
        id: {type: string}
        cluster: {type: string}
        name: {type: string}
        choices: {type: array, items: {type: object}, description: "Each event of the cloud: event, of (node or pool), kinds, possible, obstacle."}
        nodes: {type: array, items: {type: object}, description: "Up to 200 to which something happens: name, and courses with event, phase, since, until."}
        affected: {type: integer, description: How many such nodes there are.}
        scheduled: {type: array, items: {type: object}, description: "entry, fired, next."}
        history: {type: array, items: {type: object}, description: "The latest 40 steps: seq, time, event, phase, count, nodes, skipped."}
    Floor:
      type: object
      description: The hosts of one machine type in one zone. An `id` is the value of GKE's label; EKS's has its first 17 digits.
      required: [cloud, tenant, zone, nodes_per_subblock, subblocks_per_block, blocks]
      properties:
        cloud: {$ref: "#/components/schemas/Cloud"}
        tenant: {type: string}
        region: {type: string}
        zone: {type: string}
        machine: {type: string}
        nodes_per_subblock: {type: integer}
        subblocks_per_block: {type: integer}
        blocks:
          type: array
          items:
            type: object
            required: [index, id, subblocks]
            properties:
              index: {type: integer}
              id: {type: string}
              subblocks: {type: array, items: {$ref: "#/components/schemas/Subblock"}}
    Subblock:
      type: object
      required: [index, id, offered, nodes]
      properties:
        index: {type: integer, description: In its block.}
        id: {type: string}
        clique: {type: string, description: Only for an NVLink rack.}
        offered: {type: integer, description: The hosts from this index on belong to other customers.}
        nodes:
          type: array
          items:
            type: object
            required: [index, host, name]
            properties:
              index: {type: integer, description: In its sub-block.}
              host: {type: string}
              name: {type: string}
              cluster: {type: string}
              pool: {type: string}
    Pool:
      type: object
      required: [cloud, tenant, id, name, cluster_id, cluster, region, zones, count, nodes, state]
      properties:
        cloud: {$ref: "#/components/schemas/Cloud"}
        tenant: {type: string}
        id: {type: string, description: Unique within the tenant.}
        name: {type: string}
        cluster_id: {type: string}
        cluster: {type: string}
        region: {type: string}
        zones: {type: array, items: {type: string}}
        machine: {type: string}
        arch: {type: string}
        vcpus: {type: integer, description: 0 if unknown.}
        memory_mib: {type: integer, description: 0 if unknown.}
        usd_per_hour: {type: number, description: "Of one node, on demand. Absent if unknown."}
        count: {type: integer, description: "The nodes wanted, over all zones."}
        nodes: {type: integer, description: The instances that it has.}
        registered: {type: integer, description: "In a list, the instances that have a Kubernetes Node."}
        node_hours: {type: number, description: "In a list, what it has used so far."}
        counts: {type: array, items: {type: integer}, description: "The latest values of `count`, oldest first."}
        autoscaling: {type: boolean}
        min_count: {type: integer}
        max_count: {type: integer}
        accelerators:
          type: array
          description: A node's accelerators, with those that are set up alike as one item.
          items: {$ref: "#/components/schemas/Accelerator"}
        accelerator: {$ref: "#/components/schemas/Accelerator", description: "The first of them, without its settings."}
        node_accelerators:
          type: array
          description: In a list, and only where NVIDIA's MIG manager makes them differ from `accelerators`.
          items: {$ref: "#/components/schemas/Accelerator"}
        offers:
          type: object
          description: In a list, the extended resources that a new node comes to offer under the cluster's software.
          additionalProperties: {type: string}
        warnings:
          type: array
          description: In a list, why that is nothing, or not what was evidently meant.
          items:
            type: object
            required: [rule, message]
            properties:
              rule: {type: string}
              message: {type: string}
              nodes: {type: array, items: {type: string}, description: "The first few, if it holds only for nodes that were labelled."}
        dra: {const: true, description: "In a list, if its GPUs are published by Dynamic Resource Allocation."}
        notes: {type: array, items: {type: string}, description: "In a list, what another tool may yet put right, such as a missing plugin."}
        driver: {enum: [default, latest, none]}
        mig_profile: {type: string, description: Only if every MIG instance has the same.}
        mig_instances: {type: integer, description: On each GPU.}
        mig_slices:
          type: object
          description: The compute slices of a whole GPU and of one instance.
          properties: {gpu: {type: integer}, instance: {type: integer}}
        sharing: {enum: [time, mps]}
        sharing_clients: {type: integer}
        topology: {type: string}
        placement: {type: string}
        policy: {type: string, description: The placement group or policy.}
        os: {enum: [linux, windows]}
        image: {type: string}
        version: {type: string}
        disk_gb: {type: integer}
        max_pods: {type: integer}
        capacity_type: {enum: [on-demand, spot, flex-start, reserved]}
        reservation: {type: string}
        labels: {type: object, additionalProperties: {type: string}}
        taints:
          type: array
          items: {type: object, properties: {key: {type: string}, value: {type: string}, effect: {type: string}}}
        state: {enum: [creating, running, updating, deleting, stopped, degraded, failed]}
        problem: {type: string, description: Why it is degraded or failed.}
        quota: {type: object, description: What one node uses of each quota.}
        addresses: {type: object, description: "On GKE: the size of each address range that it draws on, and what one node takes."}
        details: {type: object, description: The cloud's own; it may change between releases.}
        created: {type: integer, description: "Virtual time, in milliseconds since 1970."}

    Cost:
      type: object
      required: [estimate, note, usd, usd_per_hour, missing_prices, pools]
      properties:
        estimate: {const: true}
        note: {type: string}
        usd: {type: number, description: "So far, without the machines in `missing_prices`."}
        usd_per_hour: {type: number, description: "Of what still runs, without the machines in `missing_prices`."}
        missing_prices: {type: array, items: {type: string}}
        pools:
          type: array
          items:
            type: object
            required: [cloud, tenant, cluster, name, nodes, node_hours, usd, usd_per_hour, deleted]
            properties:
              cloud: {$ref: "#/components/schemas/Cloud"}
              tenant: {type: string}
              id: {type: string, description: Absent once deleted.}
              cluster: {type: string}
              name: {type: string}
              machine: {type: string}
              capacity_type: {type: string}
              nodes: {type: integer}
              node_hours: {type: number}
              usd: {type: [number, "null"], description: Null without a price.}
              usd_per_hour: {type: [number, "null"], description: Of all its nodes. Null without a price.}
              deleted: {type: boolean}

    Rule:
      type: object
      required: [id, kind, condition, evidence]
      properties:
        id: {type: string}
        kind: {enum: [refusal, structural, warning, failure]}
        condition: {type: string}
        status: {type: integer}
        code: {type: string}
        message: {type: string}
        wording: {enum: [cloud, drypool]}
        since: {type: string, format: date}
        evidence:
          type: object
          required: [kind, source]
          properties:
            kind: {enum: [recording, report, client-test, spec, docs, inferred]}
            source: {type: string}

    Snapshot:
      type: object
      required: [format, version, checksum, state]
      properties:
        format: {const: drypool-snapshot}
        version: {type: integer, description: Of the format.}
        drypool: {type: string, description: The release that wrote it.}
        options: {type: object, description: "The server's --clock, --as-of and --allow, for information."}
        checksum: {type: string}
        state: {type: object, description: Private to drypool.}
