/*
 * A stack at work. Each status that is in progress either builds towards the goal or sweeps away what is retired. It
 * goes as far as it can, then sleeps in an operation of its own until the first of the operations that it waits for is
 * due.
 */
#include <limits.h>

#include "aws/templates/cloudformation.h"
#include "aws/templates/stack.h"
#include "aws/templates/types.h"
#include "serve/clock.h"
#include "serve/confided.h"
#include "serve/operations.h"
#include "serve/rules.h"

#define STEP_KIND "cloudformation.stack.step"
#define PAUSE SECOND

enum {
    RANDOM_NAME_SIZE = 12,
};

struct work {
    struct call *call;
    cJSON *stack;
    cJSON *resources;
    const char *failure; /* The last that ended a status. */
};

static const char *name_of(const cJSON *resource)
{
    return json_string(resource, "LogicalResourceId");
}

static bool is_busy(const struct work *work)
{
    JSON_EACH (resource, work->resources) {
        if (json_has(resource, "job"))
            return true;
    }
    return false;
}

/* Keeps the first reason. */
static void fail(struct work *work, const char *reason)
{
    if (!json_has(work->stack, "run.failure"))
        json_set_string(work->stack, "run.failure", reason);
}

/* `verb` is CREATE, UPDATE or DELETE. A NULL reason means success. */
static void conclude(struct work *work, cJSON *resource, const char *verb, const char *reason)
{
    stack_report(work->call, work->stack, resource, text_printf("%s_%s", verb, reason != NULL ? "FAILED" : "COMPLETE"),
                 reason);
    json_set_bool(resource, reason != NULL ? "failed" : "done", true);
    if (reason != NULL && !text_equal(verb, "DELETE"))
        fail(work, text_printf("The following resource(s) failed to %s: [%s]. %s", text_lower(verb), name_of(resource),
                               reason));
}

static void proceed(struct work *work, cJSON *resource)
{
    const char *verb = text_head(json_string(resource, "ResourceStatus"), '_');
    const char *reason = job_continue(work->call, json_string(work->stack, "run.caller"), resource);

    if (!json_has(resource, "job"))
        conclude(work, resource, verb, reason);
}

static void begin(struct work *work, cJSON *resource, enum job job, const cJSON *properties)
{
    static const char *const statuses[] = {[JOB_CREATE] = "CREATE_IN_PROGRESS",
                                           [JOB_RECREATE] = "CREATE_IN_PROGRESS",
                                           [JOB_UPDATE] = "UPDATE_IN_PROGRESS",
                                           [JOB_DELETE] = "DELETE_IN_PROGRESS"};

    stack_report(work->call, work->stack, resource, statuses[job], NULL);
    if (job != JOB_DELETE || json_bool(resource, "made")) {
        job_begin(resource, job, properties);
        proceed(work, resource);
    } else {
        conclude(work, resource, "DELETE", NULL);
    }
}

/* Building */

static cJSON *new_resource(struct work *work, const cJSON *declaration, const cJSON *properties)
{
    const cJSON *type = type_find(json_string(declaration, "Type"));
    const char *key = json_string(type, "name");
    size_t room = (size_t)(json_int(type, "longest", 128) - RANDOM_NAME_SIZE - 2) / 2;
    const char *generated = text_printf("%s-%s-%s", text_cut(json_string(work->stack, "StackName"), room),
                                        text_cut(declaration->string, room),
                                        random_text(call_random(work->call), RANDOM_BASE36, RANDOM_NAME_SIZE));

    return json_append(
        work->resources,
        json_build(
            "{LogicalResourceId: %s, ResourceType: %s, name: {key: %s, text: %s}, attributes: {id: %s}, fresh: true}",
            declaration->string, type->string, key,
            key != NULL ? text_or(json_string(properties, key), generated) : NULL,
            json_has(type, "own_id") ? generated : NULL));
}

static const char *policy(struct context *context, const cJSON *declaration, const char *name)
{
    return json_string(context_evaluate(context, json_get(declaration, name)), "");
}

/* Starts what the resource, which may be NULL, needs to become as declared. Returns the one that now has its name. */
static cJSON *converge(struct work *work, struct context *context, const struct planned *item, cJSON *resource)
{
    const cJSON *properties = goal_properties(context, json_get(work->stack, "goal"), item->declaration);
    bool creates = resource == NULL || needs_replacement(resource, item->declaration, properties);
    const char *key = json_string(resource, "name.key");
    bool is_namesake =
        key != NULL && json_bool(resource, "made") && json_is(properties, key, json_string(resource, "name.text"));
    bool retries = is_namesake && json_is(resource, "ResourceStatus", "CREATE_FAILED");

    if (creates && is_namesake && !retries)
        context_fail(
            context,
            "CloudFormation cannot update a stack when a custom-named resource requires replacing. Rename %s and update the stack again.",
            json_string(resource, "name.text"));
    if (context->fault != NULL) {
        conclude(work, resource != NULL ? resource : new_resource(work, item->declaration, NULL),
                 resource != NULL ? "UPDATE" : "CREATE", context->fault);
        return NULL;
    }
    confide(work->call, &context->hidden, properties);
    if (creates && !retries) {
        json_assign(resource, json_build("{retired: true, replaced: true, policy: %s}",
                                         text_or(policy(context, item->declaration, "UpdateReplacePolicy"), "Delete")));
        resource = new_resource(work, item->declaration, properties);
    }
    json_set(resource, "update_policy", context_evaluate(context, json_get(item->declaration, "UpdatePolicy")));
    json_set(resource, "needs", json_new_strings(item->needs));
    json_set_string(resource, "policy", policy(context, item->declaration, "DeletionPolicy"));
    if (creates || !json_equal(json_get(resource, "properties"), properties))
        begin(work, resource, retries ? JOB_RECREATE : creates ? JOB_CREATE : JOB_UPDATE, properties);
    else if (json_is(resource, "ResourceStatus", "UPDATE_FAILED"))
        conclude(work, resource, "UPDATE", NULL);
    else
        json_set_bool(resource, "done", true);
    return resource;
}

static bool is_ready(const struct context *context, const struct planned *item)
{
    STRINGS_EACH (need, item->needs) {
        if (map_get(&context->made, need) == NULL)
            return false;
    }
    return true;
}

static void note_imports(cJSON *stack, struct strings kept, struct strings used)
{
    struct strings imports = {0};
    struct map seen = {0};

    STRINGS_EACH (name, kept)
        strings_add(&used, name);
    STRINGS_EACH (name, used)
        strings_add(&imports, map_add(&seen, name) ? name : NULL);
    json_set(stack, "imports", json_new_strings(imports));
}

static void finish_building(struct work *work, struct context *context)
{
    const cJSON *outputs = context_outputs(context);
    const char *fault = context->fault != NULL ? context->fault : exports_conflict(work->call, work->stack, outputs);

    fail(work, fault);
    if (fault != NULL)
        return;
    confide(work->call, &context->hidden, outputs);
    stack_set_outputs(work->call, work->stack, outputs);
    note_imports(work->stack, (struct strings){0}, context->imports);
    JSON_EACH (resource, work->resources) {
        if (map_get(&context->declared, name_of(resource)) == NULL)
            json_set_bool(resource, "retired", true);
    }
}

static void build(struct work *work)
{
    struct context *context = template_context(work->call, work->stack, json_get(work->stack, "goal"));
    struct plan plan = context_plan(context);
    struct map current = {0};

    context->planning = false;
    context->spent = 0;
    fail(work, context->fault);
    note_imports(work->stack, json_strings(work->stack, "imports"), context->imports);
    if (clock_now(work->call) > json_long(work->stack, "run.deadline", LLONG_MAX) &&
        stack_is(work->stack, "CREATE_IN_PROGRESS"))
        fail(work, "The stack was not complete within its TimeoutInMinutes.");
    JSON_EACH (resource, work->resources) {
        if (json_has(resource, "job"))
            proceed(work, resource);
        if (!json_bool(resource, "retired"))
            map_put(&current, name_of(resource), resource);
    }
    PLAN_EACH(item, plan)
    {
        cJSON *resource = map_get(&current, item->name);

        if (json_has(work->stack, "run.failure"))
            break;
        if (!json_bool(resource, "done") && !json_has(resource, "job") && is_ready(context, item))
            resource = converge(work, context, item, resource);
        if (json_bool(resource, "done"))
            map_put(&context->made, item->name, json_get(resource, "attributes"));
    }
    JSON_EACH (resource, work->resources)
        confide(work->call, &context->hidden, json_get(resource, "attributes"));
    if (!is_busy(work) && !json_has(work->stack, "run.failure"))
        finish_building(work, context);
}

/* Sweeping */

static bool is_to_go(const cJSON *resource)
{
    return json_bool(resource, "retired") && !json_bool(resource, "done");
}

static void remove_resource(struct work *work, cJSON *resource)
{
    bool is_undone = json_bool(resource, "fresh") && !stack_is(work->stack, "DELETE_IN_PROGRESS");
    bool stays = json_is(resource, "policy", "Retain") ||
                 (json_is(resource, "policy", "RetainExceptOnCreate") && !is_undone) ||
                 json_find(json_get(work->stack, "run.retained"), "", name_of(resource)) != NULL;

    if (!stays || !json_bool(resource, "made")) {
        begin(work, resource, JOB_DELETE, NULL);
        return;
    }
    stack_report(work->call, work->stack, resource, "DELETE_SKIPPED", NULL);
    json_set_bool(resource, "done", true);
}

/* Starts to delete each resource that nothing needs any more, and says whether there was one. */
static bool sweep_once(struct work *work, bool with_late_ones)
{
    struct map needed = {0};
    bool moved = false;

    JSON_EACH (resource, work->resources) {
        JSON_EACH (need, is_to_go(resource) ? json_get(resource, "needs") : NULL)
            map_add(&needed, need->valuestring);
    }
    JSON_EACH (resource, work->resources) {
        if (!is_to_go(resource) || json_has(resource, "job") || json_bool(resource, "failed") ||
            map_get(&needed, name_of(resource)) != NULL ||
            (!with_late_ones && json_bool(type_find(json_string(resource, "ResourceType")), "leaves_late")))
            continue;
        remove_resource(work, resource);
        moved = true;
    }
    return moved;
}

/* A resource may be held by one that the template does not tie it to, so its delete is tried again afterwards. */
static bool retry(struct work *work)
{
    int left = 0;

    JSON_EACH (resource, work->resources)
        left += is_to_go(resource);
    if (left == 0 || left == json_int(work->stack, "run.left", -1))
        return false;
    json_set_int(work->stack, "run.left", left);
    JSON_EACH (resource, work->resources)
        json_remove(resource, "failed");
    return true;
}

static void sweep(struct work *work)
{
    struct strings stuck = {0};

    JSON_EACH (resource, work->resources) {
        if (json_has(resource, "job"))
            proceed(work, resource);
    }
    while (sweep_once(work, false) || (!is_busy(work) && (sweep_once(work, true) || retry(work))))
        continue;
    if (is_busy(work))
        return;
    JSON_EACH (resource, work->resources) {
        if (is_to_go(resource) && json_bool(resource, "failed"))
            strings_add(&stuck, name_of(resource));

        /* What an update's clean-up cannot delete leaves the stack all the same. */
        if (json_bool(resource, "retired") && text_contains(json_string(work->stack, "StackStatus"), "CLEANUP"))
            json_detach(work->resources, resource);
        else if (is_to_go(resource))
            fail(work, "");
    }
    if (stuck.count > 0 || json_has(work->stack, "run.failure"))
        json_set_string(work->stack, "run.failure",
                        text_printf("The following resource(s) failed to delete: [%s].", strings_join(stuck, ", ")));
}

/* From status to status */

static const struct phase {
    const char *status;
    void (*run)(struct work *work);
    const char *on_success;
    const char *on_failure;
} phases[] = {
    {"CREATE_IN_PROGRESS", build, "CREATE_COMPLETE", "ROLLBACK_IN_PROGRESS"},
    {"ROLLBACK_IN_PROGRESS", sweep, "ROLLBACK_COMPLETE", "ROLLBACK_FAILED"},
    {"DELETE_IN_PROGRESS", sweep, "DELETE_COMPLETE", "DELETE_FAILED"},
    {"UPDATE_IN_PROGRESS", build, "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", "UPDATE_ROLLBACK_IN_PROGRESS"},
    {"UPDATE_COMPLETE_CLEANUP_IN_PROGRESS", sweep, "UPDATE_COMPLETE", "UPDATE_COMPLETE"},
    {"UPDATE_ROLLBACK_IN_PROGRESS", build, "UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS", "UPDATE_ROLLBACK_FAILED"},
    {"UPDATE_ROLLBACK_COMPLETE_CLEANUP_IN_PROGRESS", sweep, "UPDATE_ROLLBACK_COMPLETE", "UPDATE_ROLLBACK_COMPLETE"},
};

static const struct phase *phase_of(const cJSON *stack)
{
    for (size_t i = 0; i < COUNT(phases); i++) {
        if (stack_is(stack, phases[i].status))
            return &phases[i];
    }
    return NULL;
}

static void prepare_resource(cJSON *resource, const char *status)
{
    json_remove(resource, "failed");
    json_set_bool(resource, "done",
                  text_among(json_string(resource, "ResourceStatus"), "DELETE_COMPLETE|DELETE_SKIPPED"));
    if (text_among(status, "ROLLBACK_IN_PROGRESS|DELETE_IN_PROGRESS")) {
        json_set_bool(resource, "retired", true);
    } else if (text_equal(status, "UPDATE_IN_PROGRESS")) {
        json_remove(resource, "fresh");
        json_remove(resource, "replaced");
    } else if (text_equal(status, "UPDATE_ROLLBACK_IN_PROGRESS") &&
               (json_bool(resource, "fresh") || json_bool(resource, "replaced"))) {
        json_set_bool(resource, "retired", json_bool(resource, "fresh"));
    }
}

static void enter(struct call *call, cJSON *stack, const char *status, const char *reason)
{
    stack_report(call, stack, NULL, status, reason);
    json_remove(stack, "run.failure");
    json_remove(stack, "run.left");
    JSON_EACH (resource, json_get(stack, "resources"))
        prepare_resource(resource, status);
    if (stack_is(stack, "UPDATE_ROLLBACK_IN_PROGRESS"))
        json_set(stack, "goal", json_get(stack, "previous"));
    if (stack_is(stack, "DELETE_IN_PROGRESS"))
        stack_set_outputs(call, stack, NULL);
    if (stack_is(stack, "ROLLBACK_COMPLETE"))
        json_remove(stack, "imports");
}

static void sleep_until_due(struct call *call, const cJSON *stack)
{
    const char *arn = json_string(stack, "StackId");
    struct operation step = {random_uuid(call_random(call)), STEP_KIND, arn, arn, .leads_on = true};
    long long first = LLONG_MAX;
    bool waits = false;

    JSON_EACH (resource, json_get(stack, "resources")) {
        const char *id = json_string(resource, "job.awaits");
        const struct operation *awaited = id != NULL ? operation_find(call, id) : NULL;

        waits |= awaited != NULL;
        if (awaited != NULL && awaited->state != OPERATION_RUNNING)
            first = least(first, awaited->ended);
        else if (awaited != NULL && !awaited->endless && !awaited->counts_polls)
            first = least(first, awaited->started + awaited->duration);
    }

    /* No time will end what a fault holds up, so the stack looks again whenever its client does. */
    step.counts_polls = waits && first == LLONG_MAX;
    step.polls_left = step.counts_polls;
    step.duration = PAUSE + (first != LLONG_MAX ? most(first - clock_now(call), 0) : 0);
    step.data = json_build("{region: %s}", call->region);
    operation_start(call, step);
}

void stack_start(struct call *call, cJSON *stack, const char *status, cJSON *run)
{
    OPERATIONS_EACH (operation, operations_running(call, json_string(stack, "StackId")))
        operation_cancel(call, operation, NULL);
    JSON_EACH (resource, json_get(stack, "resources")) {
        if (!json_is(resource, "ResourceStatus", "DELETE_IN_PROGRESS"))
            json_remove(resource, "job");
    }
    json_set(stack, "run", run);
    enter(call, stack, status, "User Initiated");
    sleep_until_due(call, stack);
    stack_save(call, stack);
}

static void take_step(struct call *call, struct operation *operation)
{
    call->region = json_string(operation->data, "region");

    cJSON *stack = stack_find(call, operation->target);
    struct work work = {call, stack, json_array_at(stack, "resources")};

    for (const struct phase *phase; (phase = phase_of(stack)) != NULL;) {
        phase->run(&work);
        if (is_busy(&work)) {
            sleep_until_due(call, stack);
            break;
        }

        const char *failure = json_string(stack, "run.failure");
        const char *chosen =
            stack_is(stack, "CREATE_IN_PROGRESS|UPDATE_IN_PROGRESS") ? json_string(stack, "run.on_failure") : NULL;
        enter(call, stack, failure != NULL ? text_or(chosen, phase->on_failure) : phase->on_success, failure);
        work.failure = text_or(failure, work.failure);
    }
    if (work.failure != NULL)
        operation->failure =
            late_failure(call, "cloudformation.stack.failed", json_string(stack, "StackName"), work.failure);
    if (stack != NULL)
        stack_save(call, stack);
}

const struct operation_kind cloudformation_operation_kinds[] = {
    {STEP_KIND, take_step},
    {0},
};
