/* Changes to a cluster: PUT with a ClusterUpdate, and the setters, which are short forms of it. */
#include "google/gke/clusters.h"

#include "google/api.h"
#include "google/gke/effects.h"
#include "google/gke/pools.h"
#include "google/gke/records.h"
#include "google/gke/updates.h"
#include "google/gke/versions.h"
#include "serve/constraints.h"
#include "serve/rules.h"

/* The pool that an update names, or the cluster's only one. */
static enum result load_desired_pool(struct call *call, const cJSON *cluster, const cJSON *update, cJSON **pool)
{
    const char *name = json_string(update, "desiredNodePoolId");

    if (name == NULL) {
        const cJSON *pools = gke_list_pools(call, cluster);

        if (json_count(pools) != 1)
            return reject(call, "gke.request.missing-field", "update.desiredNodePoolId");
        name = json_string(pools, "0.name");
    }
    call->intent = "pool.update";
    call->resource = name;
    return gke_load_pool(call, cluster, name, pool);
}

static void warn_of_cluster_settings(struct call *call, const cJSON *update)
{
    JSON_EACH (field, update) {
        if (!text_among(field->string, "etag|desiredNodePoolId|desiredNodeVersion|desiredNodePoolAutoscaling") &&
            !text_starts(field->string, "desiredImage"))
            warn(call, "gke.cluster.mixed-update", field->string);
    }
}

static enum result update_pool(struct call *call, const cJSON *cluster, const cJSON *update)
{
    const cJSON *autoscaling = json_get(update, "desiredNodePoolAutoscaling");
    cJSON *pool;

    TRY(load_desired_pool(call, cluster, update, &pool));
    warn_of_cluster_settings(call, update);
    if (json_has(update, "desiredNodeVersion"))
        TRY(gke_choose_node_version(call, cluster, pool, json_string(update, "desiredNodeVersion")));
    if (json_has(update, "desiredImageType"))
        json_set(pool, "config.imageType", json_get(update, "desiredImageType"));
    if (autoscaling != NULL)
        json_set(pool, "autoscaling", autoscaling);
    TRY(gke_judge_change(call, cluster, pool));
    return gke_start_update(call, cluster, gke_pool_id(cluster, pool),
                            autoscaling != NULL ? "UPDATE_CLUSTER" : "UPGRADE_NODES",
                            json_build("{pools: [%p]}", pool));
}

/* New locations are also every pool's. */
static enum result move_pools(struct call *call, cJSON *cluster, cJSON *pools)
{
    TRY(gke_check_locations(call, cluster, gke_cluster_region(cluster)));
    JSON_EACH (pool, gke_list_pools(call, cluster)) {
        json_set(pool, "locations", json_get(cluster, "locations"));
        TRY(gke_judge_change(call, cluster, pool));
        json_append(pools, pool);
    }
    return OK;
}

static enum result check_fleet(struct call *call, const char *old, const char *new)
{
    if (old == NULL || new == NULL ||
        text_equal(google_project_id(call, text_tail(old, '/')), google_project_id(call, text_tail(new, '/'))))
        return OK;
    return violate(call, "gke.cluster.other-fleet");
}

/* `cluster` may already hold changes. */
static enum result update_cluster(struct call *call, cJSON *cluster, const cJSON *update, const char *type)
{
    const cJSON *before = document_get(call, GKE_CLUSTER_KIND, gke_cluster_id(cluster));
    cJSON *pools = json_new_array();

    gke_apply_cluster_update(cluster, update);
    TRY(check_fleet(call, json_string(before, "fleet.project"), json_string(cluster, "fleet.project")));
    if (json_has(update, "desiredMasterVersion")) {
        type = "UPGRADE_MASTER";
        TRY(gke_upgrade_master(call, cluster, json_string(update, "desiredMasterVersion")));
    }
    if (json_has(update, "desiredLocations"))
        TRY(move_pools(call, cluster, pools));
    gke_fill_cluster(call, cluster, before);
    TRY(constraints_apply(call, CONSTRAINT_ROOTS({"cluster", cluster, before})));
    return gke_start_update(call, before, NULL, type, json_build("{cluster: %p, pools: %p}", cluster, pools));
}

enum result gke_update_cluster(struct call *call)
{
    const cJSON *update = json_get(call->body, "update");
    cJSON *cluster;

    TRY(gke_load_cluster(call, &cluster));
    if (update == NULL)
        return reject(call, "gke.request.missing-field", "update");
    if (gke_is_empty_update(update))
        TRY(violate(call, "gke.cluster.empty-update"));
    TRY(gke_check_etag(call, update, cluster));
    if (json_has(update, "desiredNodeVersion") || json_has(update, "desiredImageType") ||
        json_has(update, "desiredNodePoolAutoscaling"))
        return update_pool(call, cluster, update);
    return update_cluster(call, cluster, update, "UPDATE_CLUSTER");
}

enum result gke_call_cluster_setter(struct call *call)
{
    const struct gke_method *method = call->route->data;
    const char *fingerprint = json_string(call->body, "labelFingerprint");
    const cJSON *value = json_get(call->body, method->field);
    cJSON *update = json_new_object();
    cJSON *cluster;

    TRY(gke_load_cluster(call, &cluster));
    if (fingerprint != NULL && !json_is(cluster, "labelFingerprint", fingerprint))
        TRY(violate(call, "gke.cluster.stale-fingerprint", fingerprint));
    if (method->path != NULL)
        json_set(cluster, method->path, value);
    else if (value != NULL)
        json_add(update, method->desired, value);
    else
        return reject(call, "gke.request.missing-field", method->field);
    return update_cluster(call, cluster, update, method->operation_type);
}
