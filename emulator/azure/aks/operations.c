/* How changes to clusters and pools start, conflict and end. */
#include "azure/aks/change.h"
#include "azure/aks/gpus.h"
#include "pools/capacity.h"
#include "pools/roll.h"
#include "wire/fixture.h"

#define STATE "properties.provisioningState"

enum result aks_check_idle(struct call *call, const cJSON *cluster, const char *pool_key)
{
    OPERATIONS_EACH (running, operations_running(call, aks_key(cluster))) {
        const char *verb = json_string(running->data, "verb");
        const char *started = moment_format(running->started, 0);

        if (text_equal(running->target, running->scope))
            TRY(violate(call, "aks.busy.cluster", verb, running->id, started));
        else if (pool_key == NULL || text_equal(running->target, pool_key))
            TRY(violate(call, "aks.busy.pool", verb, running->id, text_tail(running->target, '/'), started));
    }
    return OK;
}

static enum result check_quota(struct call *call, const struct pool *view)
{
    const struct shortage *shortage = capacity_check(call, view, LIMIT_QUOTA);

    if (shortage == NULL)
        return OK;

    const char *remaining = text_int(most((long long)(shortage->limit - shortage->used), 0));
    const char *requested = text_int((long long)shortage->requested);
    if (text_equal(shortage->name, "cores"))
        return violate(call, "aks.quota.regional", view->region, remaining, requested);
    return violate(call, "aks.quota.family", requested, remaining, shortage->name, view->region);
}

static long long duration_of(struct call *call, const struct aks_work *work)
{
    const cJSON *seconds = json_get(fixture("azure/aks/seconds"), work->pool != NULL ? "pool" : "cluster");
    const cJSON *properties = json_get(work->pool, "properties");
    const struct machine *machine = catalog_machine(call, aks_pool_size(properties));
    const char *variant = work->verb;

    if (text_equal(work->verb, "create") && machine != NULL && machine->accelerator.kind != ACCELERATOR_NONE)
        variant = aks_mig_names(properties).count > 0 ? "create-mig" : "create-gpu";
    return json_long(seconds, variant, 0) * SECOND;
}

static bool is_shortage(const struct problem *failure)
{
    return failure != NULL && text_among(failure->rule, "aks.stockout|aks.reservation.full");
}

/* Azure finds machines beyond a reservation, unless a scenario says that there are no more. */
static bool is_bound_by_reservation(struct call *call, const struct pool *view)
{
    return view->reservation != NULL && rule_applies(call, "aks.reservation.full") &&
           (reservation_is_in_scenario(call, view->reservation) ||
            !text_equal(reservation_state(call, view->reservation), "active"));
}

static unsigned limits_in_force(struct call *call, const struct pool *view)
{
    bool has_quota = rule_applies(call, "aks.quota.regional") && rule_applies(call, "aks.quota.family");

    return (has_quota ? LIMIT_QUOTA : 0U) | (rule_applies(call, "aks.stockout") ? LIMIT_STOCK : 0U) |
           (is_bound_by_reservation(call, view) ? LIMIT_RESERVATION : 0U);
}

static void warn_of_overallocation(struct call *call, const struct pool *view)
{
    const struct shortage *shortage = capacity_check(call, view, LIMIT_RESERVATION);

    if (shortage != NULL && !is_bound_by_reservation(call, view))
        warn(call, "aks.reservation.overallocated", shortage->name, text_int((long long)shortage->limit));
}

/* What Azure reports when nodes do not come. A quota is refused before, or else only leaves the pool short. */
static struct problem *explain(struct call *call, const struct pool *view, const struct shortage *shortage)
{
    if (shortage == NULL || shortage->kind == LIMIT_QUOTA)
        return NULL;
    if (shortage->kind != LIMIT_STOCK)
        return late_failure(call, "aks.reservation.full", shortage->name, text_int((long long)shortage->limit));

    struct problem *stockout = late_failure(call, "aks.stockout");
    if (stockout != NULL) {
        stockout->code = json_string(aks_stockout_words(view), "code");
        stockout->message = json_string(aks_stockout_words(view), "message");
    }
    return stockout;
}

static struct problem *scale(struct call *call, struct pool *view)
{
    const struct shortage *shortage = pool_scale(call, view, limits_in_force(call, view));

    aks_note_failed_machines(view, shortage != NULL && shortage->kind == LIMIT_STOCK ? shortage : NULL);
    return explain(call, view, shortage);
}

/* Quota for the surge is asked for at once. Stock and the reservation fail later. */
static enum result begin_upgrade(struct call *call, struct aks_work *work, const cJSON *pool, struct pool *view,
                                 const char *from)
{
    struct roll plan = aks_roll_plan(view, pool, from, duration_of(call, work));
    struct pool *surged = pool_trial(view);

    surged->count += plan.surge;
    if (surged->count > AKS_MOST_INSTANCES)
        TRY(violate(call, "aks.upgrade.surge-too-large", text_int(view->count), text_int(plan.surge)));
    TRY(check_quota(call, surged));

    struct problem *shortage = explain(call, view, roll_begin(call, view, plan, limits_in_force(call, view)));
    if (shortage != NULL) {
        pool_set_back(view, SETBACK_FAILED, shortage);
        work->plan.failure = work->plan.failure != NULL ? work->plan.failure : shortage;
    }
    return OK;
}

bool aks_renew(struct call *call, struct pool *view)
{
    struct aks_work work = {"update", .pool = document_get(call, AKS_POOL_KIND, view->id)};

    return roll_begin(call, view, aks_roll_plan(view, work.pool, view->version, duration_of(call, &work)),
                      limits_in_force(call, view)) == NULL;
}

static void scale_within(struct call *call, struct operation *operation, struct pool *view)
{
    struct problem *shortage = scale(call, view);

    pool_set_back(view, SETBACK_SHORT, shortage);
    if (operation->failure == NULL)
        operation->failure = shortage;
}

enum result aks_begin_pool_change(struct call *call, struct aks_work *work, cJSON *pool, const char *state)
{
    json_set_string(pool, STATE, state);
    json_remove(pool, "properties.status");
    json_set_string(pool, "properties.eTag", random_uuid(call_random(call)));

    bool upgrades = text_equal(state, "Upgrading");
    const char *from = upgrades ? pool_open(call, aks_key(pool))->version : NULL;
    struct pool *view = aks_view(call, work->cluster, pool);
    roll_end(call, view, false);
    if (!text_among(state, "Deleting|Canceling")) {
        TRY(check_quota(call, view));
        warn_of_overallocation(call, view);
        scale_within(call, &work->plan, view);
    }
    if (upgrades && view->setback == SETBACK_NONE)
        TRY(begin_upgrade(call, work, pool, view, from));
    pool_hold(&work->plan, view->id,
              text_equal(state, "Creating")   ? POOL_CREATING
              : text_equal(state, "Deleting") ? POOL_DELETING
                                              : POOL_UPDATING);
    pool_save(call, view);
    document_put(call, AKS_POOL_KIND, view->id, pool);
    return OK;
}

void aks_start(struct call *call, struct aks_work work)
{
    const char *scope = aks_key(work.cluster);
    const char *target = work.pool != NULL ? aks_key(work.pool) : scope;
    bool deletes = text_equal(work.verb, "delete");

    OPERATIONS_EACH (running, deletes ? operations_running(call, scope) : NULL) {
        if (work.pool == NULL || text_equal(running->target, target))
            operation_cancel(call, running, late_failure(call, "aks.operation.preempted"));
    }
    work.plan.id = random_uuid(call_random(call));
    work.plan.kind = deletes ? "aks.delete" : "aks.change";
    work.plan.target = target;
    work.plan.scope = scope;
    work.plan.duration = duration_of(call, &work);
    work.plan.data = json_build("{verb: %s}", work.verb);
    arm_link_operation(call, operation_start(call, work.plan), text_or(work.provider, AKS_PROVIDER),
                       json_string(work.cluster, "location"));
}

enum result aks_start_on_pool(struct call *call, struct aks_work work, const char *state)
{
    TRY(aks_begin_pool_change(call, &work, work.pool, state));
    aks_start(call, work);
    return OK;
}

static void try_surge_again(struct call *call, struct operation *operation, struct pool *view)
{
    struct roll plan = aks_roll_plan(view, document_get(call, AKS_POOL_KIND, view->id), view->version, 0);
    struct problem *shortage = explain(call, view, roll_obstacle(call, view, plan.surge, limits_in_force(call, view)));

    pool_set_back(view, SETBACK_FAILED, shortage);
    if (operation->failure == NULL)
        operation->failure = shortage;
}

/* The shortage that the operation met at its start may be over, or a pool may have been resized since. */
static void try_again(struct call *call, struct operation *operation)
{
    operation->failure = NULL;
    JSON_EACH (held, operation->holds) {
        struct pool *view = pool_find(call, json_string(held, "id"));

        if (view == NULL || view->setback == SETBACK_NONE || pool_state(call, view) == POOL_DELETING)
            continue;
        if (view->setback == SETBACK_FAILED)
            try_surge_again(call, operation, view);
        else
            scale_within(call, operation, view);
        pool_save(call, view);
    }
}

static const char *final_state(const struct operation *operation, const struct problem *failure)
{
    if (failure != NULL)
        return "Failed";
    return json_is(operation->data, "verb", "abort") ? "Canceled" : "Succeeded";
}

/* The cluster autoscaler does this soon after a change. */
static void raise_to_minimum(cJSON *properties)
{
    if (!aks_is_vm_pool(properties) && json_int(properties, "minCount", 0) > aks_pool_count(properties))
        aks_set_pool_count(properties, (int)least(json_int(properties, "minCount", 0), POOL_MAX_INSTANCES));
}

static void settle_pool(struct call *call, const struct operation *operation, const cJSON *cluster, cJSON *pool,
                        const struct operation *others)
{
    const struct problem *failure = operation->failure;

    if (failure == NULL && !pool_is_held(pool_open(call, aks_key(pool)), others))
        raise_to_minimum(json_get(pool, "properties"));

    struct pool *view = aks_view(call, cluster, pool);

    /* Of a cluster's pools, only the one that ran short fails. Any other failure is that of all. */
    if (is_shortage(failure) && view->setback == SETBACK_NONE)
        failure = NULL;
    if (pool_state_under(view, others) == POOL_DELETING)
        return;
    if (!pool_is_held(view, others)) {
        json_set_string(pool, STATE, final_state(operation, failure));
        if (failure != NULL)
            json_set(pool, "properties.status.provisioningError",
                     json_build("{code: %s, message: %s}", failure->code, failure->message));
        document_put(call, AKS_POOL_KIND, view->id, pool);
    }

    bool surged = roll_is_on(view);
    roll_end(call, view, failure == NULL);
    pool_set_back(view, SETBACK_SHORT, failure == NULL || surged ? scale(call, view) : NULL);
    if (failure != NULL)
        pool_set_back(view, SETBACK_FAILED, failure);
    if (failure == NULL || is_shortage(failure))
        pool_join(call, view);
    pool_save(call, view);
}

static void finish_change(struct call *call, struct operation *operation)
{
    cJSON *cluster = document_get(call, AKS_CLUSTER_KIND, operation->scope);
    const struct operation *others = operations_running(call, operation->scope);

    if (cluster == NULL)
        return;
    if (is_shortage(operation->failure))
        try_again(call, operation);
    if (text_equal(operation->target, operation->scope)) {
        json_set_string(cluster, STATE, final_state(operation, operation->failure));
        if (operation->failure == NULL)
            aks_equip_cluster(call, cluster);
        aks_save_cluster(call, cluster);
    }
    JSON_EACH (held, operation->holds) {
        cJSON *pool = document_get(call, AKS_POOL_KIND, json_string(held, "id"));

        if (pool != NULL)
            settle_pool(call, operation, cluster, pool, others);
    }
}

static void finish_delete(struct call *call, struct operation *operation)
{
    const cJSON *cluster = document_get(call, AKS_CLUSTER_KIND, operation->target);

    if (operation->failure != NULL)
        finish_change(call, operation);
    else if (cluster != NULL)
        aks_cluster_remove(call, cluster);
    else
        aks_remove_pool(call, pool_open(call, operation->target));
}

const struct operation_kind aks_operations[] = {{"aks.change", finish_change}, {"aks.delete", finish_delete}, {0}};

static enum result begin_abort(struct call *call, struct aks_work *work, cJSON *pool)
{
    /* An aborted stop leaves the nodes running. */
    if (json_is(pool, STATE, "Stopping"))
        json_set_string(pool, "properties.powerState.code", "Running");
    return pool != NULL ? aks_begin_pool_change(call, work, pool, "Canceling") : OK;
}

enum result aks_abort(struct call *call, cJSON *cluster, cJSON *pool)
{
    struct operation *running = operations_running(call, aks_key(cluster));

    while (running != NULL && !text_equal(running->target, aks_key(pool != NULL ? pool : cluster)))
        running = running->next;
    if (running == NULL)
        return reject(call, "aks.abort.nothing-running", call->resource);
    operation_cancel(call, running, NULL);

    struct aks_work work = {"abort", cluster, pool};
    if (pool == NULL) {
        if (json_is(cluster, STATE, "Stopping"))
            json_set_string(cluster, "properties.powerState.code", "Running");
        json_set_string(cluster, STATE, "Canceling");
        aks_save_cluster(call, cluster);
        JSON_EACH (held, running->holds)
            TRY(begin_abort(call, &work, document_get(call, AKS_POOL_KIND, json_string(held, "id"))));
    }
    TRY(begin_abort(call, &work, pool));
    aks_start(call, work);
    return call_reply(call, 202, pool != NULL ? aks_present_pool(call, pool) : aks_present_cluster(call, cluster));
}

void aks_resize_pool(struct call *call, struct pool *view, int count)
{
    const cJSON *cluster = document_get(call, AKS_CLUSTER_KIND, view->cluster_id);
    cJSON *pool = document_get(call, AKS_POOL_KIND, view->id);

    if (cluster == NULL || pool == NULL)
        return;
    aks_set_pool_count(json_get(pool, "properties"), count);

    /* AKS refuses every later write of a pool whose count is outside of its bounds, so they move along. */
    if (view->autoscaling) {
        json_set_int(pool, "properties.minCount", least(view->min_count, count));
        json_set_int(pool, "properties.maxCount", most(view->max_count, count));
    }
    json_set_string(pool, "properties.eTag", random_uuid(call_random(call)));
    document_put(call, AKS_POOL_KIND, view->id, pool);
    view = aks_view(call, cluster, pool);
    pool_fall_short(view, scale(call, view));
    if (pool_state(call, view) != POOL_CREATING)
        pool_join(call, view);
    pool_save(call, view);
}
