/* Network ACLs. They are kept and shown, and filter nothing. */
#include "aws/ec2/network/network.h"

#define ACL "network-acl"

enum {
    LAST_RULE_NUMBER = 32766, /* Above it is the fixed rule that denies all. */
};

void ec2_create_default_acl(struct call *call, const char *vpc_id)
{
    cJSON *acl = ec2_new(call, ACL, json_build("{VpcId: %s, IsDefault: true}", vpc_id));

    JSON_EACH (entry, json_get(ec2_kind(ACL), "open_entries"))
        json_append(json_get(acl, "Entries"), entry);
    ec2_save(call, ACL, acl);
}

static const char *associate(struct call *call, cJSON *acl, const char *subnet_id)
{
    const char *id = aws_new_id(call, "aclassoc");

    json_append(
        json_get(acl, "Associations"),
        json_build("{NetworkAclAssociationId: %s, NetworkAclId: %s, SubnetId: %s}", id, ec2_id(ACL, acl), subnet_id));
    ec2_save(call, ACL, acl);
    return id;
}

void ec2_join_default_acl(struct call *call, const cJSON *subnet)
{
    JSON_EACH (acl, ec2_where(call, ACL, "VpcId", json_string(subnet, "VpcId"))) {
        if (json_bool(acl, "IsDefault"))
            associate(call, acl, ec2_id("subnet", subnet));
    }
}

static enum result create_acl(struct call *call)
{
    if (ec2_replayed(call))
        return OK;
    if (ec2_target(call, "vpc") == NULL)
        return FAILED;
    return ec2_reply_created(call, ACL, "NetworkAcl", ec2_new(call, ACL, ec2_pick(call, "VpcId")));
}

static enum result delete_acl(struct call *call)
{
    const cJSON *acl = ec2_target(call, ACL);

    if (acl == NULL)
        return FAILED;
    if (json_bool(acl, "IsDefault") || json_has(acl, "Associations.0"))
        TRY(violate(call, "ec2.network-acl.in-use", ec2_id(ACL, acl)));
    return ec2_delete(call, ACL, acl);
}

static enum result replace_association(struct call *call)
{
    const char *id = json_string(call->body, "AssociationId");
    cJSON *old = NULL;
    const cJSON *owner = ec2_owner_of(call, ACL, "Associations", "NetworkAclAssociationId", id, &old);

    if (owner == NULL)
        return reject(call, "ec2.association.not-found", id);
    json_detach(json_get(owner, "Associations"), old);
    ec2_save(call, ACL, owner);

    cJSON *acl = ec2_target(call, ACL);
    if (acl == NULL)
        return FAILED;
    if (!json_is(acl, "VpcId", json_string(owner, "VpcId")))
        TRY(violate(call, "ec2.network.mismatch", ec2_id(ACL, acl), json_string(old, "SubnetId")));
    return ec2_reply(call, "NewAssociationId", json_new_string(associate(call, acl, json_string(old, "SubnetId"))));
}

static cJSON *find_entry(const cJSON *entries, int number, bool egress)
{
    JSON_EACH (entry, entries) {
        if (json_int(entry, "RuleNumber", 0) == number && json_bool(entry, "Egress") == egress)
            return entry;
    }
    return NULL;
}

static enum result change_entry(struct call *call)
{
    const cJSON *acl = ec2_target(call, ACL);
    cJSON *entries = json_get(acl, "Entries");
    int number = json_int(call->body, "RuleNumber", 0);
    cJSON *old = find_entry(entries, number, json_bool(call->body, "Egress"));

    if (acl == NULL)
        return FAILED;
    if (number < 1 || number > LAST_RULE_NUMBER)
        return reject(call, "ec2.parameter.invalid", text_int(number), "ruleNumber", "It must be from 1 to 32766");
    if (text_starts(call->action, "Create") && old != NULL)
        TRY(violate(call, "ec2.network-acl.entry-exists", text_int(number)));
    if (!text_starts(call->action, "Create") && old == NULL)
        return reject(call, "ec2.network-acl.entry-not-found", text_int(number));
    json_detach(entries, old);
    if (!text_starts(call->action, "Delete")) {
        cJSON *entry =
            json_append(entries, ec2_pick(call, "RuleNumber|Egress|Protocol|RuleAction|CidrBlock|Ipv6CidrBlock"));

        /* Ports and ICMP types count only for the protocols that have them. */
        json_assign(entry, ec2_pick(call, text_among(json_string(entry, "Protocol"), "6|17") ? "PortRange" : ""));
        json_assign(entry, ec2_pick(call, text_among(json_string(entry, "Protocol"), "1|58") ? "IcmpTypeCode" : ""));
    }
    return ec2_save(call, ACL, acl);
}

const struct route ec2_acl_routes[] = {
    {"CreateNetworkAcl", "POST", NULL, create_acl},
    {"DescribeNetworkAcls", "POST", NULL, ec2_describe, ROUTE_READ, .data = ACL},
    {"DeleteNetworkAcl", "POST", NULL, delete_acl, ROUTE_RULES},
    {"ReplaceNetworkAclAssociation", "POST", NULL, replace_association, ROUTE_RULES},
    {"CreateNetworkAclEntry", "POST", NULL, change_entry, ROUTE_RULES},
    {"ReplaceNetworkAclEntry", "POST", NULL, change_entry, ROUTE_RULES},
    {"DeleteNetworkAclEntry", "POST", NULL, change_entry, ROUTE_RULES},
    {0},
};
