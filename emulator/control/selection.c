#include "control/selection.h"

#include "control/routes.h"
#include "pools/driver.h"
#include "pools/state.h"
#include "serve/rules.h"

const char *control_accelerator_name(const struct pool *pool)
{
    const struct accelerator *first = pool_accelerator(pool);

    if (pool->devices.count == 0)
        return "none";
    return text_or(first->device != NULL ? first->device->id : NULL, text_or(first->model, "unknown"));
}

struct pool_brief pool_brief(const struct pool *pool, const struct operation *running)
{
    return (struct pool_brief){pool->tenant,
                               pool->id,
                               {
                                   [TRAIT_CLOUD] = text_lower(pool->cloud),
                                   [TRAIT_CLUSTER] = text_lower(pool->cluster),
                                   [TRAIT_NAME] = text_lower(pool->name),
                                   [TRAIT_MACHINE] = text_lower(pool->machine),
                                   [TRAIT_ACCELERATOR] = text_lower(control_accelerator_name(pool)),
                                   [TRAIT_STATE] = pool_state_name(pool_state_under(pool, running)),
                               }};
}

struct pool_filter pool_filter_of(const struct call *call, const char *names)
{
    static const struct {
        const char *name;
        enum trait trait;
    } parameters[] = {
        {"cloud", TRAIT_CLOUD},     {"cluster", TRAIT_CLUSTER},         {"pool", TRAIT_NAME},   {"name", TRAIT_NAME},
        {"machine", TRAIT_MACHINE}, {"accelerator", TRAIT_ACCELERATOR}, {"state", TRAIT_STATE},
    };
    struct pool_filter filter = {text_or(call_query(call, "id"), NULL),
                                 arena_array(COUNT(parameters), sizeof(*filter.patterns))};

    for (size_t i = 0; i < COUNT(parameters); i++) {
        const char *pattern = call_query(call, parameters[i].name);

        if (pattern != NULL && text_among(parameters[i].name, names))
            filter.patterns[filter.count++] = (struct trait_pattern){parameters[i].trait, text_lower(pattern)};
    }
    return filter;
}

bool pool_filter_passes(const struct pool_filter *filter, const struct pool_brief *pool)
{
    for (size_t i = 0; i < filter->count; i++) {
        if (!text_matches(pool->traits[filter->patterns[i].trait], filter->patterns[i].pattern))
            return false;
    }
    return filter->id == NULL || text_equal(pool->id, filter->id);
}

struct pool *control_pools(const struct call *call)
{
    struct pool *pools = pools_list(call->emulator, control_tenant(call), text_or(call_query(call, "id"), ""));
    struct pool_filter filter = pool_filter_of(call, POOL_FILTERS);

    for (struct pool **link = &pools; *link != NULL;) {
        struct pool_brief brief = pool_brief(*link, NULL);

        if (pool_filter_passes(&filter, &brief))
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
    return pools;
}

enum result control_find_pool(struct call *call, const char *id, struct pool **pool, struct call **owner)
{
    const char *tenant = control_tenant(call);

    if (tenant == NULL || id == NULL)
        return reject(call, "control.invalid", "Name the pool by its 'tenant' and 'id', as GET pools shows them.");
    *pool = pool_find(call_new(call->emulator, NULL, tenant), id);
    *owner = *pool != NULL ? pool_owner(call->emulator, *pool) : NULL;
    if (*owner == NULL)
        return reject(call, "control.no-pool", tenant, id);
    return OK;
}

enum result control_find_clusters(struct call *call, struct cluster **clusters)
{
    const char *name = call_query(call, "cluster");

    *clusters = clusters_list(call->emulator, control_tenant(call));
    for (struct cluster **link = clusters; name != NULL && *link != NULL;) {
        if (text_equal((*link)->name, name) || text_equal((*link)->id, name))
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
    return name == NULL || *clusters != NULL ? OK : reject(call, "kube.cluster.unknown", name);
}
