#include "aws/ec2/ec2.h"
#include "aws/eks/cluster.h"
#include "aws/versions.h"
#include "base/cidr.h"
#include "base/map.h"
#include "serve/constraints.h"

enum result cluster_check_version(struct call *call, const char *version)
{
    if (eks_version_is_ahead(call, version))
        warn(call, "eks.version.newer-than-catalog", version);
    else if (!strings_has(eks_versions_offered(call), version))
        return violate(call, "eks.version.unsupported", version);
    return OK;
}

enum result cluster_find_subnets(struct call *call, struct strings ids, const char *vpc, cJSON **subnets)
{
    struct map seen = {0};

    *subnets = json_new_array();
    if (ids.count == 0)
        TRY(violate(call, "eks.subnet.required"));
    STRINGS_EACH (id, ids) {
        if (!map_add(&seen, id))
            continue;

        const cJSON *subnet = json_append(*subnets, ec2_subnet(call, id));
        vpc = text_or(vpc, json_string(subnet, "VpcId"));
        if (subnet == NULL)
            TRY(violate(call, "eks.subnet.unknown", id));
        else if (!json_is(subnet, "VpcId", vpc))
            TRY(violate(call, "eks.subnet.other-vpc", vpc));
    }
    return OK;
}

struct strings subnet_zones(const cJSON *subnets)
{
    struct strings zones = {0};

    JSON_EACH (subnet, subnets)
        strings_add_unique(&zones, json_string(subnet, "AvailabilityZone"));
    return zones;
}

static enum result check_control_plane_zone(struct call *call, const char *name, const cJSON *subnet)
{
    struct strings without = json_strings(eks_fact("zone_ids_without_control_plane"), "");
    struct strings valid = {0};

    if (!strings_has(without, json_string(subnet, "AvailabilityZoneId")))
        return OK;
    JSON_EACH (zone, ec2_zones(call)) {
        if (!strings_has(without, zone->valuestring))
            strings_add(&valid, zone->string);
    }
    if (violate(call, "eks.cluster.unsupported-zone", name, json_string(subnet, "AvailabilityZone"),
                strings_join(valid, ", ")) == OK)
        return OK;
    call->context = json_build("{validZones: %p}", json_new_strings(valid));
    return FAILED;
}

static enum result check_security_groups(struct call *call, const cJSON *config)
{
    struct strings ids = json_strings(config, "securityGroupIds");
    struct strings foreign = {0};
    const char *vpc = json_string(config, "vpcId");

    STRINGS_EACH (id, ids) {
        const cJSON *group = ec2_security_group(call, id);

        if (group == NULL)
            TRY(violate(call, "eks.security-group.unknown", id));
        else if (!json_is(group, "VpcId", vpc))
            strings_add(&foreign, id);
    }
    if (foreign.count > 0)
        return violate(call, "eks.cluster.security-group-vpc", strings_join(foreign, ", "), vpc);
    return OK;
}

static enum result check_subnets(struct call *call, cJSON *cluster)
{
    cJSON *config = json_get(cluster, "resourcesVpcConfig");
    cJSON *subnets;

    TRY(cluster_find_subnets(call, json_strings(config, "subnetIds"), json_string(config, "vpcId"), &subnets));
    if (!json_has(config, "vpcId"))
        json_set(config, "vpcId", json_get(subnets, "0.VpcId"));

    /* A local cluster on an Outpost has all its subnets there. Unknown subnets have unknown zones. */
    if (subnet_zones(subnets).count == 1 && !json_has(cluster, "outpostConfig"))
        TRY(violate(call, "eks.cluster.one-zone"));
    JSON_EACH (subnet, subnets)
        TRY(check_control_plane_zone(call, json_string(cluster, "name"), subnet));
    return OK;
}

enum result cluster_check_network(struct call *call, cJSON *cluster)
{
    TRY(check_subnets(call, cluster));
    return check_security_groups(call, json_get(cluster, "resourcesVpcConfig"));
}

static enum result check_service_range(struct call *call, const char *name, const char *range)
{
    struct cidr block;

    if (range == NULL)
        return OK;
    if (!cidr_parse(range, &block) || block.prefix < 12 || block.prefix > 24)
        return violate(call, "eks.cluster.service-cidr-size", range, name);
    if (!cidr_contains("10.0.0.0/8", range) && !cidr_contains("172.16.0.0/12", range) &&
        !cidr_contains("192.168.0.0/16", range))
        return violate(call, "eks.cluster.service-cidr-public", range, name);
    return OK;
}

enum result cluster_check_new(struct call *call, cJSON *cluster)
{
    const char *name = json_string(cluster, "name");

    TRY(constraints_apply(call, CONSTRAINT_ROOTS({"cluster", cluster})));
    TRY(cluster_check_version(call, json_string(cluster, "version")));
    TRY(check_subnets(call, cluster));
    TRY(eks_check_role(call, json_string(cluster, "roleArn"), "eks.amazonaws.com", "eks.cluster.role-trust"));
    TRY(check_security_groups(call, json_get(cluster, "resourcesVpcConfig")));
    TRY(check_service_range(call, name, json_string(cluster, "kubernetesNetworkConfig.serviceIpv4Cidr")));
    TRY(eks_take_tags(call, cluster));
    return eks_check_quota(call, &eks_clusters, text_printf("%s/", call->region), "clusters");
}
