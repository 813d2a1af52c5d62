/* Creating, reading, changing and deleting agent pools. */
#include "azure/aks/change.h"
#include "azure/listing.h"

/* The cluster autoscaler sizes a VirtualMachines pool that has an autoscale profile through a header. */
static void honour_target_count(struct call *call, struct pool_change *pool)
{
    long long count;

    if (aks_is_vm_pool(pool->properties) && text_to_int(call_header(call, "Target-Count"), &count))
        aks_set_pool_count(pool->properties, (int)most(least(count, POOL_MAX_INSTANCES), 0));
}

enum result aks_put_pool(struct call *call, cJSON *cluster, struct pool_change *pool)
{
    struct aks_work work = {pool->old != NULL ? "update" : "create", cluster, pool->document};

    TRY(aks_check_preconditions(call, json_string(pool->old, "eTag")));
    TRY(aks_check_idle(call, cluster, aks_key(pool->document)));
    TRY(aks_check_change(&(struct change){call, false, cluster, cluster, pool}));
    aks_complete_pool(call, pool);
    return aks_start_on_pool(call, work, aks_transient_state(pool));
}

static enum result put_pool(struct call *call)
{
    cJSON *cluster;

    TRY(aks_load_cluster(call, &cluster));

    const char *id = aks_pool_id(cluster, call->resource);
    call->intent = document_text(call, AKS_POOL_KIND, text_lower(id)) != NULL ? "pool.update" : "pool.create";
    TRY(aks_read(call, "AgentPool", call->body));

    struct pool_change *pool = aks_prepare_pool(call, cluster, id, json_get(call->body, "properties"));
    honour_target_count(call, pool);
    TRY(aks_put_pool(call, cluster, pool));
    return call_reply(call, pool->old != NULL ? 200 : 201, aks_present_pool(call, pool->document));
}

/* Previews scale a pool this way. */
static enum result patch_pool(struct call *call)
{
    cJSON *scale = json_new_object();
    cJSON *cluster;
    cJSON *stored;

    TRY(aks_load_pool(call, &cluster, &stored));
    TRY(aks_read(call, "AgentPool", call->body));
    JSON_EACH (member, json_get(call->body, "properties")) {
        if (text_among(member->string, "count|virtualMachinesProfile"))
            json_put(scale, member->string, json_copy(member));
        else
            warn(call, "aks.request.not-patched", member->string);
    }

    struct pool_change *pool = aks_prepare_pool(call, cluster, json_string(stored, "id"), scale);
    TRY(aks_put_pool(call, cluster, pool));
    return call_reply(call, 200, aks_present_pool(call, pool->document));
}

static enum result get_pool(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    call->subject = arm_path_key(call, call->request->segments.count);

    const char *stored = document_text(call, AKS_POOL_KIND, call->subject);
    if (stored != NULL && aks_pool_shows_as_stored(call, stored))
        return call_reply_text(call, 200, JSON_TYPE, stored);
    TRY(aks_load_pool(call, &cluster, &pool));
    return call_reply(call, 200, aks_present_pool(call, pool));
}

static const cJSON *show_pool(struct call *call, const char *key)
{
    return aks_present_pool(call, document_get(call, AKS_POOL_KIND, key));
}

static enum result list_pools(struct call *call)
{
    cJSON *cluster;

    TRY(aks_load_cluster(call, &cluster));
    return arm_reply_keys(call, arm_keys(call, AKS_POOL_KIND, aks_pool_key(cluster, "")), show_pool);
}

static enum result delete_pool(struct call *call)
{
    cJSON *cluster;

    TRY(aks_load_cluster(call, &cluster));

    cJSON *pool = document_get(call, AKS_POOL_KIND, aks_pool_key(cluster, call->resource));
    if (pool == NULL)
        return call_reply(call, 204, NULL);
    TRY(aks_check_preconditions(call, json_string(pool, "properties.eTag")));
    if (!aks_is_deleting(cluster))
        TRY(aks_check_pool_removal(call, cluster, pool));

    TRY(aks_start_on_pool(call, (struct aks_work){"delete", cluster, pool}, "Deleting"));
    return call_reply(call, 202, NULL);
}

const struct route aks_pool_routes[] = {
    {"AgentPools_Get", "GET", AKS_POOL, get_pool, ROUTE_RULES, "pool.get"},
    {"AgentPools_CreateOrUpdate", "PUT", AKS_POOL, put_pool, ROUTE_RULES, "pool.create"},
    {"AgentPools_Update", "PATCH", AKS_POOL, patch_pool, ROUTE_RULES, "pool.update"},
    {"AgentPools_Delete", "DELETE", AKS_POOL, delete_pool, ROUTE_RULES, "pool.delete"},
    {"AgentPools_List", "GET", AKS_CLUSTER "/agentPools", list_pools, ROUTE_RULES, "pool.list"},
    {0},
};
