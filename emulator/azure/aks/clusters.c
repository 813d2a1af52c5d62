/* Creating, reading, changing and deleting clusters. */
#include "azure/aks/change.h"
#include "azure/listing.h"
#include "wire/fixture.h"

enum {
    /* Ten times what AKS takes. It bounds the work that is done before that rule is reached. */
    MOST_PROFILES_READ = 1000,
};

static enum result prepare_pools(struct change *change, const cJSON *profiles)
{
    struct pool_change **link = &change->pools;

    if (json_count(profiles) > MOST_PROFILES_READ)
        return reject(change->call, "request.wrong-type", "properties.agentPoolProfiles", "a shorter list");
    JSON_EACH (profile, profiles) {
        *link = aks_prepare_pool(change->call, change->cluster,
                                 aks_pool_id(change->cluster, json_string(profile, "name")), profile);
        link = &(*link)->next;
    }
    return OK;
}

static const char *transient_state(const struct change *change)
{
    const char *version = json_string(change->cluster, "properties.currentKubernetesVersion");

    if (change->old_cluster == NULL)
        return "Creating";
    if (!json_is(change->old_cluster, "properties.currentKubernetesVersion", version))
        return "Upgrading";
    for (const struct pool_change *pool = change->pools; pool != NULL; pool = pool->next) {
        if (text_equal(aks_transient_state(pool), "Scaling"))
            return "Scaling";
    }
    return "Updating";
}

/* This one answer has no ETags. */
static enum result reply_created(struct call *call, cJSON *shown)
{
    json_remove(shown, "eTag");
    JSON_EACH (profile, json_get(shown, "properties.agentPoolProfiles"))
        json_remove(profile, "eTag");
    return call_reply(call, 201, shown);
}

/* The answer to a PUT repeats a pool's empty labels and tags, which a read leaves out. */
static void echo_empty_maps(cJSON *shown, const cJSON *sent)
{
    JSON_EACH (profile, json_get(sent, "properties.agentPoolProfiles")) {
        cJSON *answer =
            json_find(json_get(shown, "properties.agentPoolProfiles"), "name", json_string(profile, "name"));

        JSON_EACH (member, answer != NULL ? profile : NULL) {
            if (text_among(member->string, "nodeLabels|tags") && cJSON_IsObject(member))
                json_object_at(answer, member->string);
        }
    }
}

/* Pools that the operation leaves alone get a new ETag all the same. */
static enum result start_update(struct call *call, cJSON *cluster, const char *state, struct aks_work work)
{
    json_set_string(cluster, "properties.provisioningState", state);
    json_set_string(cluster, "eTag", random_uuid(call_random(call)));
    aks_save_cluster(call, cluster);
    JSON_EACH (pool, text_equal(work.verb, "create") ? NULL : aks_list_pools(call, cluster)) {
        if (json_find(work.plan.holds, "id", aks_key(pool)) != NULL)
            continue;
        json_set_string(pool, "properties.eTag", random_uuid(call_random(call)));
        document_put(call, AKS_POOL_KIND, aks_key(pool), pool);
    }
    aks_start(call, work);

    cJSON *shown = aks_present_cluster(call, cluster);
    echo_empty_maps(shown, call->body);
    return text_equal(work.verb, "create") ? reply_created(call, shown) : call_reply(call, 200, shown);
}

static enum result apply(const struct change *change)
{
    struct call *call = change->call;
    cJSON *cluster = change->cluster;
    struct aks_work work = {change->old_cluster != NULL ? "update" : "create", cluster};

    for (struct pool_change *pool = change->pools; pool != NULL; pool = pool->next) {
        aks_complete_pool(call, pool);
        TRY(aks_begin_pool_change(call, &work, pool->document, aks_transient_state(pool)));
    }
    arm_add_managed_group(call, json_string(cluster, "properties.nodeResourceGroup"), json_string(cluster, "location"),
                          json_string(cluster, "id"));
    if (json_is(change->old_cluster, "properties.provisioningState", "Succeeded"))
        aks_equip_cluster(call, cluster);
    return start_update(call, cluster, transient_state(change), work);
}

static enum result put_cluster(struct call *call)
{
    struct change change = {call, .of_cluster = true};
    cJSON *old;

    TRY(aks_find_cluster(call, &old));
    call->intent = old != NULL ? "cluster.update" : "cluster.create";
    TRY(aks_read(call, "ManagedCluster", call->body));
    TRY(arm_settle_location(call, call->body, old));
    TRY(aks_check_preconditions(call, json_string(old, "eTag")));
    if (old != NULL)
        TRY(aks_check_idle(call, old, NULL));

    change.old_cluster = old;
    change.cluster = aks_prepare_cluster(call, old, call->body);
    TRY(prepare_pools(&change, json_get(call->body, "properties.agentPoolProfiles")));
    TRY(aks_check_change(&change));
    return apply(&change);
}

static enum result patch_cluster(struct call *call)
{
    cJSON *cluster;

    TRY(aks_load_cluster(call, &cluster));
    TRY(call_check_schema(call, "aks", "TagsObject", call->body));
    TRY(aks_check_preconditions(call, json_string(cluster, "eTag")));
    TRY(aks_check_idle(call, cluster, NULL));
    json_drop_nulls(call->body);
    if (json_has(call->body, "tags"))
        json_set(cluster, "tags", json_get(call->body, "tags"));
    aks_drop_empty(cluster, fixture("azure/aks/cluster_not_empty"));
    return start_update(call, cluster, "Updating", (struct aks_work){"update", cluster});
}

static enum result get_cluster(struct call *call)
{
    cJSON *cluster;

    TRY(aks_load_cluster(call, &cluster));
    call->subject = aks_key(cluster);
    return call_reply(call, 200, aks_present_cluster(call, cluster));
}

static const cJSON *show_cluster(struct call *call, const char *key)
{
    return aks_present_cluster(call, document_get(call, AKS_CLUSTER_KIND, key));
}

static enum result list_clusters(struct call *call)
{
    cJSON *group = NULL;

    if (call_parameter(call, "group") != NULL)
        TRY(arm_load_group(call, &group));
    return arm_reply_keys(call, arm_keys(call, AKS_CLUSTER_KIND, text_printf("%s/", aks_key(group))), show_cluster);
}

static enum result delete_cluster(struct call *call)
{
    cJSON *cluster;

    TRY(aks_find_cluster(call, &cluster));
    if (cluster == NULL)
        return call_reply(call, 204, NULL);
    TRY(aks_check_preconditions(call, json_string(cluster, "eTag")));

    struct aks_work work = {"delete", cluster};
    JSON_EACH (pool, aks_list_pools(call, cluster))
        TRY(aks_begin_pool_change(call, &work, pool, "Deleting"));
    json_set_string(cluster, "properties.provisioningState", "Deleting");
    aks_save_cluster(call, cluster);
    aks_start(call, work);
    return call_reply(call, 202, NULL);
}

const struct route aks_cluster_routes[] = {
    {"ManagedClusters_Get", "GET", AKS_CLUSTER, get_cluster, ROUTE_RULES, "cluster.get"},
    {"ManagedClusters_CreateOrUpdate", "PUT", AKS_CLUSTER, put_cluster, ROUTE_RULES, "cluster.create"},
    {"ManagedClusters_UpdateTags", "PATCH", AKS_CLUSTER, patch_cluster, ROUTE_RULES, "cluster.update"},
    {"ManagedClusters_Delete", "DELETE", AKS_CLUSTER, delete_cluster, ROUTE_RULES, "cluster.delete"},
    {"ManagedClusters_ListByResourceGroup", "GET", AKS_CLUSTERS, list_clusters, ROUTE_RULES, "cluster.list"},
    {"ManagedClusters_List", "GET", ARM_SUBSCRIPTION "/providers/" AKS_PROVIDER "/managedClusters", list_clusters,
     ROUTE_RULES, "cluster.list"},
    {0},
};
