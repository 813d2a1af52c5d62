#include "control/routes.h"
#include "core/pool.h"

static enum result list_pools(struct call *call)
{
    cJSON *pools = json_new_array();

    POOLS_EACH (pool, pools_list(call->emulator, control_tenant(call), ""))
        json_append(pools, pool_to_json(pool));
    return call_reply(call, 200, json_build("{pools: %p}", (void *)pools));
}

const struct route control_pool_routes[] = {
    {"ListPools", "GET", "/_drypool/pools", list_pools},
    {0},
};
