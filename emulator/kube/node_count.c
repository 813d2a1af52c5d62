#include "kube/node_count.h"

#include "kube/nodes.h"
#include "pools/driver.h"

/* Listing a cluster's Nodes is dear, so this has no `items` unless a user has deleted one. */
static const struct entries *survivors_of(struct call *owner, const char *cluster_id, struct map *known)
{
    const char *key = text_printf("%s %s", owner->tenant, cluster_id);
    struct entries *entries = map_get(known, key);

    if (entries != NULL)
        return entries;
    entries = NEW(struct entries);
    map_put(known, key, entries);

    const struct cluster *cluster = nodes_any_removed(owner, cluster_id) ? cluster_find(owner, cluster_id) : NULL;
    if (cluster != NULL)
        *entries = nodes_entries(site_open(owner, cluster));
    return entries;
}

int node_count(struct emulator *emulator, const struct pool *pool, struct map *known)
{
    struct call *owner = pool_owner(emulator, pool);
    struct cohorts cohorts = {0};
    int count = 0;

    if (owner == NULL)
        return 0;

    const struct entries *survivors = survivors_of(owner, pool->cluster_id, known);
    if (survivors->items != NULL) {
        for (size_t i = 0; i < survivors->count; i++)
            count += text_equal(survivors->items[i].cohort->pool->id, pool->id);
        return count;
    }
    cohorts_add_pool(&cohorts, owner, pool, NEW(struct software));
    for (size_t i = 0; i < cohorts.count; i++)
        count += cohorts.items[i].run->count;
    return count;
}
