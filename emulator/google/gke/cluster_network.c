/* A new cluster's network, address ranges and endpoints. */
#include "google/gke/clusters.h"

#include "base/cidr.h"
#include "google/api.h"
#include "google/compute/compute.h"
#include "google/gke/addresses.h"
#include "google/gke/defaults.h"
#include "google/gke/plan.h"
#include "google/gke/records.h"
#include "pools/cluster.h"
#include "serve/rules.h"
#include "wire/fixture.h"

static enum result check_subnetwork(struct call *call, const cJSON *cluster, const char *network, const char *path)
{
    const cJSON *subnetwork = compute_find(call, path);
    const cJSON *ranges = json_get(subnetwork, "secondaryIpRanges");
    const char *pods = json_string(cluster, "ipAllocationPolicy.clusterSecondaryRangeName");

    if (!json_is(subnetwork, "network", compute_link(network)))
        return violate(call, "gke.network.wrong-subnetwork", path, text_tail(network, '/'));

    /* A subnetwork that a scenario lists as existing has no ranges, although the real one may. */
    if (pods != NULL && json_first(ranges) != NULL && json_find(ranges, "rangeName", pods) == NULL)
        return violate(call, "gke.network.pod-range-missing", pods, compute_link(network), text_tail(path, '/'));
    return OK;
}

/* `subnetwork` is NULL if the request names none and the network has none of its own accord. */
static enum result check_networks(struct call *call, const cJSON *cluster, const char *network, const char *subnetwork)
{
    if (compute_is_foreign(call, network) || (subnetwork != NULL && compute_is_foreign(call, subnetwork)))
        return OK;
    if (compute_find(call, network) == NULL)
        return violate(call, "gke.network.missing", call->tenant, text_tail(network, '/'));
    if (json_bool(cluster, "ipAllocationPolicy.createSubnetwork"))
        return OK;
    if (subnetwork == NULL)
        return violate(call, "gke.network.needs-subnetwork", text_tail(network, '/'));
    return check_subnetwork(call, cluster, network, subnetwork);
}

static enum result join_networks(struct call *call, cJSON *cluster)
{
    const char *region = gke_cluster_region(cluster);
    const char *scope = text_printf("regions/%s", region);
    const char *named =
        text_or(json_string(cluster, "subnetwork"), json_string(cluster, "ipAllocationPolicy.subnetworkName"));
    const char *network = compute_path(call, "global", "networks", text_or(json_string(cluster, "network"), "default"));
    const char *subnetwork = named != NULL ? compute_path(call, scope, "subnetworks", named)
                                           : compute_automatic_subnetwork(call, network, region);

    TRY(check_networks(call, cluster, network, subnetwork));
    if (subnetwork == NULL)
        subnetwork =
            compute_path(call, scope, "subnetworks", text_printf("gke-%s-subnet", json_string(cluster, "name")));
    compute_hold(call, gke_cluster_id(cluster), (struct strings){(const char *[]){network, subnetwork}, 2});
    json_set_string(cluster, "network", text_tail(network, '/'));
    json_set_string(cluster, "subnetwork", text_tail(subnetwork, '/'));
    json_set_string(cluster, "networkConfig.network", network);
    json_set_string(cluster, "networkConfig.subnetwork", subnetwork);
    return OK;
}

/* `kind` is "cluster" or "services". A request gives a range's name, a block, just a size ("/16"), or nothing. */
static void fill_range(cJSON *cluster, const cJSON *subnetwork, const char *kind, const char *usual)
{
    cJSON *policy = json_get(cluster, "ipAllocationPolicy");
    const char *name = json_string(policy, text_printf("%sSecondaryRangeName", kind));
    const char *field = text_printf("%sIpv4Cidr", kind);
    const char *block_field = text_printf("%sBlock", field);
    const char *block = text_or(json_string(policy, block_field),
                                text_or(json_string(policy, field), text_or(json_string(cluster, field), usual)));

    if (name != NULL) {
        const cJSON *range = json_find(json_get(subnetwork, "secondaryIpRanges"), "rangeName", name);

        block = text_or(json_string(range, "ipCidrRange"), block);
    }
    if (text_starts(block, "/"))
        block = text_printf("%s%s", text_head(usual, '/'), block);
    json_set_string(cluster, field, block);
    json_set_string(policy, field, block);
    json_set_string(policy, block_field, block);
}

static void add_endpoints(struct call *call, cJSON *cluster)
{
    const char *address = cluster_new_address(call);
    cJSON *endpoints = json_object_at(cluster, "controlPlaneEndpointsConfig");
    struct cidr range = {0};

    if (!cidr_parse(text_or(json_string(cluster, "privateClusterConfig.masterIpv4CidrBlock"), ""), &range))
        cidr_parse(gke_node_range(call, cluster, NULL), &range);

    const cJSON *both = json_build("{publicEndpoint: %s, privateEndpoint: %s}", address, cidr_host(range, 2));
    json_set_string(cluster, "endpoint", address);
    json_assign(json_object_at(cluster, "privateClusterConfig"), both);
    json_assign(json_object_at(endpoints, "ipEndpointsConfig"), both);
    json_set_string(endpoints, "dnsEndpointConfig.endpoint",
                    text_printf("gke-%s-%s.%s.gke.goog", text_cut(json_string(cluster, "id"), 36),
                                google_project_number(call), json_string(cluster, "location")));
}

enum result gke_connect_cluster(struct call *call, cJSON *cluster)
{
    TRY(join_networks(call, cluster));

    const cJSON *subnetwork = compute_find(call, json_string(cluster, "networkConfig.subnetwork"));
    fill_range(cluster, subnetwork, "cluster", gke_pod_block(call, NULL));
    fill_range(cluster, subnetwork, "services", fixture("gke/services_range")->valuestring);
    gke_fill_string(
        cluster, "ipAllocationPolicy.clusterSecondaryRangeName",
        text_printf("gke-%s-pods-%s", json_string(cluster, "name"), text_cut(json_string(cluster, "id"), 8)));
    add_endpoints(call, cluster);
    return OK;
}

/* Only ranges that GKE would have to make can clash, and only those that the requests chose are compared. */
struct problem *gke_range_clash(struct call *call, const cJSON *cluster)
{
    const char *pods = json_string(cluster, "clusterIpv4Cidr");
    const char *services = json_string(cluster, "servicesIpv4Cidr");

    if (text_starts(services, text_head(fixture("gke/services_range")->valuestring, '/')))
        return NULL;
    JSON_EACH (other, document_list(call, GKE_CLUSTER_KIND, "")) {
        if (json_is(other, "networkConfig.subnetwork", json_string(cluster, "networkConfig.subnetwork")) &&
            json_is(other, "clusterIpv4Cidr", pods) && json_is(other, "servicesIpv4Cidr", services) &&
            !json_is(other, "ipAllocationPolicy.clusterSecondaryRangeName",
                     json_string(cluster, "ipAllocationPolicy.clusterSecondaryRangeName")))
            return late_failure(call, "gke.network.range-taken", pods, json_string(other, "name"));
    }
    return NULL;
}
