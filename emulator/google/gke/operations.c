#include "google/gke/operations.h"

#include "base/regex.h"
#include "google/api.h"
#include "google/gke/effects.h"
#include "google/gke/records.h"
#include "serve/clock.h"
#include "serve/rules.h"
#include "wire/fixture.h"

static enum result check_conflicts(struct call *call, const cJSON *cluster, const char *target, const char *kinds)
{
    const char *scope = gke_cluster_id(cluster);

    OPERATIONS_EACH (running, operations_running(call, scope)) {
        if (text_among(running->kind, kinds) &&
            (text_equal(target, scope) || text_equal(running->target, scope) || text_equal(running->target, target)))
            return reject(call, "gke.operation.conflict", running->id);
    }
    return OK;
}

enum result gke_check_idle(struct call *call, const cJSON *cluster, const char *target)
{
    return check_conflicts(call, cluster, target, GKE_CREATE "|" GKE_DELETE "|" GKE_RESIZE "|" GKE_UPDATE);
}

enum result gke_check_lasting(struct call *call, const cJSON *cluster, const char *target)
{
    return check_conflicts(call, cluster, target, GKE_CREATE "|" GKE_DELETE);
}

cJSON *gke_condition(const struct problem *problem)
{
    const char *own_code = regex_matches(text_or(problem->code, ""), "^GCE_") ? problem->code : NULL;

    return json_build("{code: %s, canonicalCode: %s, message: %s}",
                      text_or(json_string(problem->facts, "condition_code"), own_code), google_canonical_code(problem),
                      problem->message);
}

static const char *location_of(const struct operation *operation)
{
    return text_head(operation->target, '/');
}

static cJSON *metric(const char *name, int value)
{
    return json_build("{name: %s, intValue: %s}", name, text_int(value));
}

/* Nodes count as done only when all are. */
static cJSON *node_metrics(const struct operation *operation)
{
    int total = json_int(operation->data, "nodes", 0);
    int done = operation->state == OPERATION_SUCCEEDED ? total : 0;

    if (total == 0)
        return json_build("[%p]", metric("NODES_TOTAL", 0));
    return json_build("[%p, %p, %p, %p, %p]", metric("NODES_TOTAL", total), metric("NODES_FAILED", 0),
                      metric("NODES_COMPLETE", done), metric("NODES_DONE", done), metric("NODE_PDB_DELAY_SECONDS", 0));
}

static cJSON *show(struct call *call, const struct operation *operation)
{
    const char *project = google_project_number(call);
    const char *location = location_of(operation);
    const struct problem *failure = operation->failure;
    bool running = operation->state == OPERATION_RUNNING;
    cJSON *shown =
        json_build("{name: %s, zone: %s, operationType: %s, status: %s, selfLink: %s, targetLink: %s, "
                   "startTime: %s}",
                   operation->id, location, json_string(operation->data, "type"),
                   running ? text_or(operation->shown_status, "RUNNING") : "DONE",
                   gke_link(call, project, text_printf("%s/operations/%s", gke_location_path(location), operation->id)),
                   gke_link(call, project, gke_resource_path(operation->target)), moment_format(operation->started, 9));

    if (json_is(operation->data, "type", "UPGRADE_NODES"))
        json_set(shown, "progress.metrics", node_metrics(operation));
    if (!running)
        json_set_string(shown, "endTime", moment_format(operation->ended, 9));
    if (!running && failure != NULL) {
        json_assign(shown, json_build("{detail: %s, statusMessage: %s, clusterConditions: [%p], "
                                      "error: {code: %d, message: %s}}",
                                      failure->message, failure->message, gke_condition(failure),
                                      google_code_number(failure), failure->message));
    }
    return shown;
}

long long gke_duration(const char *type)
{
    const cJSON *durations = fixture("gke/durations");
    long long span = 0;

    moment_parse_span(text_or(json_string(durations, type), json_string(durations, "other")), &span);
    return span;
}

const char *gke_new_operation_id(struct call *call)
{
    return text_printf("operation-%lld-%s", clock_now(call), random_uuid(call_random(call)));
}

enum result gke_start_operation(struct call *call, const cJSON *cluster, const char *type, struct operation plan)
{
    plan.id = gke_new_operation_id(call);
    plan.scope = gke_cluster_id(cluster);
    plan.data = plan.data != NULL ? plan.data : json_new_object();
    json_set_string(plan.data, "type", type);
    plan.duration = gke_duration(type);

    cJSON *shown = show(call, operation_start(call, plan));
    json_remove(shown, "progress");
    if (!text_equal(plan.target, plan.scope) && json_is(shown, "status", "RUNNING"))
        json_set_string(shown, "status", "PENDING");
    return call_reply(call, 200, shown);
}

static bool is_in_view(const struct call *call, const struct operation *operation)
{
    const char *location = call_parameter(call, "location");

    return operation != NULL && text_starts(operation->kind, "gke.") &&
           (text_equal(location, "-") || text_equal(location, location_of(operation)));
}

static enum result load(struct call *call, struct operation **operation)
{
    const char *id = call_parameter(call, "operation");

    *operation = operation_find(call, id);
    return is_in_view(call, *operation) ? OK : reject(call, "gke.operation.not-found", id);
}

enum result gke_get_operation(struct call *call)
{
    struct operation *operation;

    TRY(load(call, &operation));
    call->subject = operation->id;
    return call_reply(call, 200, show(call, operation));
}

enum result gke_list_operations(struct call *call)
{
    cJSON *items = json_new_array();

    OPERATIONS_EACH (operation, operations_list(call, NULL)) {
        if (is_in_view(call, operation))
            json_append(items, show(call, operation));
    }
    return gke_reply_list(call, "operations", items);
}

enum result gke_cancel_operation(struct call *call)
{
    struct operation *operation;

    TRY(load(call, &operation));
    if (operation->state != OPERATION_RUNNING || !json_is(operation->data, "type", "UPGRADE_NODES"))
        return reject(call, "gke.operation.not-cancelable", operation->id);
    gke_abandon_update(call, operation);
    operation_cancel(call, operation, late_failure(call, "gke.operation.canceled"));
    return call_reply(call, 200, json_new_object());
}
