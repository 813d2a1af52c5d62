#include "aws/ec2/network/network.h"
#include "base/cidr.h"

enum {
    RESERVED_ADDRESSES = 5,
};

/* What ModifySubnetAttribute can set, and where a subnet shows it. */
static const struct {
    const char *parameter;
    const char *path;
} attributes[] = {
    {"MapPublicIpOnLaunch.Value", "MapPublicIpOnLaunch"},
    {"AssignIpv6AddressOnCreation.Value", "AssignIpv6AddressOnCreation"},
    {"EnableDns64.Value", "EnableDns64"},
    {"PrivateDnsHostnameTypeOnLaunch", "PrivateDnsNameOptionsOnLaunch.HostnameType"},
    {"EnableResourceNameDnsARecordOnLaunch.Value", "PrivateDnsNameOptionsOnLaunch.EnableResourceNameDnsARecord"},
    {"EnableResourceNameDnsAAAARecordOnLaunch.Value", "PrivateDnsNameOptionsOnLaunch.EnableResourceNameDnsAAAARecord"},
};

cJSON *ec2_new_subnet(struct call *call, const char *vpc_id, const char *block, const char *zone)
{
    struct cidr cidr = {0};

    cidr_parse(block, &cidr);

    cJSON *subnet = ec2_new(
        call, "subnet",
        json_build(
            "{VpcId: %s, CidrBlock: %s, AvailabilityZone: %s, AvailabilityZoneId: %p, AvailableIpAddressCount: %lld}",
            vpc_id, block, zone, json_member(ec2_zones(call), zone),
            most(least((long long)cidr_size(cidr) - RESERVED_ADDRESSES, INT32_MAX), 0)));
    ec2_join_default_acl(call, subnet);
    return subnet;
}

static enum result check_block(struct call *call, const cJSON *vpc, const char *block)
{
    struct cidr cidr = {0};
    bool inside = false;

    cidr_parse(block, &cidr);
    JSON_EACH (association, json_get(vpc, "CidrBlockAssociationSet"))
        inside = inside || cidr_contains(json_string(association, "CidrBlock"), block);
    if (!inside || cidr.prefix > 28)
        TRY(violate(call, "ec2.subnet.bad-range", block));
    JSON_EACH (other, ec2_where(call, "subnet", "VpcId", ec2_id("vpc", vpc))) {
        if (cidr_overlaps(block, json_string(other, "CidrBlock")))
            return violate(call, "ec2.subnet.conflict", block);
    }
    return OK;
}

static enum result create_subnet(struct call *call)
{
    const cJSON *vpc = ec2_target(call, "vpc");
    const char *block = vpc != NULL ? ec2_need_block(call, "cidrBlock", json_string(call->body, "CidrBlock")) : NULL;
    const char *zone = block != NULL ? ec2_need_zone(call) : NULL;

    if (zone == NULL)
        return FAILED;
    TRY(check_block(call, vpc, block));

    cJSON *subnet = ec2_new_subnet(call, ec2_id("vpc", vpc), block, zone);
    if (json_has(call->body, "Ipv6CidrBlock"))
        json_set(subnet, "Ipv6CidrBlockAssociationSet",
                 json_build("[{AssociationId: %s, Ipv6CidrBlock: %s, Ipv6CidrBlockState: {State: 'associated'}}]",
                            aws_new_id(call, "subnet-cidr-assoc"), json_string(call->body, "Ipv6CidrBlock")));
    return ec2_reply_created(call, "subnet", "Subnet", subnet);
}

static enum result modify_attribute(struct call *call)
{
    cJSON *subnet = ec2_target(call, "subnet");

    if (subnet == NULL)
        return FAILED;
    for (size_t i = 0; i < COUNT(attributes); i++) {
        if (json_has(call->body, attributes[i].parameter))
            json_set(subnet, attributes[i].path, json_get(call->body, attributes[i].parameter));
    }
    return ec2_save(call, "subnet", subnet);
}

static void dissociate(struct call *call, const char *kind, const cJSON *subnet)
{
    cJSON *association = NULL;
    const cJSON *owner = ec2_owner_of(call, kind, "Associations", "SubnetId", ec2_id("subnet", subnet), &association);

    if (owner != NULL) {
        json_detach(json_get(owner, "Associations"), association);
        ec2_save(call, kind, owner);
    }
}

static enum result delete_subnet(struct call *call)
{
    const cJSON *subnet = ec2_target(call, "subnet");
    const char *id = ec2_id("subnet", subnet);

    if (subnet == NULL)
        return FAILED;
    if (ec2_is_held(call, id) || json_first(ec2_where(call, "natgateway", "SubnetId", id)) != NULL)
        TRY(violate(call, "ec2.subnet.in-use", id));
    dissociate(call, "route-table", subnet);
    dissociate(call, "network-acl", subnet);
    return ec2_delete(call, "subnet", subnet);
}

/* drypool makes no interfaces, but clients look for stray ones before they delete a subnet or group. */
static enum result describe_interfaces(struct call *call)
{
    return ec2_reply_matches(call, json_new_array());
}

const struct route ec2_subnet_routes[] = {
    {"CreateSubnet", "POST", NULL, create_subnet, ROUTE_RULES},
    {"DescribeSubnets", "POST", NULL, ec2_describe, ROUTE_READ, .data = "subnet"},
    {"ModifySubnetAttribute", "POST", NULL, modify_attribute},
    {"DeleteSubnet", "POST", NULL, delete_subnet, ROUTE_RULES},
    {"DescribeNetworkInterfaces", "POST", NULL, describe_interfaces, ROUTE_READ, .data = "network-interface"},
    {0},
};
