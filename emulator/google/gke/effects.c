#include "google/gke/effects.h"

#include "google/compute/compute.h"
#include "google/gke/gke.h"
#include "google/gke/life.h"
#include "google/gke/operations.h"
#include "google/gke/queue.h"
#include "google/gke/records.h"
#include "google/gke/sizes.h"
#include "google/gke/view.h"
#include "pools/cluster.h"
#include "pools/roll.h"
#include "serve/rules.h"
#include "wire/fixture.h"

static bool is_on_cluster(const struct operation *operation)
{
    return text_equal(operation->target, operation->scope);
}

void gke_mark_cluster(struct call *call, const cJSON *cluster, const char *status)
{
    cJSON *stored = document_get(call, GKE_CLUSTER_KIND, gke_cluster_id(cluster));

    json_set_string(stored, "status", status);
    gke_save_cluster(call, stored);
}

void gke_hold_pools(struct operation *plan, const cJSON *cluster, const cJSON *pools, enum pool_state state)
{
    JSON_EACH (pool, pools)
        pool_hold(plan, gke_pool_id(cluster, pool), state);
}

static void rest_cluster(struct call *call, cJSON *cluster, const struct problem *failure)
{
    json_set_string(cluster, "status", failure != NULL ? "ERROR" : "RUNNING");
    json_set_string(cluster, "statusMessage", failure != NULL ? failure->message : NULL);
    json_set(cluster, "conditions", failure != NULL ? json_build("[%p]", gke_condition(failure)) : NULL);
    gke_save_cluster(call, cluster);
}

/* Ends the work on a pool. `setback` is what a failure leaves behind. */
static void rest_pool(struct call *call, struct pool *view, const struct problem *failure, enum setback setback)
{
    pool_join(call, view);
    if (failure != NULL)
        gke_set_trouble(view, setback, failure);
    else
        gke_rest(view);
    pool_save(call, view);
}

static struct problem *finish_new_pool(struct call *call, struct pool *view, const struct operation *operation)
{
    struct problem *failure = problem_from_json(json_get(view->details, "doomed"));

    if (failure != NULL || operation->failure != NULL) {
        failure = failure != NULL ? failure : operation->failure;
        instances_remove_newest(view, NULL, POOL_MAX_INSTANCES);
        rest_pool(call, view, failure, SETBACK_FAILED);
        return failure;
    }
    gke_launch(call, view);
    failure = gke_shortage_failure(call, view, operation->duration);
    rest_pool(call, view, failure,
              failure != NULL && text_equal(failure->rule, "gke.stock.tpu-waits") ? SETBACK_WAITING : SETBACK_FAILED);
    return failure;
}

static void finish_create(struct call *call, struct operation *operation)
{
    const char *prefix = text_printf("%s/", operation->target);
    struct problem *first = NULL;

    POOLS_EACH (view, is_on_cluster(operation) ? pools_list(call->emulator, call->tenant, prefix)
                                               : pool_find(call, operation->target)) {
        struct problem *failure = finish_new_pool(call, view, operation);

        first = first != NULL ? first : failure;
    }
    if (operation->failure == NULL)
        operation->failure = first;
    if (is_on_cluster(operation))
        rest_cluster(call, document_get(call, GKE_CLUSTER_KIND, operation->scope), operation->failure);
}

static void finish_delete(struct call *call, struct operation *operation)
{
    const char *id = operation->target;

    if (!is_on_cluster(operation) && operation->failure != NULL) {
        rest_pool(call, pool_open(call, id), operation->failure, SETBACK_FAILED);
    } else if (!is_on_cluster(operation)) {
        gke_forget_pool(call, id);
    } else if (operation->failure != NULL) {
        rest_cluster(call, document_get(call, GKE_CLUSTER_KIND, id), operation->failure);
    } else {
        document_delete_prefix(call, GKE_POOL_KIND, text_printf("%s/", id));
        document_delete(call, GKE_CLUSTER_KIND, id);
        cluster_delete(call, id);
        compute_release(call, id);
    }
}

static void restore_targets(struct call *call, struct pool *view, const struct operation *operation)
{
    JSON_EACH (target, json_get(operation->data, "targets"))
        gke_set_target(view, target->string, json_int(target, "", 0));
    gke_launch(call, view);
}

/* Despite its name, the field follows setSize. */
static void note_size(struct call *call, const struct pool *view, const cJSON *count)
{
    cJSON *pool = document_get(call, GKE_POOL_KIND, view->id);

    json_set(pool, "initialNodeCount", json_int(count, "", 0) > 0 ? count : NULL);
    gke_save_pool(call, view, pool);
}

static void finish_resize(struct call *call, struct operation *operation)
{
    struct pool *view = pool_open(call, operation->target);

    if (operation->failure != NULL) {
        restore_targets(call, view, operation);
        rest_pool(call, view, operation->failure, SETBACK_FAILED);
        return;
    }
    if (json_has(operation->data, "count"))
        note_size(call, view, json_get(operation->data, "count"));
    gke_launch(call, view);
    operation->failure = gke_shortage_failure(call, view, operation->duration);
    rest_pool(call, view, operation->failure, SETBACK_SHORT);
}

void gke_join_and_save(struct call *call, struct pool *view)
{
    if (view->setback == SETBACK_WAITING || pool_state(call, view) != POOL_CREATING)
        pool_join(call, view);
    pool_save(call, view);
}

/* A shortage does not fail a group's operation: it shows on the instances that are still to come. */
static void finish_group_change(struct call *call, struct operation *operation)
{
    struct pool *view = pool_find(call, json_string(operation->data, "pool"));

    if (view == NULL)
        return;
    if (operation->failure != NULL)
        restore_targets(call, view, operation);
    gke_join_and_save(call, view);
}

static bool differ_at(const cJSON *before, const cJSON *after, const cJSON *paths)
{
    JSON_EACH (path, paths) {
        if (!json_equal(json_get(before, path->valuestring), json_get(after, path->valuestring)))
            return true;
    }
    return false;
}

static bool needs_new_nodes(const cJSON *before, const cJSON *after, const cJSON *change)
{
    return differ_at(before, after, fixture("gke/settings_that_replace_nodes")) ||
           (!json_bool(change, "live") && differ_at(before, after, fixture("gke/settings_that_can_change_live")));
}

/* Nodes can take turns only if the new ones are machines of the same sort. Otherwise all go at the end. */
static bool takes_turns(const cJSON *before, const cJSON *after)
{
    return !differ_at(before, after, json_build("['config.machineType', 'config.accelerators', 'locations']"));
}

/* Notes how many nodes will be replaced. What stands in the way now is looked at again when the update ends. */
static void begin_rolls(struct call *call, const cJSON *cluster, cJSON *change, long long span)
{
    JSON_EACH (pool, json_get(change, "pools")) {
        const cJSON *before = document_get(call, GKE_POOL_KIND, gke_pool_id(cluster, pool));
        struct pool *view = needs_new_nodes(before, pool, change) ? pool_find(call, gke_pool_id(cluster, pool)) : NULL;

        if (view == NULL)
            continue;
        json_set_int(change, "nodes", json_int(change, "nodes", 0) + view->count);
        if (takes_turns(before, pool) && gke_begin_roll(call, view, pool, span) == NULL)
            pool_store(call, view);
    }
}

enum result gke_start_update(struct call *call, const cJSON *cluster, const char *pool_id, const char *type,
                             cJSON *change)
{
    struct operation plan = {.kind = GKE_UPDATE, .target = text_or(pool_id, gke_cluster_id(cluster)), .data = change};

    TRY(gke_check_idle(call, cluster, plan.target));
    if (pool_id == NULL)
        gke_mark_cluster(call, cluster, "RECONCILING");
    begin_rolls(call, cluster, change, gke_duration(type));
    gke_hold_pools(&plan, cluster, json_get(change, "pools"), POOL_UPDATING);
    return gke_start_operation(call, cluster, type, plan);
}

/* Changes nothing if the new nodes cannot be had, and then returns why. */
static struct problem *apply_to_pool(struct call *call, const cJSON *cluster, cJSON *pool,
                                     const struct operation *operation)
{
    long long duration = operation->duration;
    struct pool *view = pool_open(call, gke_pool_id(cluster, pool));
    const cJSON *before = document_get(call, GKE_POOL_KIND, view->id);
    bool replaces = needs_new_nodes(before, pool, operation->data);
    bool turns = replaces && takes_turns(before, pool);
    struct problem *no_room = turns && !roll_is_on(view) ? gke_begin_roll(call, view, pool, duration) : NULL;

    if (no_room != NULL)
        return no_room;
    roll_end(call, view, true);
    gke_derive_view(gke_plan(call, cluster, pool, before), view);
    if (replaces && !turns)
        instances_remove_newest(view, NULL, POOL_MAX_INSTANCES);
    gke_launch(call, view);
    if (replaces || !json_equal(json_get(before, "locations"), json_get(pool, "locations"))) {
        struct problem *failure = gke_shortage_failure(call, view, duration);

        if (failure != NULL)
            return failure;
    }
    if (!json_is(operation->data, "type", "SET_NODE_POOL_MANAGEMENT")) /* One may have run beside this. */
        json_set(pool, "management", json_get(before, "management"));
    gke_save_pool(call, view, pool);
    rest_pool(call, view, NULL, SETBACK_NONE);
    return NULL;
}

/* With `apply`, and as long as nothing has failed, the operation's documents replace the stored ones. */
static void end_update(struct call *call, struct operation *operation, bool apply)
{
    cJSON *cluster = document_get(call, GKE_CLUSTER_KIND, operation->scope);

    JSON_EACH (pool, json_get(operation->data, "pools")) {
        struct pool *view = pool_find(call, gke_pool_id(cluster, pool));

        if (view != NULL && apply && operation->failure == NULL)
            operation->failure = apply_to_pool(call, cluster, pool, operation);
        if (view != NULL && (!apply || operation->failure != NULL)) {
            roll_end(call, view, false);
            gke_launch(call, view);
            rest_pool(call, view, apply ? operation->failure : NULL, SETBACK_FAILED);
        }
    }
    if (apply && operation->failure == NULL && json_has(operation->data, "cluster")) {
        cluster = json_get(operation->data, "cluster");
        json_set_string(cluster, "etag", random_uuid(call_random(call)));
    }
    if (is_on_cluster(operation))
        rest_cluster(call, cluster, NULL);
    json_remove(operation->data, "cluster");
    json_remove(operation->data, "pools");
}

static void finish_update(struct call *call, struct operation *operation)
{
    end_update(call, operation, true);
}

void gke_abandon_update(struct call *call, struct operation *operation)
{
    end_update(call, operation, false);
}

static void finish_manage(struct call *call, struct operation *operation)
{
    cJSON *pool = document_get(call, GKE_POOL_KIND, operation->target);

    if (pool == NULL || operation->failure != NULL)
        return;
    json_set(pool, "management", json_get(operation->data, "management"));
    gke_save_pool(call, pool_open(call, operation->target), pool);
}

const struct operation_kind gke_operation_kinds[] = {
    {GKE_CREATE, finish_create},
    {GKE_DELETE, finish_delete},
    {GKE_RESIZE, finish_resize},
    {GKE_UPDATE, finish_update},
    {GKE_MANAGE, finish_manage},
    {GKE_GROUP_CHANGE, finish_group_change},
    {GKE_QUEUE_INSERT, gke_finish_queue_insert},
    {0},
};

void gke_resize_pool(struct call *call, struct pool *view, int count)
{
    int zones = (int)view->zones.count;

    for (int i = 0; i < zones; i++)
        gke_set_target(view, view->zones.items[i], count / zones + (i < count % zones));
    gke_launch(call, view);
    gke_join_and_save(call, view);
}

void gke_remove_pool(struct call *call, struct pool *view)
{
    OPERATIONS_EACH (operation, operations_running(call, view->cluster_id)) {
        if (text_equal(operation->target, view->id))
            operation_cancel(call, operation, late_failure(call, "gke.operation.canceled"));
    }
    gke_forget_pool(call, view->id);
}

void gke_recover_pool(struct call *call, struct pool *view)
{
    int before = instances_count(view, NULL);

    gke_launch(call, view);
    if (gke_queue_serve(call, view, gke_limits(call, view)) || instances_count(view, NULL) != before)
        rest_pool(call, view, NULL, SETBACK_NONE);
}
