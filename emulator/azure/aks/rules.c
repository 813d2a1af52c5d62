/* The order of AKS's rules. Azure's own is unknown, so where two apply the answer is drypool's choice. */
#include "azure/aks/change.h"
#include "base/map.h"
#include "serve/constraints.h"

static enum result check_pool_constraints(const struct change *change, const struct pool_change *pool)
{
    const cJSON *name = json_new_string(pool->name);
    const struct machine *old_machine =
        pool->old != NULL ? catalog_machine(change->call, aks_pool_size(pool->old)) : NULL;

    return constraints_apply(change->call,
                             CONSTRAINT_ROOTS({"pool", pool->properties, pool->old}, {"name", name, name},
                                              {"sent", pool->sent}, {"cluster", change->cluster, change->old_cluster},
                                              {"size", json_new_string(aks_pool_size(pool->properties))},
                                              {"machine", catalog_facts(pool->machine), catalog_facts(old_machine)}));
}

static enum result check_cluster_constraints(const struct change *change)
{
    return constraints_apply(change->call, CONSTRAINT_ROOTS({"cluster", change->cluster, change->old_cluster},
                                                            {"pools", change->all_pools}));
}

static cJSON *all_pools_after(const struct change *change)
{
    cJSON *pools = json_new_array();
    struct map listed = {0};

    for (const struct pool_change *pool = change->pools; pool != NULL; pool = pool->next) {
        map_add(&listed, pool->name);
        json_append(pools, json_copy(pool->properties));
    }
    JSON_EACH (stored, aks_list_pools(change->call, change->cluster)) {
        if (map_get(&listed, json_string(stored, "name")) == NULL && !aks_is_deleting(stored))
            json_append(pools, json_get(stored, "properties"));
    }
    return pools;
}

static const struct {
    pool_rule *each_pool;
    cluster_rule *cluster; /* Only in a PUT of the cluster. */
    cluster_rule *always;
} steps[] = {
    {aks_check_mig},
    {aks_check_driver},
    {aks_check_gpu_os},
    {aks_check_size},
    {aks_check_pool_name},
    {.cluster = check_cluster_constraints},
    {.always = aks_check_pool_list},
    {aks_check_counts},
    {aks_check_mode},
    {aks_check_labels},
    {aks_check_taints},
    {aks_check_spot},
    {aks_check_disk},
    {aks_check_zones},
    {.cluster = aks_check_cluster_version},
    {aks_check_pool_version},
    {.cluster = aks_check_cluster_upgrade},
    {.always = aks_check_running},
    {aks_check_power},
    {aks_check_fixed_pool_fields},
    {.cluster = aks_check_fixed_cluster_fields},
    {check_pool_constraints},
    {aks_check_max_pods},
    {aks_check_local_dns},
    {aks_check_image},
    {aks_check_references},
    {aks_check_addresses},
};

enum result aks_check_change(struct change *change)
{
    change->all_pools = all_pools_after(change);
    for (size_t i = 0; i < COUNT(steps); i++) {
        for (const struct pool_change *pool = change->pools; pool != NULL && steps[i].each_pool != NULL;
             pool = pool->next)
            TRY(steps[i].each_pool(change, pool));
        if (steps[i].cluster != NULL && change->of_cluster)
            TRY(steps[i].cluster(change));
        if (steps[i].always != NULL)
            TRY(steps[i].always(change));
    }
    return OK;
}

const char *aks_field_path(const struct change *change, const char *field)
{
    return text_printf("%s.%s", change->of_cluster ? "agentPoolProfile" : "properties", field);
}
