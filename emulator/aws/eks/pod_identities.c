/* Pod identity associations: which role a service account gets. */
#include "aws/eks/addons.h"

const struct eks_kind eks_pod_identities = {
    "eks.pod-identity",       "association",   "association", "eks.pod-identity.not-found",
    "podidentityassociation", "associationArn"};

static cJSON *all_associations(struct call *call)
{
    return document_list(call, eks_pod_identities.stored_as, eks_child_id(call, ""));
}

static enum result check_role(struct call *call, const char *arn)
{
    return eks_check_role(call, arn, "pods.eks.amazonaws.com", "eks.pod-identity.role-trust");
}

/* Checks and completes `association`, and stores it. */
static enum result add(struct call *call, cJSON *association)
{
    const char *cluster = call_parameter(call, "cluster");
    const char *namespace = json_string(association, "namespace");
    const char *account = json_string(association, "serviceAccount");
    const char *id = text_printf("a-%s", random_text(call_random(call), RANDOM_BASE36, 17));

    JSON_EACH (other, all_associations(call)) {
        if (json_is(other, "namespace", namespace) && json_is(other, "serviceAccount", account))
            return reject(call, "eks.pod-identity.exists", json_string(other, "associationId"));
    }
    TRY(check_role(call, text_or(json_string(association, "roleArn"), "")));
    json_assign(association,
                json_build("{clusterName: %s, associationId: %s, associationArn: %s, externalId: %s}", cluster, id,
                           aws_arn(call, "eks", text_printf("podidentityassociation/%s/%s", cluster, id)),
                           text_printf("%s/%s/%s/%s/%s", call->region, call->tenant, cluster, text_or(namespace, ""),
                                       text_or(account, ""))));
    json_fill(association, json_build("{disableSessionTags: false, tags: {}}"));
    eks_stamp(call, association);
    document_put(call, eks_pod_identities.stored_as, eks_child_id(call, id), association);
    return OK;
}

void pod_identities_release(struct call *call, const char *cluster_id, const cJSON *addon)
{
    JSON_EACH (arn, json_get(addon, "podIdentityAssociations"))
        document_delete(call, eks_pod_identities.stored_as,
                        text_printf("%s/%s", cluster_id, text_tail(arn->valuestring, '/')));
}

enum result pod_identities_assign(struct call *call, cJSON *addon, const cJSON *wanted)
{
    cJSON *arns = json_new_array();

    if (wanted == NULL)
        return OK;
    if (json_count(wanted) > eks_limit("addon_pod_identities"))
        return reject(call, "eks.addon.too-many-identities", text_int(eks_limit("addon_pod_identities")));
    pod_identities_release(call, eks_cluster_id(call), addon);
    JSON_EACH (item, wanted) {
        cJSON *association =
            json_build("{namespace: %s, serviceAccount: %s, roleArn: %s, ownerArn: %s}",
                       json_string(addon, "namespaceConfig.namespace"), json_string(item, "serviceAccount"),
                       json_string(item, "roleArn"), json_string(addon, "addonArn"));

        TRY(add(call, association));
        json_append(arns, json_get(association, "associationArn"));
    }
    json_set(addon, "podIdentityAssociations", arns);
    return OK;
}

static enum result reply_with(struct call *call, cJSON *association)
{
    return call_reply(call, 200, json_build("{association: %p}", association));
}

static enum result create_association(struct call *call)
{
    cJSON *association = json_copy(call->body);

    if (eks_load(call, &eks_clusters) == NULL)
        return FAILED;
    TRY(eks_take_tags(call, association));
    TRY(add(call, association));
    return reply_with(call, association);
}

static enum result list_associations(struct call *call)
{
    const char *namespace = call_query(call, "namespace");
    const char *account = call_query(call, "serviceAccount");
    cJSON *found = json_new_array();

    if (eks_load(call, &eks_clusters) == NULL)
        return FAILED;
    JSON_EACH (item, all_associations(call)) {
        if ((namespace != NULL && !json_is(item, "namespace", namespace)) ||
            (account != NULL && !json_is(item, "serviceAccount", account)))
            continue;
        JSON_EACH (member, item) {
            if (!text_among(member->string,
                            "clusterName|namespace|serviceAccount|associationArn|associationId|ownerArn"))
                json_detach(item, member);
        }
        json_append(found, item);
    }
    return eks_reply_page(call, "associations", found);
}

static enum result update_association(struct call *call)
{
    cJSON *association = eks_load(call, &eks_pod_identities);

    if (association == NULL)
        return FAILED;
    if (json_has(call->body, "roleArn"))
        TRY(check_role(call, json_string(call->body, "roleArn")));
    JSON_EACH (member, call->body) {
        if (text_among(member->string, "roleArn|disableSessionTags|targetRoleArn|policy|workloadIdentityConfig"))
            json_put(association, member->string, json_is(member, "", "") ? NULL : member);
    }
    json_set_number(association, "modifiedAt", eks_now(call));
    return eks_save(call, &eks_pod_identities, eks_id(call, &eks_pod_identities), association);
}

static enum result delete_association(struct call *call)
{
    cJSON *association = eks_load(call, &eks_pod_identities);

    if (association == NULL)
        return FAILED;
    document_delete(call, eks_pod_identities.stored_as, eks_id(call, &eks_pod_identities));
    return reply_with(call, association);
}

#define ASSOCIATIONS "/clusters/{cluster}/pod-identity-associations"
#define ASSOCIATION ASSOCIATIONS "/{association}"

const struct route eks_pod_identity_routes[] = {
    {"CreatePodIdentityAssociation", "POST", ASSOCIATIONS, eks_once, .data = ONCE(create_association)},
    {"DescribePodIdentityAssociation", "GET", ASSOCIATION, eks_describe, .data = &eks_pod_identities},
    {"ListPodIdentityAssociations", "GET", ASSOCIATIONS, list_associations},
    {"UpdatePodIdentityAssociation", "POST", ASSOCIATION, eks_once, .data = ONCE(update_association)},
    {"DeletePodIdentityAssociation", "DELETE", ASSOCIATION, delete_association},
    {0},
};
