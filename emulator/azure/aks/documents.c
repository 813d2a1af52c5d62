/* Finding, reading and removing the documents of clusters and pools. */
#include "azure/aks/aks.h"
#include "pools/cluster.h"

#define MANUAL_SCALE "virtualMachinesProfile.scale.manual"

enum {
    CLUSTER_PATH_SEGMENTS = 8,
};

const char *aks_key(const cJSON *document)
{
    return text_lower(text_or(json_string(document, "id"), ""));
}

const char *aks_pool_key(const cJSON *cluster, const char *name)
{
    return text_printf("%s/agentpools/%s", aks_key(cluster), text_lower(text_or(name, "")));
}

enum result aks_find_cluster(struct call *call, cJSON **cluster)
{
    cJSON *group;

    *cluster = document_get(call, AKS_CLUSTER_KIND, arm_path_key(call, CLUSTER_PATH_SEGMENTS));
    return *cluster != NULL ? OK : arm_load_group(call, &group);
}

enum result aks_load_cluster(struct call *call, cJSON **cluster)
{
    TRY(aks_find_cluster(call, cluster));
    if (*cluster != NULL)
        return OK;
    return reject(call, "arm.resource.not-found",
                  text_printf(AKS_PROVIDER "/managedClusters/%s", call_parameter(call, "cluster")),
                  call_parameter(call, "group"));
}

enum result aks_load_pool(struct call *call, cJSON **cluster, cJSON **pool)
{
    call->resource = call_parameter(call, "pool");
    TRY(aks_load_cluster(call, cluster));
    *pool = document_get(call, AKS_POOL_KIND, aks_pool_key(*cluster, call->resource));
    return *pool != NULL ? OK
                         : reject(call, "aks.pool.not-found", call->resource, call->tenant,
                                  call_parameter(call, "group"), json_string(*cluster, "name"));
}

cJSON *aks_list_pools(struct call *call, const cJSON *cluster)
{
    return document_list(call, AKS_POOL_KIND, aks_pool_key(cluster, ""));
}

cJSON *aks_list_singles(struct call *call, const char *cluster_key, const char *pool)
{
    return document_list(call, AKS_POOL_KIND, text_printf("%s/machines/%s/", cluster_key, text_lower(pool)));
}

void aks_save_cluster(struct call *call, const cJSON *cluster)
{
    document_put(call, AKS_CLUSTER_KIND, aks_key(cluster), cluster);
    cluster_save(call,
                 (struct cluster){aks_key(cluster), json_string(cluster, "name"), json_string(cluster, "location"),
                                  json_string(cluster, "properties.currentKubernetesVersion"),
                                  json_string(cluster, "properties.fqdn")});
}

void aks_cluster_remove(struct call *call, const cJSON *cluster)
{
    const char *key = aks_key(cluster);

    document_delete(call, AKS_CLUSTER_KIND, key);
    document_delete_prefix(call, AKS_POOL_KIND, text_printf("%s/", key));
    document_delete_prefix(call, AKS_FORMER_KIND, text_printf("%s/", key));
    cluster_delete(call, key);
    arm_remove_resources(call, key);
    arm_remove_managed_group(call, json_string(cluster, "properties.nodeResourceGroup"), json_string(cluster, "id"));
}

static void forget_pool(struct call *call, const char *key)
{
    document_delete(call, AKS_POOL_KIND, key);
    document_delete(call, AKS_FORMER_KIND, key);
    pool_delete(call, key);
}

void aks_remove_pool(struct call *call, struct pool *view)
{
    if (json_is(view->details, "mode", "machines")) {
        JSON_EACH (single, aks_list_singles(call, view->cluster_id, view->name))
            forget_pool(call, aks_key(single));
    }
    forget_pool(call, view->id);
}

/* A precondition is `*` or a list of ETags. */
static bool names_etag(const char *header, const char *etag)
{
    struct strings tags = strings_split(text_replace(header, "\"", ""), ',');

    STRINGS_EACH (tag, tags) {
        if (text_equal(text_trim(tag), "*") || text_equal(text_trim(tag), etag))
            return true;
    }
    return false;
}

enum result aks_check_preconditions(struct call *call, const char *etag)
{
    const char *wanted = text_replace(call_header(call, "If-Match"), "\"", "");

    if (!text_blank(wanted) && etag == NULL)
        TRY(violate(call, "aks.etag.no-resource"));
    if (!text_blank(wanted) && etag != NULL && !names_etag(wanted, etag))
        TRY(violate(call, "aks.etag.mismatch", wanted));
    if (etag != NULL && text_equal(call->request->method, "PUT") &&
        names_etag(call_header(call, "If-None-Match"), etag))
        TRY(violate(call, "aks.etag.exists"));
    return OK;
}

bool aks_is_vm_pool(const cJSON *properties)
{
    return json_is(properties, "type", "VirtualMachines") && json_has(properties, "virtualMachinesProfile.scale");
}

/* The autoscale profile is an object in some api-versions and a list in others. */
static const cJSON *first_scale_profile(const cJSON *properties)
{
    const cJSON *automatic = json_get(properties, "virtualMachinesProfile.scale.autoscale");

    if (json_has(properties, MANUAL_SCALE ".0"))
        return json_get(properties, MANUAL_SCALE ".0");
    return cJSON_IsArray(automatic) ? json_first(automatic) : automatic;
}

static const char *profile_size(const cJSON *profile)
{
    return text_or(json_string(profile, "size"), json_string(profile, "sizes.0"));
}

const char *aks_pool_size(const cJSON *properties)
{
    const cJSON *profile = aks_is_vm_pool(properties) ? first_scale_profile(properties) : NULL;

    return text_or(profile_size(profile), json_string(properties, "vmSize"));
}

int aks_pool_count(const cJSON *properties)
{
    long long count = 0;

    if (!aks_is_vm_pool(properties))
        return json_int(properties, "count", 0);
    if (!json_has(properties, MANUAL_SCALE ".0"))
        return json_int(properties, "virtualMachineNodesStatus.0.count",
                        json_int(first_scale_profile(properties), "minCount", 0));
    JSON_EACH (profile, json_get(properties, MANUAL_SCALE))
        count += json_int(profile, "count", 0);
    return (int)most(least(count, POOL_MAX_INSTANCES), -1);
}

static void count_size(cJSON *sizes, const char *size, long long count)
{
    cJSON *entry = json_find(sizes, "size", size);

    entry = entry != NULL ? entry : json_append(sizes, json_build("{size: %s}", size));
    json_set_int(entry, "count", json_long(entry, "count", 0) + count);
}

void aks_set_pool_count(cJSON *properties, int count)
{
    long long change = (long long)count - aks_pool_count(properties);
    cJSON *sizes = json_new_array();

    if (!aks_is_vm_pool(properties)) {
        json_set_int(properties, "count", count);
        return;
    }
    JSON_EACH (profile, json_get(properties, MANUAL_SCALE)) {
        long long before = json_int(profile, "count", 0);
        long long after = most(before + change, 0);

        json_set_int(profile, "count", after);
        count_size(sizes, profile_size(profile), after);
        change -= after - before;
    }
    if (json_first(sizes) == NULL)
        count_size(sizes, aks_pool_size(properties), count);
    json_set(properties, "virtualMachineNodesStatus", sizes);
}

bool aks_is_stopped(const cJSON *document)
{
    return json_is(document, "properties.powerState.code", "Stopped");
}

bool aks_is_deleting(const cJSON *document)
{
    return json_is(document, "properties.provisioningState", "Deleting");
}

bool aks_has_automatic_zones(const cJSON *properties)
{
    return json_count(json_get(properties, "availabilityZones")) == 1 &&
           text_equal_nocase(json_string(properties, "availabilityZones.0"), "auto");
}
