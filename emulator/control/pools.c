/* The pools of all clouds in their neutral view, and changes to them behind the client's back. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "control/census.h"
#include "control/query.h"
#include "control/routes.h"
#include "control/selection.h"
#include "kube/node_count.h"
#include "kube/outlook.h"
#include "pools/driver.h"
#include "pools/state.h"
#include "serve/rules.h"

#define LIST_FILTERS POOL_FILTERS "|name|state"

struct listed {
    long long order;
    const struct pool_brief *brief;
};

static cJSON *show(const struct pool *pool, enum pool_state state)
{
    cJSON *json = pool_to_json(pool);

    json_set_string(json, "state", pool_state_name(state));
    if (state == POOL_DEGRADED && pool->problem == NULL)
        json_set_string(json, "problem",
                        text_printf("%d of its %d nodes could not be launched.", instances_missing(pool), pool->count));
    return json;
}

/* What a list has read of tenants and clusters, so as not to read it again for each pool. */
struct known {
    struct map operations;
    struct map nodes;
    struct map outlooks;
};

static cJSON *show_in_list(struct call *owner, const struct pool *pool, struct known *known)
{
    if (map_get(&known->operations, pool->tenant) == NULL)
        map_put(&known->operations, pool->tenant, operations_running(owner, NULL));

    cJSON *json = show(pool, pool_state_under(pool, map_get(&known->operations, pool->tenant)));
    json_set_int(json, "registered", node_count(owner->emulator, pool, &known->nodes));
    json_set_number(json, "node_hours", round(pool_node_hours(owner, pool) * 1e4) / 1e4);
    json_assign(json, outlook_of(owner->emulator, pool, &known->outlooks));
    return json;
}

static int compare_age(const void *a, const void *b)
{
    long long left = ((const struct listed *)a)->order;
    long long right = ((const struct listed *)b)->order;

    return (left > right) - (left < right);
}

/* Oldest first, and at least as many as the window reaches to. Sets `*total` to the number of all that pass. */
static struct listed *choose(struct census census, struct pool_filter filter, struct window window, size_t *count,
                             long long *total)
{
    struct listed *chosen = NULL;
    long long newest = 0;

    for (size_t i = 0; i < census.count; i++) {
        for (size_t j = 0; j < census.items[i]->pool_count; j++) {
            const struct pool_brief *brief = &census.items[i]->pools[j];

            if (!pool_filter_passes(&filter, brief))
                continue;
            ++*total;
            if (brief->order > newest && (long long)*count - window.offset >= window.limit)
                continue;
            newest = most(newest, brief->order);
            chosen = arena_grow(chosen, *count, sizeof(*chosen));
            chosen[(*count)++] = (struct listed){brief->order, brief};
        }
    }
    if (chosen != NULL)
        qsort(chosen, *count, sizeof(*chosen), compare_age);
    return chosen;
}

static enum result list_pools(struct call *call)
{
    cJSON *pools = json_new_array();
    struct window window = {.limit = LLONG_MAX};
    struct known known = {0};
    struct census census;
    size_t count = 0;
    long long total = 0;

    TRY(control_query_check(call, LIST_FILTERS "|offset|limit"));
    TRY(control_query_window(call, &window));
    if (!census_take(call, &census))
        return OK;

    const struct listed *chosen = choose(census, pool_filter_of(call, LIST_FILTERS), window, &count, &total);
    for (size_t i = 0; i < count; i++) {
        if (!window_takes_next(&window))
            continue;

        struct call *owner = call_new(call->emulator, NULL, chosen[i].brief->tenant);
        const struct pool *pool = pool_find(owner, chosen[i].brief->id);
        if (pool != NULL)
            json_append(pools, show_in_list(owner, pool, &known));
    }
    return call_reply(call, 200, json_build("{pools: %p, total: %lld}", pools, total));
}

static enum result resize_pool(struct call *call)
{
    int count = cJSON_IsNumber(json_get(call->body, "count")) ? json_int(call->body, "count", -1) : -1;
    struct pool *pool;
    struct call *owner;

    TRY(control_check_members(call, "tenant|id|count"));
    if (count < 0 || count > POOL_MAX_INSTANCES)
        return reject(call, "control.invalid",
                      text_printf("'count' must be a whole number from 0 to %d.", POOL_MAX_INSTANCES));
    TRY(control_find_pool(call, json_string(call->body, "id"), &pool, &owner));
    if (!pool_resize(owner, pool, count))
        return reject(call, "control.pool-deleting", pool->id);
    TRY(control_find_pool(call, json_string(call->body, "id"), &pool, &owner));
    return call_reply(call, 200, show(pool, pool_state(owner, pool)));
}

static enum result delete_pool(struct call *call)
{
    struct pool *pool;
    struct call *owner;

    TRY(control_check_members(call, "tenant|id"));
    TRY(control_find_pool(call, json_string(call->body, "id"), &pool, &owner));
    owner->cloud->pools->remove(owner, pool);
    return call_reply(call, 200, json_new_object());
}

const struct route control_pool_routes[] = {
    {"ListPools", "GET", "/_drypool/pools", list_pools},
    {"ResizePool", "POST", "/_drypool/pools/resize", resize_pool},
    {"DeletePool", "POST", "/_drypool/pools/delete", delete_pool},
    {0},
};
