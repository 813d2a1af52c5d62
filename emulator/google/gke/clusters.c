#include "google/gke/clusters.h"

#include "google/gke/defaults.h"
#include "google/gke/effects.h"
#include "google/gke/operations.h"
#include "google/gke/plan.h"
#include "google/gke/pools.h"
#include "google/gke/records.h"
#include "google/gke/versions.h"
#include "google/offers.h"
#include "serve/clock.h"
#include "serve/constraints.h"
#include "serve/rules.h"
#include "wire/fixture.h"

enum {
    REGIONAL_ZONES = 3,
    /* Each pool of a create is weighed against all before it. */
    MOST_POOLS_IN_CREATE = 200,
};

/* Takes the pools out of a new cluster's document. */
static enum result take_pools(struct call *call, cJSON *cluster, cJSON **pools)
{
    *pools = json_copy(json_get(cluster, "nodePools"));
    if (json_bool(cluster, "autopilot.enabled")) {
        *pools = NULL;
    } else if (*pools == NULL) {
        if (json_int(cluster, "initialNodeCount", 0) <= 0)
            TRY(violate(call, "gke.cluster.no-nodes"));
        *pools = json_build("[{name: 'default-pool', initialNodeCount: %p, config: %p}]",
                            json_get(cluster, "initialNodeCount"), json_get(cluster, "nodeConfig"));
    } else if (json_has(cluster, "nodeConfig")) {
        TRY(violate(call, "gke.cluster.config-and-pools"));
    }
    json_remove(cluster, "nodePools");
    json_remove(cluster, "nodeConfig");
    if (json_count(*pools) > MOST_POOLS_IN_CREATE)
        return reject(call, "request.too-large", text_printf("%d pools in one request", MOST_POOLS_IN_CREATE));
    return OK;
}

static void fill_locations(cJSON *cluster)
{
    const char *location = json_string(cluster, "location");
    struct strings zones = google_zones(location);

    zones.count = (size_t)least((long long)zones.count, REGIONAL_ZONES);
    if (!json_has(cluster, "locations"))
        json_set(cluster, "locations", zones.count > 0 ? json_new_strings(zones) : json_build("[%s]", location));
}

static void add_identity(struct call *call, cJSON *cluster)
{
    struct random *random = call_random(call);

    json_set_string(cluster, "id", random_text(random, RANDOM_HEX, 64));
    json_set_string(cluster, "etag", random_uuid(random));
    json_set_string(cluster, "createTime", text_replace(moment_format(clock_now(call), 0), "Z", "+00:00"));
    json_set_string(cluster, "status", "PROVISIONING");
}

enum result gke_create_cluster(struct call *call)
{
    cJSON *cluster = json_object_at(call->body, "cluster");
    cJSON *pools;

    call->resource = json_string(cluster, "name");
    TRY(gke_check_name(call, "cluster.name", call->resource));
    gke_strip(cluster, fixture("gke/cluster_output_only"));
    json_set_string(cluster, "location", call_parameter(call, "location"));
    json_set_string(cluster, "zone", call_parameter(call, "location"));

    const char *id = gke_cluster_id(cluster);
    if (document_text(call, GKE_CLUSTER_KIND, id) != NULL)
        return reject(call, "gke.cluster.exists", call->tenant, gke_resource_path(id));
    TRY(take_pools(call, cluster, &pools));
    TRY(gke_choose_first_version(call, cluster));
    fill_locations(cluster);
    TRY(gke_check_locations(call, cluster, gke_cluster_region(cluster)));
    add_identity(call, cluster);
    gke_fill_cluster(call, cluster, NULL);
    TRY(constraints_apply(call, CONSTRAINT_ROOTS({"cluster", cluster})));
    TRY(gke_connect_cluster(call, cluster));
    gke_save_cluster(call, cluster);

    bool has_cpu_pool = false;
    JSON_EACH (pool, pools)
        has_cpu_pool |= !gke_has_gpus(call, pool);
    JSON_EACH (pool, pools) {
        TRY(gke_check_new_pool_name(call, cluster, pool));
        TRY(gke_add_pool(call, cluster, pool, has_cpu_pool));
    }

    struct operation plan = {.kind = GKE_CREATE, .target = id, .failure = gke_range_clash(call, cluster)};
    gke_hold_pools(&plan, cluster, pools, POOL_CREATING);
    return gke_start_operation(call, cluster, "CREATE_CLUSTER", plan);
}

enum result gke_get_cluster(struct call *call)
{
    cJSON *cluster;

    TRY(gke_load_cluster(call, &cluster));
    call->subject = gke_cluster_id(cluster);
    return call_reply(call, 200, gke_show_cluster(call, cluster));
}

enum result gke_list_clusters(struct call *call)
{
    const char *location = call_parameter(call, "location");
    cJSON *clusters =
        document_list(call, GKE_CLUSTER_KIND, text_equal(location, "-") ? "" : text_printf("%s/", location));

    JSON_EACH (cluster, clusters)
        gke_show_cluster(call, cluster);
    return gke_reply_list(call, "clusters", clusters);
}

enum result gke_delete_cluster(struct call *call)
{
    cJSON *cluster;

    TRY(gke_load_cluster(call, &cluster));

    const char *id = gke_cluster_id(cluster);
    TRY(gke_check_idle(call, cluster, id));
    gke_mark_cluster(call, cluster, "STOPPING");

    struct operation plan = {.kind = GKE_DELETE, .target = id};
    gke_hold_pools(&plan, cluster, gke_list_pools(call, cluster), POOL_DELETING);
    return gke_start_operation(call, cluster, "DELETE_CLUSTER", plan);
}
