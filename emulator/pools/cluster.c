#include "pools/cluster.h"

#include "base/cidr.h"
#include "pools/pool.h"
#include "wire/fields.h"

/* Its id is the cluster's, and its alias the second endpoint. */
#define SECOND_ENDPOINT_KIND "core.cluster-endpoint"

#define FIELD(member) STRUCT_FIELD(struct cluster, TEXT, #member, member)

static const struct field fields[] = {
    FIELD(id), FIELD(name), FIELD(region), FIELD(version), FIELD(endpoint), FIELD(cloud), FIELD(tenant), {0},
};

static void *parse(const char *text)
{
    return fields_read(fields, json_parse_own(text), NEW(struct cluster));
}

void cluster_save(struct call *call, struct cluster cluster)
{
    cluster.cloud = call->cloud->name;
    cluster.tenant = call->tenant;
    store_put(call->emulator->store,
              (struct record){call->tenant, CLUSTER_KIND, cluster.id, text_lower(cluster.endpoint),
                              fields_print(fields, &cluster, NULL)});
    if (cluster.second_endpoint != NULL) {
        store_put(call->emulator->store, (struct record){call->tenant, SECOND_ENDPOINT_KIND, cluster.id,
                                                         text_lower(cluster.second_endpoint), "{}"});
    }
}

void cluster_delete(struct call *call, const char *id)
{
    const char *children = text_printf("%s/", id);

    POOLS_EACH (pool, pools_list(call->emulator, call->tenant, children))
        pool_delete(call, pool->id);
    document_delete_prefix(call, CLUSTER_OBJECT_KIND, children);
    document_delete(call, SECOND_ENDPOINT_KIND, id);
    document_delete(call, CLUSTER_KIND, id);
}

static const char *order_id(const char *id, const char *set)
{
    return text_printf("%s/_orders/%s", id, set);
}

void cluster_order_furniture(struct call *call, const char *id, const char *set, const cJSON *variables)
{
    document_put(call, CLUSTER_OBJECT_KIND, order_id(id, set), json_build("{set: %s, variables: %p}", set, variables));
}

cJSON *cluster_take_orders(struct call *call, const char *id)
{
    cJSON *orders = document_list(call, CLUSTER_OBJECT_KIND, order_id(id, ""));

    if (json_first(orders) != NULL)
        document_delete_prefix(call, CLUSTER_OBJECT_KIND, order_id(id, ""));
    return orders;
}

struct cluster *cluster_find(struct call *call, const char *id)
{
    const char *text = document_text(call, CLUSTER_KIND, id);

    return text != NULL ? parse(text) : NULL;
}

struct cluster *cluster_at_endpoint(struct emulator *emulator, const char *host)
{
    struct records found = store_find(emulator->store, CLUSTER_KIND, host);

    if (found.count > 0)
        return RECORDS_LINK(struct cluster, found, parse);
    found = store_find(emulator->store, SECOND_ENDPOINT_KIND, host);
    return found.count > 0 ? cluster_find(call_new(emulator, NULL, found.items[0].tenant), found.items[0].id) : NULL;
}

struct cluster *clusters_list(struct emulator *emulator, const char *tenant)
{
    return RECORDS_LINK(struct cluster, store_list(emulator->store, tenant, CLUSTER_KIND, ""), parse);
}

const char *cluster_new_address(struct call *call)
{
    struct cidr range = {0};
    const char *address;
    int tries = 64; /* Only a range that is all but full runs out of them. */

    cidr_parse(CLUSTER_ADDRESS_RANGE, &range);
    do {
        address = cidr_host(range, 1 + (uint32_t)random_below(call_random(call), (int)cidr_size(range) - 2));
    } while (cluster_at_endpoint(call->emulator, address) != NULL && --tries > 0);
    return address;
}
