/* Names, modes and counts. */
#include "azure/aks/change.h"
#include "base/map.h"
#include "base/regex.h"

enum {
    MOST_POOLS = 100,
    FEWEST_SYSTEM_PODS = 30,
    LEAST_SYSTEM_VCPUS = 2,
    LEAST_SYSTEM_MIB = 4096,
};

enum result aks_check_pool_name(const struct change *change, const struct pool_change *pool)
{
    if (pool->old != NULL)
        return OK;
    if (!regex_matches(pool->name, "^[a-z][a-z0-9]{0,11}$"))
        TRY(violate(change->call, "aks.pool.name"));
    if (text_blank(pool->name) || text_contains(pool->name, "/"))
        return reject(change->call, "request.wrong-type", "agentPoolProfile.name", "a name");
    return OK;
}

static int count_of_mode(const struct change *change, const char *modes)
{
    int count = 0;

    JSON_EACH (properties, change->all_pools)
        count += text_among(json_string(properties, "mode"), modes);
    return count;
}

/* An Automatic cluster can run its system pods on machines that no pool shows. */
static bool needs_pools(const cJSON *cluster)
{
    return !json_is(cluster, "sku.name", "Automatic") && !json_bool(cluster, "properties.hostedSystemProfile.enabled");
}

enum result aks_check_pool_list(const struct change *change)
{
    struct call *call = change->call;
    struct map names = {0};
    int added = 0;
    bool demotes = false;
    bool lacks_system_pool = needs_pools(change->cluster) && count_of_mode(change, "System|ManagedSystem") == 0;

    for (const struct pool_change *pool = change->pools; pool != NULL; pool = pool->next) {
        if (!map_add(&names, text_lower(pool->name)))
            return reject(call, "aks.pool.listed-twice", pool->name);
        added += pool->old == NULL;
        demotes |= aks_is_system_pool(pool->old) && !aks_is_system_pool(pool->properties);
    }
    if (change->old_cluster == NULL && change->pools == NULL && lacks_system_pool)
        TRY(violate(call, "aks.cluster.no-pools"));
    if (change->old_cluster == NULL && lacks_system_pool)
        TRY(violate(call, "aks.cluster.no-system-pool"));
    if (change->old_cluster != NULL && change->of_cluster && added > 0)
        TRY(violate(call, "aks.cluster.new-pool"));
    if (demotes && lacks_system_pool)
        TRY(violate(call, "aks.pool.last-system-pool"));
    if (added > 0 && count_of_mode(change, "ManagedSystem") > 1)
        TRY(violate(call, "aks.pool.second-managed-system"));
    if (added > 0 && added + document_count(call, AKS_POOL_KIND, aks_pool_key(change->cluster, "")) > MOST_POOLS)
        TRY(violate(call, "aks.pool.too-many"));
    return OK;
}

enum result aks_check_pool_removal(struct call *call, const cJSON *cluster, const cJSON *pool)
{
    bool others = false;
    bool other_system = false;

    if (!needs_pools(cluster))
        return OK;
    JSON_EACH (other, aks_list_pools(call, cluster)) {
        if (!aks_is_deleting(other) && !text_equal(aks_key(other), aks_key(pool))) {
            others = true;
            other_system |= aks_is_system_pool(json_get(other, "properties"));
        }
    }
    if (!others)
        return violate(call, "aks.pool.only-pool");
    return aks_is_system_pool(json_get(pool, "properties")) && !other_system
               ? violate(call, "aks.pool.last-system-pool")
               : OK;
}

static void warn_of_surge(struct call *call, const struct pool_change *pool, int count)
{
    const char *setting = json_string(pool->sent, "upgradeSettings.maxSurge");
    long long surge = 0;

    if (!text_to_int(text_head(setting, '%'), &surge) || surge < 0 || surge > AKS_MOST_INSTANCES)
        return;
    if (text_ends(setting, "%"))
        surge = (count * surge + 99) / 100;
    if (count + surge > AKS_MOST_INSTANCES)
        warn(call, "aks.count.with-surge", text_int(count), text_int(surge));
}

enum result aks_check_counts(const struct change *change, const struct pool_change *pool)
{
    struct call *call = change->call;
    bool is_system = aks_is_system_pool(pool->properties);
    int count = aks_pool_count(pool->properties);
    int lowest = json_int(pool->properties, "minCount", -1);
    int highest = json_int(pool->properties, "maxCount", -1);
    int fewest = is_system && lowest < 1; /* With autoscaling, AKS judges the bounds instead. */

    if (count < fewest || count > AKS_MOST_INSTANCES)
        TRY(violate(call, "aks.count.range", text_int(count), text_int(fewest)));
    warn_of_surge(call, pool, count);
    if (!json_bool(pool->properties, "enableAutoScaling") || aks_is_vm_pool(pool->properties))
        return OK;
    if (is_system && lowest == 0)
        TRY(violate(call, "aks.autoscaling.system-minimum"));
    if (lowest < 0 || lowest > highest || highest > AKS_MOST_INSTANCES)
        TRY(violate(call, "aks.autoscaling.bounds"));
    return OK;
}

static bool is_below(int known, int needed)
{
    return known > 0 && known < needed;
}

enum result aks_check_mode(const struct change *change, const struct pool_change *pool)
{
    const struct machine *machine = pool->machine;

    if (json_is(pool->old, "mode", "ManagedSystem") && aks_pool_sets(pool, "mode"))
        TRY(violate(change->call, "aks.mode.managed-system-fixed", json_string(pool->properties, "mode")));
    if (!aks_is_system_pool(pool->properties))
        return OK;
    if (machine != NULL &&
        (is_below(machine->vcpus, LEAST_SYSTEM_VCPUS) || is_below(machine->memory_mib, LEAST_SYSTEM_MIB)))
        TRY(violate(change->call, "aks.system.size-too-small", pool->name));
    return OK;
}

enum result aks_check_max_pods(const struct change *change, const struct pool_change *pool)
{
    int pods = json_int(pool->properties, "maxPods", 0);
    long long nodes = most(aks_pool_count(pool->properties), json_int(pool->properties, "minCount", 0));

    if (aks_is_system_pool(pool->properties) && nodes > 0 && pods * nodes < FEWEST_SYSTEM_PODS)
        TRY(violate(change->call, "aks.max-pods.system-total", text_int(pods * nodes)));
    return OK;
}
