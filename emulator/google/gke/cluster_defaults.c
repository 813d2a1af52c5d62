/* What GKE fills in on a cluster. */
#include "google/gke/clusters.h"

#include "base/cidr.h"
#include "core/cluster.h"
#include "core/rules.h"
#include "google/api.h"
#include "google/compute/compute.h"
#include "google/gke/plan.h"
#include "google/gke/records.h"
#include "wire/fixture.h"

/* A row is {old, new, negated?}: two paths that hold one setting. The one that the request changed wins. */
static void mirror(cJSON *cluster, const cJSON *before, const cJSON *row)
{
    const char *from = json_string(row, "new");
    const char *to = json_string(row, "old");

    if (json_equal(json_get(cluster, from), json_get(before, from))) {
        from = to;
        to = json_string(row, "new");
    }
    if (json_equal(json_get(cluster, from), json_get(before, from)))
        return;
    json_set(cluster, to,
             json_bool(row, "negated") ? cJSON_CreateBool(!json_bool(cluster, from))
                                       : json_get(cluster, from));
}

static void set_fingerprint(cJSON *cluster, const char *path, const char *of)
{
    json_remove(cluster, path);
    json_set_string(
        cluster, path,
        random_text(random_from(text_or(json_as_text(json_get(cluster, of)), "")), RANDOM_HEX, 8));
}

void gke_fill_cluster(cJSON *cluster, const cJSON *before)
{
    JSON_EACH (row, fixture("gke/cluster_mirrors"))
        mirror(cluster, before, row);
    gke_fill(cluster, fixture("gke/cluster_defaults"));
    json_set_bool(cluster, "ipAllocationPolicy.useIpAliases",
                  !json_bool(cluster, "ipAllocationPolicy.useRoutes"));
    JSON_EACH (path, fixture("gke/cluster_flags_without_presence")) {
        if (!json_bool(cluster, path->valuestring))
            json_remove(cluster, path->valuestring);
    }
    json_object_at(cluster, "maintenancePolicy");
    set_fingerprint(cluster, "maintenancePolicy.resourceVersion", "maintenancePolicy");
    set_fingerprint(cluster, "labelFingerprint", "resourceLabels");
}

/* Returns the subnetwork, or NULL if drypool does not have it. */
static const cJSON *join_networks(struct call *call, cJSON *cluster)
{
    const char *region = gke_cluster_region(cluster);
    const char *scope = text_printf("regions/%s", region);
    const char *named = text_or(json_string(cluster, "subnetwork"),
                                json_string(cluster, "ipAllocationPolicy.subnetworkName"));
    const char *network =
        compute_path(call, "global", "networks", text_or(json_string(cluster, "network"), "default"));
    const char *subnetwork = named == NULL ? compute_automatic_subnetwork(call, network, region) : NULL;
    struct strings paths = {0};

    if (subnetwork == NULL)
        subnetwork = compute_path(call, scope, "subnetworks", text_or(named, text_tail(network, '/')));
    strings_add(&paths, network);
    if (!json_bool(cluster, "ipAllocationPolicy.createSubnetwork"))
        strings_add(&paths, subnetwork);
    STRINGS_EACH (path, paths) {
        if (compute_find(call, path) == NULL && !compute_is_foreign(call, path))
            warn(call, "gke.network.missing", path);
    }
    compute_hold(call, gke_cluster_id(cluster), paths);
    json_set_string(cluster, "network", text_tail(network, '/'));
    json_set_string(cluster, "subnetwork", text_tail(subnetwork, '/'));
    json_set_string(cluster, "networkConfig.network", network);
    json_set_string(cluster, "networkConfig.subnetwork", subnetwork);
    return compute_find(call, subnetwork);
}

/* `kind` is "cluster" or "services". A request gives a range's name, a block, just a size ("/16"), or
 * nothing. */
static void fill_range(cJSON *cluster, const cJSON *subnetwork, const char *kind, const char *usual)
{
    cJSON *policy = json_get(cluster, "ipAllocationPolicy");
    const char *name = json_string(policy, text_printf("%sSecondaryRangeName", kind));
    const char *field = text_printf("%sIpv4Cidr", kind);
    const char *block_field = text_printf("%sBlock", field);
    const char *block =
        text_or(json_string(policy, block_field),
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
        cidr_parse(gke_node_range(call, cluster), &range);

    const cJSON *both = json_build("{publicEndpoint: %s, privateEndpoint: %s}", address, cidr_host(range, 2));
    json_set_string(cluster, "endpoint", address);
    json_assign(json_object_at(cluster, "privateClusterConfig"), both);
    json_assign(json_object_at(endpoints, "ipEndpointsConfig"), both);
    json_set_string(endpoints, "dnsEndpointConfig.endpoint",
                    text_printf("gke-%s-%s.%s.gke.goog", text_cut(json_string(cluster, "id"), 36),
                                google_project_number(call), json_string(cluster, "location")));
}

void gke_connect_cluster(struct call *call, cJSON *cluster)
{
    const cJSON *subnetwork = join_networks(call, cluster);

    fill_range(cluster, subnetwork, "cluster",
               text_printf("10.%d.0.0/14", 4 + 4 * random_below(call_random(call), 31)));
    fill_range(cluster, subnetwork, "services", fixture("gke/services_range")->valuestring);
    gke_fill_string(
        cluster, "ipAllocationPolicy.clusterSecondaryRangeName",
        text_printf("gke-%s-pods-%s", json_string(cluster, "name"), text_cut(json_string(cluster, "id"), 8)));
    add_endpoints(call, cluster);
}
