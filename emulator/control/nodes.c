#include "kube/nodes.h"
#include "control/query.h"
#include "control/routes.h"
#include "control/selection.h"
#include "gpu/devices_json.h"
#include "kube/listing.h"
#include "serve/rules.h"

enum {
    MOST_NODES = 500, /* In one answer about a pool. */
};

static enum result list_nodes(struct call *call)
{
    struct query query = {kind_built_in("nodes"), .pool = call_query(call, "pool")};
    struct cluster *clusters;

    TRY(control_find_clusters(call, &clusters));
    TRY(query_read_selectors(call, &query));
    return listing_reply(call, clusters, &query);
}

static cJSON *show_node(const struct site *site, const struct entry *entry)
{
    const struct equipment *equipment = nodes_equipment(site, entry);
    cJSON *shown = json_new_object();

    gpu_devices_show(equipment->devices, shown);
    return json_build("{node: %p, accelerators: %p, warnings: %p, dra: %p}", nodes_object(site, entry),
                      json_get(shown, "accelerators"), equipment->warnings,
                      equipment->publishes_gpus ? cJSON_CreateTrue() : NULL);
}

static enum result list_pool_nodes(struct call *call)
{
    cJSON *nodes = json_new_array();
    struct window window = {.limit = MOST_NODES};
    struct pool *pool;
    struct call *owner;

    TRY(control_query_check(call, "tenant|id|name|offset|limit"));
    TRY(control_query_window(call, &window));
    TRY(control_find_pool(call, call_query(call, "id"), &pool, &owner));
    window.limit = least(window.limit, MOST_NODES);

    struct site *site = site_reopen(call->emulator, pool->tenant, pool->cluster_id);
    struct entries entries = site != NULL ? nodes_entries(site) : (struct entries){0};
    for (size_t i = 0; i < entries.count; i++) {
        const struct entry *entry = &entries.items[i];

        if (text_equal(entry->cohort->pool->id, pool->id) && control_query_covers(call, "name", entry->key) &&
            window_takes_next(&window))
            json_append(nodes, show_node(site, entry));
    }
    return call_reply(call, 200, json_build("{nodes: %p, total: %lld}", nodes, window.total));
}

const struct route control_node_routes[] = {
    {"ListNodes", "GET", "/_drypool/nodes", list_nodes},
    {"ListPoolNodes", "GET", "/_drypool/pools/nodes", list_pool_nodes},
    {0},
};
