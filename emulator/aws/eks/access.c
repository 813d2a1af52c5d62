#include "aws/eks/access.h"

#include "base/regex.h"

/* The id is the entry's, a space and the policy's name. */
#define POLICY_KIND "eks.access-policy"

const struct eks_kind eks_access_entries = {"eks.access-entry",           "accessEntry",  "principal",
                                            "eks.access-entry.not-found", "access-entry", "accessEntryArn"};

bool access_has_entries(const cJSON *cluster)
{
    return text_starts(json_string(cluster, "accessConfig.authenticationMode"), "API");
}

void access_forget_policies(struct call *call, const char *prefix)
{
    document_delete_prefix(call, POLICY_KIND, prefix);
}

static const char *policy_arn(const struct call *call, const char *name)
{
    return text_printf("arn:%s:eks::aws:cluster-access-policy/%s", aws_partition(call->region), name);
}

static const char *default_username(const struct call *call, const char *principal, const char *type)
{
    if (text_starts(type, "EC2_"))
        return "system:node:{{EC2PrivateDNSName}}";
    if (!text_equal(type, "STANDARD"))
        return "system:node:{{SessionName}}";
    if (!text_contains(principal, ":role/"))
        return principal;
    return text_printf("arn:%s:sts::%s:assumed-role/%s/{{SessionName}}", aws_partition(call->region),
                       text_or(aws_arn_account(principal), call->tenant), text_tail(principal, '/'));
}

static void complete_entry(struct call *call, cJSON *entry, const char *cluster)
{
    const char *principal = json_string(entry, "principalArn");
    const char *type = text_or(json_string(entry, "type"), "STANDARD");
    const char *resource = text_printf(
        "access-entry/%s/%s/%s/%s/%s", cluster, text_head(text_tail(principal, ':'), '/'),
        text_or(aws_arn_account(principal), call->tenant), text_tail(principal, '/'), random_uuid(call_random(call)));

    json_fill(entry, json_build("{type: %s, username: %s, kubernetesGroups: [%s], tags: {}}", type,
                                default_username(call, principal, type),
                                text_equal(type, "STANDARD") ? NULL : "system:nodes"));
    json_assign(entry, json_build("{clusterName: %s, accessEntryArn: %s}", cluster, aws_arn(call, "eks", resource)));
    eks_stamp(call, entry);
}

static cJSON *associate(struct call *call, const char *entry_id, const char *arn, const cJSON *scope)
{
    const char *id = text_printf("%s %s", entry_id, text_tail(arn, '/'));
    double since = json_number(document_get(call, POLICY_KIND, id), "associatedAt", eks_now(call));
    cJSON *policy = json_build("{policyArn: %s, accessScope: %p, associatedAt: %f, modifiedAt: %f}", arn,
                               (const void *)scope, since, eks_now(call));

    json_array_at(policy, "accessScope.namespaces");
    document_put(call, POLICY_KIND, id, policy);
    return policy;
}

void access_admit_creator(struct call *call, const char *cluster_id, const char *cluster_name)
{
    const char *principal = aws_caller_arn(call);
    const char *role = regex_capture(principal, ":assumed-role/([^/]+)/");

    if (role != NULL)
        principal = text_printf("arn:%s:iam::%s:role/%s", aws_partition(call->region), call->tenant, role);

    const char *id = text_printf("%s/%s", cluster_id, principal);
    cJSON *entry = json_build("{principalArn: %s}", principal);
    complete_entry(call, entry, cluster_name);
    document_put(call, eks_access_entries.stored_as, id, entry);
    associate(call, id, policy_arn(call, "AmazonEKSClusterAdminPolicy"), json_build("{type: 'cluster'}"));
}

static enum result check_mode(struct call *call)
{
    const cJSON *cluster = eks_load(call, &eks_clusters);

    if (cluster == NULL)
        return FAILED;
    return access_has_entries(cluster) ? OK : violate(call, "eks.access-entry.authentication-mode");
}

/* NULL after refusing. */
static cJSON *load_entry(struct call *call)
{
    return check_mode(call) == OK ? eks_load(call, &eks_access_entries) : NULL;
}

static const char *policies_prefix(const char *entry_id)
{
    return text_printf("%s ", entry_id);
}

static enum result create_entry(struct call *call)
{
    const char *principal = json_string(call->body, "principalArn");
    const char *id = eks_child_id(call, principal);
    cJSON *entry = json_copy(call->body);

    call->resource = principal;
    TRY(check_mode(call));

    /* Its existence is not checked: people's roles are made outside of the code under test. */
    if (!regex_matches(principal, "^arn:[-a-z]+:iam::\\d{12}:(?:root|(?:role|user)/\\S+)$"))
        return reject(call, "eks.access-entry.principal", principal);
    if (document_text(call, eks_access_entries.stored_as, id) != NULL)
        return reject(call, "eks.access-entry.exists", principal);
    TRY(eks_take_tags(call, entry));
    complete_entry(call, entry, call_parameter(call, "cluster"));
    return eks_save(call, &eks_access_entries, id, entry);
}

static enum result describe_entry(struct call *call)
{
    TRY(check_mode(call));
    return eks_describe(call);
}

static enum result list_entries(struct call *call)
{
    const char *policy = call_query(call, "associatedPolicyArn");

    TRY(check_mode(call));

    cJSON *principals = eks_names(call, &eks_access_entries);
    JSON_EACH (principal, policy != NULL ? principals : NULL) {
        const char *id = text_printf("%s %s", eks_child_id(call, principal->valuestring), text_tail(policy, '/'));

        if (document_text(call, POLICY_KIND, id) == NULL)
            json_detach(principals, principal);
    }
    return eks_reply_page(call, "accessEntries", principals);
}

static enum result update_entry(struct call *call)
{
    cJSON *entry = load_entry(call);

    if (entry == NULL)
        return FAILED;
    json_assign(entry, json_build("{kubernetesGroups: %p, username: %s, modifiedAt: %f}",
                                  json_get(call->body, "kubernetesGroups"),
                                  text_or(json_string(call->body, "username"), NULL), eks_now(call)));
    return eks_save(call, &eks_access_entries, eks_id(call, &eks_access_entries), entry);
}

static enum result delete_entry(struct call *call)
{
    const char *id = eks_id(call, &eks_access_entries);

    if (load_entry(call) == NULL)
        return FAILED;
    access_forget_policies(call, policies_prefix(id));
    document_delete(call, eks_access_entries.stored_as, id);
    return call_reply(call, 200, json_new_object());
}

static void name_entry_in_reply(struct call *call)
{
    json_set_string(call->reply, "clusterName", call_parameter(call, "cluster"));
    json_set_string(call->reply, "principalArn", call_parameter(call, "principal"));
}

static enum result associate_policy(struct call *call)
{
    const char *arn = json_string(call->body, "policyArn");

    if (load_entry(call) == NULL)
        return FAILED;
    if (!text_starts(arn, policy_arn(call, "")))
        TRY(violate(call, "eks.access-policy.arn", arn));

    cJSON *policy = associate(call, eks_id(call, &eks_access_entries), arn, json_get(call->body, "accessScope"));
    call->reply = json_build("{associatedAccessPolicy: %p}", policy);
    name_entry_in_reply(call);
    return OK;
}

static enum result list_associated_policies(struct call *call)
{
    if (load_entry(call) == NULL)
        return FAILED;
    TRY(eks_reply_page(call, "associatedAccessPolicies",
                       document_list(call, POLICY_KIND, policies_prefix(eks_id(call, &eks_access_entries)))));
    name_entry_in_reply(call);
    return OK;
}

static enum result disassociate_policy(struct call *call)
{
    if (load_entry(call) == NULL)
        return FAILED;
    document_delete(
        call, POLICY_KIND,
        text_printf("%s %s", eks_id(call, &eks_access_entries), text_tail(call_parameter(call, "policy"), '/')));
    return call_reply(call, 200, json_new_object());
}

static enum result list_policies(struct call *call)
{
    cJSON *policies = json_new_array();

    JSON_EACH (name, eks_fact("access_policies"))
        json_append(policies,
                    json_build("{name: %s, arn: %s}", name->valuestring, policy_arn(call, name->valuestring)));
    return eks_reply_page(call, "accessPolicies", policies);
}

#define ENTRIES "/clusters/{cluster}/access-entries"
#define ENTRY ENTRIES "/{principal}"

const struct route eks_access_routes[] = {
    {"CreateAccessEntry", "POST", ENTRIES, eks_once, .data = ONCE(create_entry)},
    {"DescribeAccessEntry", "GET", ENTRY, describe_entry, .data = &eks_access_entries},
    {"ListAccessEntries", "GET", ENTRIES, list_entries},
    {"UpdateAccessEntry", "POST", ENTRY, eks_once, .data = ONCE(update_entry)},
    {"DeleteAccessEntry", "DELETE", ENTRY, delete_entry},
    {"AssociateAccessPolicy", "POST", ENTRY "/access-policies", associate_policy},
    {"ListAssociatedAccessPolicies", "GET", ENTRY "/access-policies", list_associated_policies},
    {"DisassociateAccessPolicy", "DELETE", ENTRY "/access-policies/{policy}", disassociate_policy},
    {"ListAccessPolicies", "GET", "/access-policies", list_policies},
    {0},
};
