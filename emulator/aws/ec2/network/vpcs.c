#include <ctype.h>

#include "aws/ec2/network/network.h"
#include "base/cidr.h"

/* Marks a region whose default VPC was made, so that one that the user deleted stays away. */
#define REGION_KIND "ec2.region"
#define DEFAULT_BLOCK "172.31.0.0/16"
#define ATTRIBUTES "EnableDnsHostnames|EnableDnsSupport|EnableNetworkAddressUsageMetrics"

static cJSON *add_block(struct call *call, cJSON *vpc, const char *block)
{
    return json_append(json_array_at(vpc, "CidrBlockAssociationSet"),
                       json_build("{AssociationId: %s, CidrBlock: %s, CidrBlockState: {State: 'associated'}}",
                                  aws_new_id(call, "vpc-cidr-assoc"), block));
}

static cJSON *add_ipv6_block(struct call *call, cJSON *vpc)
{
    /* In the range that is reserved for documentation. */
    const char *block = text_printf("2001:db8:%x:%x00::/56", 0x1000 + random_below(call_random(call), 0xf000),
                                    0x10 + random_below(call_random(call), 0xf0));

    return json_append(json_array_at(vpc, "Ipv6CidrBlockAssociationSet"),
                       json_build("{AssociationId: %s, Ipv6CidrBlock: %s, Ipv6CidrBlockState: {State: 'associated'}, "
                                  "Ipv6Pool: 'Amazon', NetworkBorderGroup: %s}",
                                  aws_new_id(call, "vpc-cidr-assoc"), block, call->region));
}

static void create_defaults(struct call *call, const cJSON *vpc, const char *gateway_id)
{
    ec2_create_main_route_table(call, vpc, gateway_id);
    ec2_create_default_acl(call, ec2_id("vpc", vpc));
    ec2_create_default_group(call, ec2_id("vpc", vpc));
}

static void create_default_vpc(struct call *call)
{
    cJSON *vpc = ec2_new(
        call, "vpc", json_build("{CidrBlock: %s, IsDefault: true, EnableDnsHostnames: {Value: true}}", DEFAULT_BLOCK));
    const char *id = ec2_id("vpc", vpc);
    const cJSON *gateway =
        ec2_new(call, "internet-gateway", json_build("{Attachments: [{VpcId: %s, State: 'available'}]}", id));
    int third_byte = 0;

    add_block(call, vpc, DEFAULT_BLOCK);
    ec2_save(call, "vpc", vpc);
    ec2_save(call, "internet-gateway", gateway);
    create_defaults(call, vpc, ec2_id("internet-gateway", gateway));
    JSON_EACH (zone, ec2_zones(call)) {
        cJSON *subnet = ec2_new_subnet(call, id, text_printf("172.31.%d.0/20", third_byte), zone->string);

        json_assign(subnet, json_build("{DefaultForAz: true, MapPublicIpOnLaunch: true}"));
        ec2_save(call, "subnet", subnet);
        third_byte += 16;
    }
}

void ec2_ensure_default_vpc(struct call *call)
{
    if (call->region == NULL || document_text(call, REGION_KIND, call->region) != NULL)
        return;

    /* Its ids follow from the account and region, whichever request comes first and whether that succeeds. */
    struct call *own = call_new(call->emulator, call->cloud, call->tenant);
    struct random outer = *call_random(call);
    own->region = call->region;
    *call_random(own) = *random_from(text_printf("%s/%s", call->tenant, call->region));
    document_put(own, REGION_KIND, own->region, json_new_object());
    create_default_vpc(own);
    *call_random(call) = outer;
}

static const char *need_vpc_block(struct call *call)
{
    const char *block = ec2_need_block(call, "cidrBlock", json_string(call->body, "CidrBlock"));
    struct cidr cidr = {0};

    if (block != NULL && cidr_parse(block, &cidr) && (cidr.prefix < 16 || cidr.prefix > 28) &&
        violate(call, "ec2.vpc.bad-range", block) != OK)
        return NULL;
    return block;
}

static enum result create_vpc(struct call *call)
{
    const char *block = need_vpc_block(call);

    if (block == NULL)
        return FAILED;

    cJSON *vpc =
        ec2_new(call, "vpc",
                json_build("{CidrBlock: %s, InstanceTenancy: %s}", block, json_string(call->body, "InstanceTenancy")));
    add_block(call, vpc, block);
    if (json_bool(call->body, "AmazonProvidedIpv6CidrBlock"))
        add_ipv6_block(call, vpc);
    TRY(ec2_create(call, "vpc", vpc));
    create_defaults(call, vpc, NULL);
    return ec2_reply(call, "Vpc", vpc);
}

/* What a VPC can have in it, and what marks the one of each kind that comes and goes with it. */
static const struct part {
    const char *kind;
    const char *vpc_path;
    const char *mark;
} parts[] = {
    {"subnet", "VpcId"},
    {"vpc-endpoint", "VpcId"},
    {"internet-gateway", "Attachments.0.VpcId"},
    {"egress-only-internet-gateway", "Attachments.0.VpcId"},
    {"route-table", "VpcId", "Associations.0.Main"},
    {"network-acl", "VpcId", "IsDefault"},
    {"security-group", "VpcId", "IsDefault"},
};

static enum result delete_vpc(struct call *call)
{
    const cJSON *vpc = ec2_target(call, "vpc");

    if (vpc == NULL)
        return FAILED;
    for (const struct part *part = parts; part < parts + COUNT(parts); part++) {
        JSON_EACH (resource, ec2_where(call, part->kind, part->vpc_path, ec2_id("vpc", vpc))) {
            if (part->mark == NULL || !json_bool(resource, part->mark))
                TRY(violate(call, "ec2.vpc.in-use", ec2_id("vpc", vpc)));
            else if (text_equal(part->kind, "security-group"))
                ec2_delete_group(call, resource);
            else
                ec2_delete(call, part->kind, resource);
        }
    }
    return ec2_delete(call, "vpc", vpc);
}

static enum result modify_attribute(struct call *call)
{
    cJSON *vpc = ec2_target(call, "vpc");

    if (vpc == NULL)
        return FAILED;
    json_merge(vpc, ec2_pick(call, ATTRIBUTES));
    return ec2_save(call, "vpc", vpc);
}

static enum result describe_attribute(struct call *call)
{
    const cJSON *vpc = ec2_target(call, "vpc");
    char *member = text_copy(json_string(call->body, "Attribute"));

    if (vpc == NULL)
        return FAILED;
    *member = (char)toupper((unsigned char)*member);
    if (!text_among(member, ATTRIBUTES))
        return reject(call, "ec2.parameter.invalid", json_string(call->body, "Attribute"), "attribute",
                      "Unknown attribute");
    return call_reply(call, 200,
                      json_build("{VpcId: %s, %s: %p}", ec2_id("vpc", vpc), member, json_member(vpc, member)));
}

static enum result save_blocks(struct call *call, const cJSON *vpc, const cJSON *association)
{
    const char *member = json_has(association, "CidrBlock") ? "CidrBlockAssociation" : "Ipv6CidrBlockAssociation";

    ec2_save(call, "vpc", vpc);
    ec2_refresh_local_routes(call, vpc);
    return call_reply(call, 200,
                      json_build("{VpcId: %s, %s: %p}", ec2_id("vpc", vpc), member, (const void *)association));
}

static enum result associate_block(struct call *call)
{
    cJSON *vpc = ec2_target(call, "vpc");

    if (vpc == NULL)
        return FAILED;
    if (json_bool(call->body, "AmazonProvidedIpv6CidrBlock"))
        return save_blocks(call, vpc, add_ipv6_block(call, vpc));

    const char *block = need_vpc_block(call);
    if (block == NULL)
        return FAILED;
    JSON_EACH (other, json_get(vpc, "CidrBlockAssociationSet")) {
        if (cidr_overlaps(block, json_string(other, "CidrBlock")))
            TRY(violate(call, "ec2.vpc.block-conflict", block, json_string(other, "CidrBlock")));
    }
    return save_blocks(call, vpc, add_block(call, vpc, block));
}

static enum result disassociate_block(struct call *call)
{
    const char *id = json_string(call->body, "AssociationId");
    cJSON *association = NULL;
    const char *list = "CidrBlockAssociationSet";
    cJSON *vpc = ec2_owner_of(call, "vpc", list, "AssociationId", id, &association);

    if (vpc == NULL) {
        list = "Ipv6CidrBlockAssociationSet";
        vpc = ec2_owner_of(call, "vpc", list, "AssociationId", id, &association);
    }
    if (vpc == NULL)
        return reject(call, "ec2.vpc.block-not-found", id);

    const char *block = json_string(association, "CidrBlock");
    bool needed = json_is(vpc, "CidrBlock", block);
    JSON_EACH (subnet, ec2_where(call, "subnet", "VpcId", ec2_id("vpc", vpc)))
        needed = needed || (block != NULL && cidr_contains(block, json_string(subnet, "CidrBlock")));
    if (needed)
        TRY(violate(call, "ec2.vpc.block-in-use", block));
    json_detach(json_get(vpc, list), association);
    json_set_string(association, block != NULL ? "CidrBlockState.State" : "Ipv6CidrBlockState.State", "disassociating");
    return save_blocks(call, vpc, association);
}

const struct route ec2_vpc_routes[] = {
    {"CreateVpc", "POST", NULL, create_vpc, ROUTE_RULES},
    {"DescribeVpcs", "POST", NULL, ec2_describe, ROUTE_READ, .data = "vpc"},
    {"DeleteVpc", "POST", NULL, delete_vpc, ROUTE_RULES},
    {"ModifyVpcAttribute", "POST", NULL, modify_attribute},
    {"DescribeVpcAttribute", "POST", NULL, describe_attribute, ROUTE_READ},
    {"AssociateVpcCidrBlock", "POST", NULL, associate_block, ROUTE_RULES},
    {"DisassociateVpcCidrBlock", "POST", NULL, disassociate_block, ROUTE_RULES},
    {0},
};
