/* A pool's POST actions. */
#include "azure/aks/machines.h"
#include "base/map.h"

enum result aks_delete_machines(struct call *call, const cJSON *cluster, cJSON *pool, struct strings names,
                                instance_namer *name_of, const char *provider)
{
    struct pool *view = pool_open(call, aks_key(pool));
    struct instances instances = aks_machines(view);
    struct map by_name = {0};
    int count = aks_pool_count(json_get(pool, "properties"));

    for (size_t i = 0; i < instances.count; i++)
        map_put(&by_name, text_lower(name_of(view, &instances.items[i])), &instances.items[i]);
    if (names.count == 0)
        return reject(call, "aks.machine.not-found", "", view->name);
    STRINGS_EACH (name, names) {
        const struct instance *instance = map_get(&by_name, text_lower(name));

        if (instance == NULL)
            return reject(call, "aks.machine.not-found", name, view->name);
        count -= aks_remove_machine(view, instance->ordinal);
    }
    pool_save(call, view);
    aks_set_pool_count(json_get(pool, "properties"), (int)most(count, 0));
    TRY(aks_start_on_pool(call, (struct aks_work){"update", cluster, pool, provider}, "Scaling"));
    return call_reply(call, 202, NULL);
}

static enum result load_idle_pool(struct call *call, cJSON **cluster, cJSON **pool)
{
    TRY(aks_load_pool(call, cluster, pool));
    TRY(aks_check_idle(call, *cluster, aks_key(*pool)));
    return aks_is_stopped(*cluster) ? violate(call, "aks.power.cluster-stopped") : OK;
}

static enum result delete_machines(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(load_idle_pool(call, &cluster, &pool));
    TRY(call_check_schema(call, "aks", "AgentPoolDeleteMachinesParameter", call->body));

    struct strings names = json_strings(call->body, "machineNames");
    if (!json_is(pool, "properties.mode", "Machines"))
        return aks_delete_machines(call, cluster, pool, names, aks_node_name, AKS_PROVIDER);
    TRY(aks_remove_singles(call, cluster, pool, names));
    TRY(aks_start_on_pool(call, (struct aks_work){"update", cluster, pool}, "Scaling"));
    return call_reply(call, 202, NULL);
}

static enum result upgrade_image(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(load_idle_pool(call, &cluster, &pool));

    /* The catalog has one image for each OS, so the pool already has the newest. */
    TRY(aks_start_on_pool(call, (struct aks_work){"update", cluster, pool}, "Upgrading"));
    return call_reply(call, 202, aks_present_pool(call, pool));
}

/* It cuts short the wait of a blue-green upgrade. With none under way, there is nothing left to do. */
static enum result complete_upgrade(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(aks_load_pool(call, &cluster, &pool));
    if (!json_is(pool, "properties.upgradeStrategy", "BlueGreen") ||
        !json_is(pool, "properties.provisioningState", "Upgrading"))
        return call_reply(call, 204, NULL);
    OPERATIONS_EACH (running, operations_running(call, aks_key(cluster))) {
        if (text_equal(running->target, aks_key(pool))) {
            operation_finish(call, running);
            arm_link_operation(call, running, AKS_PROVIDER, json_string(cluster, "location"));
            return call_reply(call, 202, NULL);
        }
    }
    TRY(aks_check_idle(call, cluster, aks_key(pool)));
    return call_reply(call, 204, NULL);
}

static enum result abort_pool(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(aks_load_pool(call, &cluster, &pool));
    return aks_abort(call, cluster, pool);
}

const struct route aks_pool_action_routes[] = {
    {"AgentPools_AbortLatestOperation", "POST", AKS_POOL "/abort", abort_pool, ROUTE_RULES},
    {"AgentPools_UpgradeNodeImageVersion", "POST", AKS_POOL "/upgradeNodeImageVersion", upgrade_image, ROUTE_RULES,
     "pool.update"},
    {"AgentPools_CompleteUpgrade", "POST", AKS_POOL "/completeUpgrade", complete_upgrade, ROUTE_RULES, "pool.update"},
    {"AgentPools_DeleteMachines", "POST", AKS_POOL "/deleteMachines", delete_machines, ROUTE_RULES, "pool.update"},
    {0},
};
