#include "google/gke/pools.h"
#include "google/common.h"

#include "google/gke/effects.h"
#include "google/gke/operations.h"
#include "google/gke/plan.h"
#include "google/gke/records.h"
#include "google/gke/sizes.h"
#include "google/gke/versions.h"
#include "google/gke/view.h"
#include "serve/rules.h"

/* Most clusters start with one, so the others are seldom read. */
static bool has_cpu_pool(struct call *call, const cJSON *cluster)
{
    struct strings ids =
        store_list_ids(call->emulator->store, call->tenant, GKE_POOL_KIND, text_printf("%s/", gke_cluster_id(cluster)));

    STRINGS_EACH (id, ids) {
        if (!gke_has_gpus(call, document_get(call, GKE_POOL_KIND, id)))
            return true;
    }
    return false;
}

static enum result check_count(struct call *call, long long per_zone, long long zones)
{
    if (per_zone < 0 || per_zone * zones > POOL_MAX_INSTANCES)
        return reject(call, "gke.pool.node-count", text_int(per_zone));
    return OK;
}

enum result gke_check_new_pool_name(struct call *call, const cJSON *cluster, const cJSON *pool)
{
    TRY(gke_check_name(call, "node_pool.name", json_string(pool, "name")));
    if (document_text(call, GKE_POOL_KIND, gke_pool_id(cluster, pool)) != NULL)
        return reject(call, "gke.pool.exists", call->tenant, gke_resource_path(gke_pool_id(cluster, pool)));
    return OK;
}

enum result gke_add_pool(struct call *call, const cJSON *cluster, cJSON *pool, bool beside_cpu_pool)
{
    struct plan *plan = gke_plan(call, cluster, pool, NULL);

    plan->beside_cpu_pool = beside_cpu_pool;
    TRY(gke_choose_node_version(call, cluster, pool, json_string(pool, "version")));
    TRY(gke_judge_pool(plan));
    TRY(check_count(call, json_int(pool, "initialNodeCount", 0), json_count(json_get(pool, "locations"))));

    struct pool *view = pool_open(call, gke_pool_id(cluster, pool));
    json_set_string(view->details, "seed", random_text(call_random(call), RANDOM_HEX, 16));
    json_set(view->details, "doomed", problem_to_json(plan->late_failure));
    gke_derive_view(plan, view);
    TRY(gke_check_reservation(call, pool, view));
    TRY(gke_check_capacity(call, view));
    gke_launch(call, view);
    pool_save(call, view);
    gke_save_pool(call, view, pool);
    return OK;
}

static enum result start(struct call *call, const cJSON *cluster, const char *type, enum pool_state state,
                         struct operation plan)
{
    pool_hold(&plan, plan.target, state);
    return gke_start_operation(call, cluster, type, plan);
}

enum result gke_create_pool(struct call *call)
{
    cJSON *pool = json_object_at(call->body, "nodePool");
    cJSON *cluster;

    call->resource = json_string(pool, "name");
    TRY(gke_load_cluster(call, &cluster));
    TRY(gke_check_new_pool_name(call, cluster, pool));

    const char *id = gke_pool_id(cluster, pool);
    TRY(gke_check_idle(call, cluster, id));
    if (json_bool(cluster, "autopilot.enabled"))
        TRY(violate(call, "gke.autopilot.node-pool"));
    TRY(gke_add_pool(call, cluster, pool, has_cpu_pool(call, cluster)));
    return start(call, cluster, "CREATE_NODE_POOL", POOL_CREATING,
                 (struct operation){.kind = GKE_CREATE, .target = id});
}

/* The members that gke_show_pool() adds. While no operation runs, they follow from the view and the API's version. */
static const char *shown_members(struct call *call, const char *id, const struct operation *running)
{
    struct record note = {call->tenant, POOL_KIND, id, call_parameter(call, "version")};

    if (running == NULL && (note.text = store_recall(call->emulator->store, note)) != NULL)
        return note.text;
    note.text = json_print(gke_show_pool(call, json_new_object(), pool_open(call, id), running));
    if (running == NULL)
        store_note(call->emulator->store, note);
    return note.text;
}

/* Clients poll this, so the cluster is read only to tell what is missing, and the pool goes out as it is stored. */
enum result gke_get_pool(struct call *call)
{
    const char *cluster_id = gke_named_cluster_id(call);
    const char *id = text_printf("%s/%s", cluster_id, call_parameter(call, "pool"));
    const char *stored = document_text(call, GKE_POOL_KIND, id);
    cJSON *cluster;
    cJSON *pool;

    if (stored == NULL)
        return gke_load_named_pool(call, &cluster, &pool);
    call->subject = id;

    const struct operation *running = operations_running(call, cluster_id);
    if (google_selects_fields(call) || text_contains(stored, "reservedResourcesConfig"))
        return call_reply(call, 200, gke_show_pool(call, json_parse_own(stored), pool_open(call, id), running));
    return call_reply_text(call, 200, JSON_TYPE, json_join(stored, shown_members(call, id, running)));
}

enum result gke_list_node_pools(struct call *call)
{
    cJSON *cluster;

    TRY(gke_load_cluster(call, &cluster));

    cJSON *pools = gke_list_pools(call, cluster);
    const struct operation *running = operations_running(call, gke_cluster_id(cluster));
    JSON_EACH (pool, pools)
        gke_show_pool(call, pool, pool_open(call, gke_pool_id(cluster, pool)), running);
    return gke_reply_list(call, "nodePools", pools);
}

enum result gke_delete_pool(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(gke_load_named_pool(call, &cluster, &pool));

    const char *id = gke_pool_id(cluster, pool);
    TRY(gke_check_idle(call, cluster, id));
    return start(call, cluster, "DELETE_NODE_POOL", POOL_DELETING,
                 (struct operation){.kind = GKE_DELETE, .target = id});
}

enum result gke_set_pool_size(struct call *call)
{
    int count = json_int(call->body, "nodeCount", 0);
    cJSON *cluster;
    cJSON *pool;

    TRY(gke_load_named_pool(call, &cluster, &pool));

    struct pool *view = pool_open(call, gke_pool_id(cluster, pool));
    cJSON *before = json_build("{targets: %p, count: %d}", json_get(view->details, "targets"), count);
    TRY(gke_check_idle(call, cluster, view->id));
    TRY(check_count(call, count, (long long)view->zones.count));
    if (json_has(view->details, "slice_size"))
        TRY(violate(call, "gke.tpu.slice-resize", view->name));
    if (view->placement == PLACEMENT_COMPACT && count > view->count)
        TRY(gke_check_compact_size(call, count));
    STRINGS_EACH (zone, view->zones)
        gke_set_target(view, zone, count);
    TRY(gke_check_capacity(call, view));
    gke_launch(call, view);
    pool_save(call, view);
    return start(call, cluster, "SET_NODE_POOL_SIZE", POOL_UPDATING,
                 (struct operation){.kind = GKE_RESIZE, .target = view->id, .data = before});
}
