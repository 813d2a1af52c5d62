/* Managed policies, which keep their Versions. Any ARN of a policy of AWS's own is taken to exist. */
#include "aws/iam/entities.h"
#include "base/codec.h"
#include "base/regex.h"
#include "wire/fixture.h"

enum {
    MOST_VERSIONS = 5,
};

static cJSON *aws_policy(const char *arn)
{
    const char *path = regex_capture(arn, "^arn:aws[a-z-]*:iam::aws:policy(/(?:.*/)?)[^/]+$");

    if (path == NULL)
        return NULL;
    return json_build(
        "{PolicyName: %s, PolicyId: %s, Arn: %s, Path: %s, DefaultVersionId: 'v1', IsAttachable: true, OfAws: true, "
        "CreateDate: 0, UpdateDate: 0, Versions: [{VersionId: 'v1', CreateDate: 0, Document: %s}]}",
        text_tail(arn, '/'), text_printf("ANPA%s", text_upper(random_text(random_from(arn), RANDOM_BASE36, 17))), arn,
        path, percent_encode(json_print(fixture("aws/iam/stand_in_document"))));
}

cJSON *iam_need_policy(struct call *call, const char *arn)
{
    cJSON *policy = aws_policy(arn);

    if (policy == NULL && text_starts(arn, "arn:"))
        policy = iam_get(call, &iam_policy_kind, arn);
    if (policy == NULL)
        (void)reject(call, "iam.entity.not-found", iam_policy_kind.noun, arn);
    return policy;
}

static cJSON *need_policy(struct call *call)
{
    call->resource = json_string(call->body, "PolicyArn");
    return iam_need_policy(call, call->resource);
}

static cJSON *roles_with(const cJSON *roles, const cJSON *policy)
{
    cJSON *users = json_new_array();

    JSON_EACH (role, roles) {
        if (json_find(json_get(role, "AttachedPolicies"), "PolicyArn", json_string(policy, "Arn")) != NULL)
            json_append(users, role);
    }
    return users;
}

static cJSON *count_attachments(const cJSON *roles, cJSON *policy)
{
    json_set_int(policy, "AttachmentCount", json_count(roles_with(roles, policy)));
    return policy;
}

static cJSON *mark_default(const cJSON *policy, cJSON *version)
{
    json_set_bool(version, "IsDefaultVersion", json_is(policy, "DefaultVersionId", json_string(version, "VersionId")));
    return version;
}

/* Stores the policy with the request's document as its next version. NULL if refused. */
static cJSON *add_version(struct call *call, cJSON *policy, bool as_default)
{
    long long number = json_long(policy, "VersionsMade", 0) + 1;
    cJSON *version =
        json_append(json_array_at(policy, "Versions"),
                    json_build("{VersionId: %s, CreateDate: %f}", text_printf("v%lld", number), aws_now(call)));

    if (iam_read_document(call, "PolicyDocument", version, "Document") != OK)
        return NULL;
    if (as_default)
        json_set(policy, "DefaultVersionId", json_get(version, "VersionId"));
    json_assign(policy, json_build("{VersionsMade: %lld, UpdateDate: %f, IsAttachable: true}", number, aws_now(call)));
    iam_save(call, &iam_policy_kind, policy);
    return mark_default(policy, version);
}

static enum result create_policy(struct call *call)
{
    cJSON *policy = iam_new_requested(call, &iam_policy_kind);

    if (policy == NULL || add_version(call, policy, true) == NULL)
        return FAILED;
    return iam_reply(call, "Policy", count_attachments(NULL, policy));
}

static enum result get_policy(struct call *call)
{
    cJSON *policy = need_policy(call);

    return policy != NULL ? iam_reply(call, "Policy", count_attachments(iam_list(call, &iam_role_kind), policy))
                          : FAILED;
}

static enum result list_policies(struct call *call)
{
    const cJSON *roles = iam_list(call, &iam_role_kind);
    cJSON *policies = json_is(call->body, "Scope", "AWS") ? json_new_array() : iam_list(call, &iam_policy_kind);

    JSON_EACH (name, json_is(call->body, "Scope", "Local") ? NULL : fixture("aws/iam/listed_policies"))
        json_append(policies, aws_policy(text_printf("arn:%s:iam::aws:policy/%s", aws_partition(call->region),
                                                     name->valuestring)));
    JSON_EACH (policy, json_bool(call->body, "OnlyAttached") ? policies : NULL) {
        if (json_first(roles_with(roles, policy)) == NULL)
            json_detach(policies, policy);
    }
    TRY(iam_reply_page(call, "Policies", policies));
    JSON_EACH (policy, json_get(call->reply, "Policies"))
        count_attachments(roles, policy);
    return OK;
}

static enum result list_entities(struct call *call)
{
    const cJSON *policy = need_policy(call);
    bool of_roles = text_equal(text_or(json_string(call->body, "EntityFilter"), "Role"), "Role");

    if (policy == NULL)
        return FAILED;
    TRY(iam_reply_page(call, "PolicyRoles", of_roles ? roles_with(iam_list(call, &iam_role_kind), policy) : NULL));
    json_assign(call->reply, json_build("{PolicyUsers: [], PolicyGroups: []}"));
    return OK;
}

static enum result delete_policy(struct call *call)
{
    const cJSON *policy = iam_target(call, &iam_policy_kind);

    if (policy == NULL)
        return FAILED;
    if (json_first(roles_with(iam_list(call, &iam_role_kind), policy)) != NULL)
        TRY(violate(call, "iam.entity.in-use", "detach it from all roles"));
    if (json_has(policy, "Versions.1"))
        TRY(violate(call, "iam.entity.in-use", "delete all versions but the default"));
    return iam_delete(call, &iam_policy_kind, policy);
}

static enum result create_version(struct call *call)
{
    cJSON *policy = iam_target(call, &iam_policy_kind);

    if (policy == NULL)
        return FAILED;
    if (json_count(json_get(policy, "Versions")) >= MOST_VERSIONS)
        TRY(violate(call, "iam.policy.too-many-versions"));

    const cJSON *version = add_version(call, policy, json_bool(call->body, "SetAsDefault"));
    return version != NULL ? iam_reply(call, "PolicyVersion", version) : FAILED;
}

static cJSON *need_version(struct call *call, const cJSON *policy)
{
    const char *id = json_string(call->body, "VersionId");
    cJSON *version = json_find(json_get(policy, "Versions"), "VersionId", id);

    if (policy != NULL && version == NULL)
        (void)reject(call, "iam.entity.not-found", "policy version", id);
    return mark_default(policy, version);
}

static enum result get_version(struct call *call)
{
    const cJSON *policy = need_policy(call);
    const cJSON *version = need_version(call, policy);

    if (version == NULL)
        return FAILED;
    if (json_bool(policy, "OfAws"))
        warn(call, "iam.policy.content-unknown", json_string(policy, "Arn"));
    return iam_reply(call, "PolicyVersion", version);
}

static enum result list_versions(struct call *call)
{
    const cJSON *policy = need_policy(call);

    JSON_EACH (version, json_get(policy, "Versions"))
        json_remove(mark_default(policy, version), "Document");
    return policy != NULL ? iam_reply_page(call, "Versions", json_get(policy, "Versions")) : FAILED;
}

static enum result set_default_version(struct call *call)
{
    cJSON *policy = iam_target(call, &iam_policy_kind);
    const cJSON *version = need_version(call, policy);

    if (version == NULL)
        return FAILED;
    json_set(policy, "DefaultVersionId", json_get(version, "VersionId"));
    return iam_save(call, &iam_policy_kind, policy);
}

static enum result delete_version(struct call *call)
{
    const cJSON *policy = iam_target(call, &iam_policy_kind);
    cJSON *version = need_version(call, policy);

    if (version == NULL)
        return FAILED;
    if (json_bool(version, "IsDefaultVersion"))
        TRY(violate(call, "iam.entity.in-use", "make another version the default"));
    json_detach(json_get(policy, "Versions"), version);
    return iam_save(call, &iam_policy_kind, policy);
}

const struct route iam_policy_routes[] = {
    {"CreatePolicy", "POST", NULL, create_policy},
    {"GetPolicy", "POST", NULL, get_policy, ROUTE_READ},
    {"ListPolicies", "POST", NULL, list_policies, ROUTE_READ},
    {"ListEntitiesForPolicy", "POST", NULL, list_entities, ROUTE_READ},
    {"DeletePolicy", "POST", NULL, delete_policy, ROUTE_RULES},
    {"CreatePolicyVersion", "POST", NULL, create_version, ROUTE_RULES},
    {"GetPolicyVersion", "POST", NULL, get_version, ROUTE_READ},
    {"ListPolicyVersions", "POST", NULL, list_versions, ROUTE_READ},
    {"SetDefaultPolicyVersion", "POST", NULL, set_default_version},
    {"DeletePolicyVersion", "POST", NULL, delete_version, ROUTE_RULES},
    {"TagPolicy", "POST", NULL, iam_tag, .data = &iam_policy_kind},
    {"UntagPolicy", "POST", NULL, iam_untag, .data = &iam_policy_kind},
    {"ListPolicyTags", "POST", NULL, iam_list_tags, ROUTE_READ, .data = &iam_policy_kind},
    {0},
};
