/*
 * Runs a deployment. Each turn plans the template anew, sends what is ready, and waits for the operations that this
 * started. What has been sent is a stored record: {id, type, name, apiVersion, verb, state, status, error, awaits,
 * started, ended}.
 */
#include "azure/templates/run.h"

#include "azure/resource_path.h"
#include "azure/templates/deployment.h"
#include "serve/clock.h"
#include "wire/fixture.h"

struct run {
    struct template *template;
    struct operation *operation;
    cJSON *deployment;
    cJSON *records;
    struct map by_key; /* Of the records. */
    cJSON *errors;     /* Of the resources, once the deployment has failed for them. */
};

bool deployment_is_running(const cJSON *deployment)
{
    return text_among(json_string(deployment, DEPLOYMENT_STATE), "Accepted|Running");
}

static cJSON *error_of(const struct problem *problem)
{
    return json_build("{code: %s, message: %s}", problem->code, problem->message);
}

static void end_record(struct run *run, cJSON *record, const cJSON *error)
{
    json_set_string(record, "state", error != NULL ? "Failed" : "Succeeded");
    json_set_int(record, "ended", clock_now(run->template->call));
    hidden_remove(&run->template->effort->secrets, json_set(record, "error", error));
}

/* Ends the record, or else waits on. */
static void follow(struct run *run, cJSON *record)
{
    struct call *call = run->template->call;
    const char *id = json_string(record, "id");
    struct operation *awaited = json_has(record, "awaits") ? operation_find(call, json_string(record, "awaits")) : NULL;
    const cJSON *cause = json_get(document_get(call, DEPLOYMENT_KIND, arm_key(id)), "properties.error");

    if (awaited != NULL && awaited->state == OPERATION_RUNNING) {
        operation_await(call, run->operation, awaited);
    } else if (cause == NULL && (awaited == NULL || awaited->state == OPERATION_SUCCEEDED)) {
        end_record(run, record, NULL);
    } else {
        cJSON *error = json_copy(fixture("azure/templates/errors/late"));

        cause = cause != NULL              ? cause
                : awaited->failure != NULL ? error_of(awaited->failure)
                                           : fixture("azure/templates/errors/canceled");
        json_assign(error, json_build("{target: %s, details: [%p]}", id, json_copy(cause)));
        json_set_int(record, "status", 409);
        end_record(run, record, error);
    }
}

/* Without `sent`, the call's own problem says why nothing could be. */
static cJSON *add_record(struct run *run, const struct step *step, const char *verb, const struct call *sent)
{
    struct call *call = run->template->call;
    const struct problem *problem = sent != NULL ? sent->problem : call->problem;
    cJSON *record = json_append(
        run->records,
        json_build(
            "{id: %s, type: %s, name: %s, apiVersion: %s, verb: %s, state: 'Running', status: %d, awaits: %s, started: %lld}",
            step->id, step->type, step->name, step->api_version, verb,
            problem != NULL ? problem->status : sent->response.status,
            sent != NULL ? json_string(sent->notes, "started") : NULL, clock_now(call)));

    call->problem = NULL;
    map_put(&run->by_key, arm_key(step->id), record);
    if (problem != NULL)
        end_record(run, record, error_of(problem));
    else if (sent->response.drop)
        end_record(run, record, json_copy(fixture("azure/templates/errors/dropped")));
    else
        follow(run, record);
    return record;
}

/* A nested deployment guards what it stores, which is less than its whole body. */
static enum result guard_step(struct template *template, const struct step *step, const cJSON *body)
{
    TRY(template_guard(template, json_build("{name: %s}", step->name)));
    return text_equal_nocase(step->type, DEPLOYMENT_TYPE) ? OK : template_guard(template, body);
}

static const cJSON *deploy(struct run *run, const struct step *step)
{
    struct template *template = run->template;
    const cJSON *body = step_body(template, step);
    bool ready = body != NULL && template_spend(template, 0) == OK && guard_step(template, step, body) == OK;

    map_put(&template->values, arm_key(step->id), NULL);
    return add_record(run, step, "Create",
                      ready ? template_send(template, "PUT", step->id, step->api_version, body) : NULL);
}

/* Returns whether all are done. After a failure, only what does not depend on it goes on. */
static bool deploy_steps(struct run *run)
{
    bool all_done = true;

    for (size_t i = 0; i < run->template->steps.count; i++) {
        struct step *step = run->template->steps.items[i];

        step->done = true;
        for (size_t k = 0; k < step->needs.count; k++)
            step->done &= step->needs.items[k]->done;
        if (step->done && step->deploys) {
            const cJSON *record = map_get(&run->by_key, arm_key(step->id));

            step->done = json_is(record != NULL ? record : deploy(run, step), "state", "Succeeded");
        }
        all_done &= step->done;
    }
    return all_done;
}

/* The latest first, which is an order in which Terraform can delete them. */
static void describe_results(struct run *run)
{
    cJSON *resources = json_set(run->deployment, "properties.outputResources", json_new_array());
    cJSON *providers = json_set(run->deployment, "properties.providers", json_new_array());

    JSON_EACH (record, run->records) {
        const char *id = json_string(record, "id");
        const cJSON *nested = json_get(document_get(run->template->call, DEPLOYMENT_KIND, arm_key(id)), "properties");
        const char *space = text_head(json_string(record, "type"), '/');
        const char *type = json_string(record, "type") + text_length(space) + 1;
        cJSON *provider = json_find(providers, "namespace", space);
        int position = 0;

        if (!json_is(record, "verb", "Create"))
            continue;
        JSON_EACH (resource, nested != NULL ? json_get(nested, "outputResources") : json_build("[{id: %s}]", id))
            cJSON_InsertItemInArray(resources, position++, json_copy(resource));
        if (provider == NULL)
            provider = json_append(providers, json_build("{namespace: %s, resourceTypes: []}", space));
        if (json_find(json_get(provider, "resourceTypes"), "resourceType", type) == NULL)
            json_append(json_get(provider, "resourceTypes"),
                        json_build("{resourceType: %s, apiVersions: [%s]}", type, json_string(record, "apiVersion")));
    }
}

/* Complete mode. What is still in use is tried again once the others are gone. */
static void delete_unnamed(struct run *run)
{
    struct strings ids = unnamed_resources(run->template, json_get(run->deployment, "properties.outputResources"));

    for (int pass = 0; pass < 2 && !run->operation->waiting; pass++) {
        STRINGS_EACH (id, ids) {
            struct resource_path path;

            if (map_get(&run->by_key, arm_key(id)) != NULL || !resource_path_of_id(id, &path))
                continue;

            const struct call *sent = template_send(run->template, "DELETE", id, NULL, NULL);
            if (sent->problem == NULL || (pass > 0 && !run->operation->waiting))
                add_record(run, &(struct step){.id = id, .type = path.type, .name = path.name}, "Delete", sent);
        }
    }
}

static enum result give_outputs(struct run *run, cJSON *secrets)
{
    const cJSON *outputs = template_outputs(run->template);

    if (outputs == NULL) {
        run->template->call->problem->code = "DeploymentOutputEvaluationFailed";
        return FAILED;
    }
    json_set(secrets, "outputs", outputs);
    if (json_first(outputs) == NULL)
        return OK;
    return template_guard(run->template,
                          json_set(run->deployment, "properties.outputs", without_secure_values(outputs)));
}

static enum result take_turn(struct run *run, cJSON *secrets)
{
    struct template *template = run->template;
    cJSON *errors = json_new_array();

    if (template->given == NULL)
        return template_fail(template, "its secure parameters were left out of the snapshot; deploy it again"), FAILED;
    TRY(template_add_secrets(template, json_get(secrets, "secrets")));
    hidden_add(&template->effort->secrets, json_get(secrets, "wholes"), true);
    template->effort->holds_secrets |= json_first(secrets) != NULL;
    JSON_EACH (record, run->records) {
        map_put(&run->by_key, arm_key(json_string(record, "id")), record);
        if (json_is(record, "state", "Running"))
            follow(run, record);
    }
    TRY(template_plan(template));
    template->values = (struct map){0};
    template->running = true;
    if (deploy_steps(run)) {
        describe_results(run);
        if (json_is(run->deployment, "properties.mode", "Complete"))
            delete_unnamed(run);
    }
    if (run->operation->waiting)
        return OK;
    JSON_EACH (record, run->records)
        json_append(errors, json_get(record, "error"));
    if (json_first(errors) == NULL)
        return give_outputs(run, secrets);
    run->errors = errors;
    return reject(template->call, "arm.deployment.failed");
}

static void save(struct call *call, cJSON *deployment, const char *state, long long started)
{
    json_set_string(deployment, DEPLOYMENT_STATE, state);
    json_set_string(deployment, "properties.timestamp", moment_format(clock_now(call), 7));
    json_set_string(deployment, "properties.duration", text_printf("PT%lldS", (clock_now(call) - started) / SECOND));
    document_put(call, DEPLOYMENT_KIND, arm_key(json_string(deployment, "id")), deployment);
}

static void save_secrets(const struct template *template, cJSON *secrets)
{
    json_set(secrets, "secrets", json_new_strings(template->effort->secrets.parts));
    json_set(secrets, "wholes", json_new_strings(template->effort->secrets.wholes));
    document_put(template->call, DEPLOYMENT_SECRETS_KIND, arm_key(template->id), secrets);
}

static void advance(struct call *call, struct operation *operation)
{
    cJSON *deployment = document_get(call, DEPLOYMENT_KIND, operation->target);
    cJSON *work = document_get(call, DEPLOYMENT_WORK_KIND, operation->target);
    cJSON *secrets = document_get(call, DEPLOYMENT_SECRETS_KIND, operation->target);

    /* Its group may be gone. */
    if (work == NULL || !json_is(deployment, "properties.correlationId", operation->id))
        return;
    secrets = secrets != NULL ? secrets : json_new_object();

    const cJSON *given = json_get(json_has(work, "parameters") ? work : secrets, "parameters");
    struct run run = {template_new(call, json_string(deployment, "id"), json_string(deployment, "location"),
                                   json_get(work, "template"), given),
                      operation, deployment, json_array_at(work, "records")};
    if (operation->failure == NULL && take_turn(&run, secrets) != OK)
        operation->failure = call->problem;
    call->problem = NULL;
    if (operation->failure != NULL) {
        operation->waiting = false;
        json_assign(json_set(deployment, "properties.error", error_of(operation->failure)),
                    json_build("{target: %s, details: %p}", json_string(deployment, "id"), run.errors));
    }
    save(call, deployment,
         operation->failure != NULL ? "Failed"
         : operation->waiting       ? "Running"
                                    : "Succeeded",
         operation->started);
    document_put(call, DEPLOYMENT_WORK_KIND, operation->target, work);
    if (run.template->effort->holds_secrets)
        save_secrets(run.template, secrets);
}

/* Operations that end together share a call, but must not share an effort. */
static void advance_when_due(struct call *call, struct operation *operation)
{
    call->context = NULL;
    advance(call, operation);
    call->context = NULL;
}

/*
 * A template's text holds secrets as its defaults, or else only if an outer template has evaluated it. The rest is not
 * searched, since a password such as "password" would be found in every description.
 */
static enum result guard_source(struct template *template, const cJSON *body)
{
    const char *scope = member_text(member(member(body, "properties"), "expressionEvaluationOptions"), "scope");

    if (template->call->outer != NULL && !text_equal_nocase(scope, "inner"))
        return template_guard(template, template->source);
    JSON_EACH (definition, member(template->source, "parameters")) {
        const char *type = member_text(definition, "type");

        TRY(template_guard(template,
                           json_build("{type: %s, defaultValue: %p}", type, member(definition, "defaultValue"))));
    }
    return OK;
}

cJSON *deployment_start(const struct preview *preview, const cJSON *body)
{
    struct template *template = preview->template;
    struct call *call = template->call;
    const char *key = arm_key(template->id);
    struct operation operation = {random_uuid(call_random(call)), DEPLOYMENT_OPERATION, key, key,
                                  .started = clock_now(call)};
    cJSON *deployment = json_build(
        "{id: %s, name: %s, type: %s, location: %s, tags: %p, properties: {correlationId: %s, mode: %s, templateHash: %s, "
        "parameters: %p, debugSetting: %p, providers: []}}",
        template->id, text_tail(template->id, '/'), DEPLOYMENT_TYPE,
        template->group == NULL ? template->location : NULL, json_get(body, "tags"), operation.id,
        preview->complete ? "Complete" : "Incremental",
        text_int((long long)(random_hash(json_print(template->source)) >> 1)),
        json_first(preview->parameters) != NULL ? without_secure_values(preview->parameters) : NULL,
        json_get(body, "properties.debugSetting"));
    cJSON *work = json_build("{template: %p}", json_copy(template->source));

    if (template_guard(template, deployment) != OK || guard_source(template, body) != OK)
        return NULL;
    document_delete(call, DEPLOYMENT_SECRETS_KIND, key);
    if (template->effort->holds_secrets)
        save_secrets(template, json_build("{parameters: %p}", preview->parameters));
    else
        json_set(work, "parameters", preview->parameters);
    document_put(call, DEPLOYMENT_WORK_KIND, key, work);
    save(call, deployment, "Accepted", operation.started);

    /* A nested one takes its first turn at once, so that a chain of modules which need no time costs a single turn. */
    if (call->outer != NULL && call->outer->context != NULL)
        advance(call, &operation);
    if (call->outer == NULL || call->outer->context == NULL || operation.waiting)
        operation_start(call, operation);
    return deployment;
}

void deployment_cancel(struct call *call, cJSON *deployment)
{
    struct operation *operation = operation_find(call, json_string(deployment, "properties.correlationId"));

    if (operation == NULL || operation->state != OPERATION_RUNNING)
        return;
    operation_cancel(call, operation, NULL);
    save(call, deployment, "Canceled", operation->started);
    JSON_EACH (record, json_get(document_get(call, DEPLOYMENT_WORK_KIND, operation->target), "records")) {
        cJSON *nested = document_get(call, DEPLOYMENT_KIND, arm_key(json_string(record, "id")));

        if (deployment_is_running(nested))
            deployment_cancel(call, nested);
    }
}

const cJSON *deployment_outputs(struct call *call, const char *id)
{
    const cJSON *whole = json_get(document_get(call, DEPLOYMENT_SECRETS_KIND, arm_key(id)), "outputs");

    return whole != NULL ? whole : json_get(document_get(call, DEPLOYMENT_KIND, arm_key(id)), "properties.outputs");
}

const struct operation_kind deployment_operations[] = {{DEPLOYMENT_OPERATION, advance_when_due}, {0}};
