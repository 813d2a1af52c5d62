/* Changes to a pool's settings. */
#include "google/gke/pools.h"

#include "google/gke/effects.h"
#include "google/gke/operations.h"
#include "google/gke/plan.h"
#include "google/gke/records.h"
#include "google/gke/sizes.h"
#include "google/gke/updates.h"
#include "google/gke/versions.h"
#include "google/gke/view.h"
#include "pools/kubernetes.h"
#include "serve/rules.h"

enum result gke_judge_change(struct call *call, const cJSON *cluster, cJSON *pool)
{
    const char *id = gke_pool_id(cluster, pool);
    const cJSON *before = document_get(call, GKE_POOL_KIND, id);
    struct plan *plan = gke_plan(call, cluster, pool, before);
    struct pool *trial = pool_open(call, id);
    const cJSON *quota = trial->quota;

    TRY(gke_judge_pool(plan));
    gke_derive_view(plan, trial);
    if (gke_changes(plan, "locations"))
        TRY(gke_check_reservation(call, pool, trial));
    if (!json_equal(quota, trial->quota))
        instances_remove_newest(trial, NULL, POOL_MAX_INSTANCES);
    else if (!gke_changes(plan, "locations"))
        return OK;
    return gke_check_capacity(call, trial);
}

static enum result start(struct call *call, const cJSON *cluster, cJSON *pool, const char *type)
{
    bool live = json_is(call->body, "nodeConfigUpdateMode", "LIVE_UPDATE_WITHOUT_DRAIN");

    TRY(gke_judge_change(call, cluster, pool));
    return gke_start_update(call, cluster, gke_pool_id(cluster, pool), type,
                            json_build("{pools: [%p], live: %i}", pool, live));
}

/* What came with the old machine type goes with it, unless the request names that too. */
static void follow_machine_type(const struct call *call, cJSON *pool)
{
    const char *wanted = json_string(call->body, "machineType");
    const struct machine *old = google_machine(call, json_string(pool, "config.machineType"));
    const struct machine *new = google_machine(call, wanted);

    if (wanted != NULL && !json_has(call->body, "storagePools"))
        json_remove(pool, "config.storagePools");
    if (new != NULL && gke_bundled_ssds(old) > 0 && gke_bundled_ssds(old) != gke_bundled_ssds(new)) {
        json_remove(pool, "config.ephemeralStorageLocalSsdConfig");
        json_remove(pool, "config.localNvmeSsdBlockConfig.localSsdCount");
    }
    if (old == NULL || new == NULL || old->accelerator.kind == ACCELERATOR_NONE || json_has(call->body, "accelerators"))
        return;
    if (text_equal(old->accelerator.model, new->accelerator.model) && json_has(pool, "config.accelerators"))
        json_set_string(pool, "config.accelerators.0.acceleratorCount", text_int(new->accelerator.count));
    else
        json_remove(pool, "config.accelerators");
}

enum result gke_update_pool(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(gke_load_named_pool(call, &cluster, &pool));
    if (gke_is_empty_update(call->body))
        TRY(violate(call, "gke.pool.empty-update"));
    TRY(gke_check_etag(call, call->body, pool));
    if (json_has(call->body, "nodeVersion"))
        TRY(gke_choose_node_version(call, cluster, pool, json_string(call->body, "nodeVersion")));
    follow_machine_type(call, pool);
    gke_apply_pool_update(pool, call->body);
    return start(call, cluster, pool, "UPGRADE_NODES");
}

/* Loads the pool that the path names, with the request's member in place of its own. */
static enum result load_with_member(struct call *call, const char *member, cJSON **cluster, cJSON **pool)
{
    TRY(gke_load_named_pool(call, cluster, pool));
    if (!json_has(call->body, member))
        return reject(call, "gke.request.missing-field", member);
    json_set(*pool, member, json_get(call->body, member));
    return OK;
}

enum result gke_set_pool_autoscaling(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(load_with_member(call, "autoscaling", &cluster, &pool));
    return start(call, cluster, pool, "UPDATE_CLUSTER");
}

enum result gke_set_pool_management(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(load_with_member(call, "management", &cluster, &pool));
    TRY(gke_judge_change(call, cluster, pool));

    struct operation plan = {.kind = GKE_MANAGE,
                             .target = gke_pool_id(cluster, pool),
                             .data = json_build("{management: %p}", json_get(pool, "management"))};
    TRY(gke_check_lasting(call, cluster, plan.target));
    return gke_start_operation(call, cluster, "SET_NODE_POOL_MANAGEMENT", plan);
}

/* An update that failed or was canceled has kept the old settings, so this only clears its error. */
enum result gke_roll_back_pool(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(gke_load_named_pool(call, &cluster, &pool));
    return start(call, cluster, pool, "UPGRADE_NODES");
}

/* It skips what is left of a blue-green upgrade's soak. Phases are not imitated, so it does that at any time. */
enum result gke_complete_upgrade(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(gke_load_named_pool(call, &cluster, &pool));
    OPERATIONS_EACH (running, operations_running(call, gke_cluster_id(cluster))) {
        if (text_equal(running->target, gke_pool_id(cluster, pool)) &&
            json_is(running->data, "type", "UPGRADE_NODES") &&
            json_is(running->data, "pools.0.upgradeSettings.strategy", "BLUE_GREEN")) {
            operation_finish(call, running);
            return call_reply(call, 200, json_new_object());
        }
    }
    return reject(call, "gke.upgrade.none-to-complete", json_string(pool, "name"));
}

enum result gke_fetch_upgrade_info(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(gke_load_named_pool(call, &cluster, &pool));

    const char *own = json_string(pool, "version");
    const char *master = json_string(cluster, "currentMasterVersion");
    cJSON *info = json_build("{autoUpgradeStatus: [%s]}",
                             json_bool(pool, "management.autoUpgrade") ? "ACTIVE" : "UPGRADE_PAUSED");
    if (!text_equal(own, master))
        json_set_string(info,
                        kubernetes_minor(own) < kubernetes_minor(master) ? "minorTargetVersion" : "patchTargetVersion",
                        master);
    return call_reply(call, 200, info);
}
