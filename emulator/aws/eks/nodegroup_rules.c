#include "aws/ec2/ec2.h"
#include "aws/eks/nodegroup.h"
#include "pools/kubernetes.h"
#include "serve/constraints.h"

enum result group_check_constraints(struct call *call, const struct group *group, const cJSON *old)
{
    TRY(constraints_apply(call, CONSTRAINT_ROOTS({"pool", group->document, old}, {"request", call->body},
                                                 {"cluster", group->cluster, group->cluster})));
    if (json_int(call->body, "scalingConfig.maxSize", 0) > eks_limit("nodes"))
        return violate(call, "eks.limit.nodes", text_int(eks_limit("nodes")));
    return OK;
}

enum result group_check_labels(struct call *call, const cJSON *labels)
{
    JSON_EACH (label, labels) {
        if (text_among(kubernetes_key_prefix(label->string), "kubernetes.io|k8s.io|eks.amazonaws.com"))
            TRY(violate(call, "eks.label.reserved-prefix"));
        if (!kubernetes_is_key(label->string))
            TRY(violate(call, "eks.label.syntax", label->string));
        if (!kubernetes_is_name(label->valuestring))
            TRY(violate(call, "eks.label.syntax", label->valuestring));
    }
    return OK;
}

enum result group_check_taints(struct call *call, const cJSON *taints)
{
    if (json_count(taints) > eks_limit("taints"))
        TRY(violate(call, "eks.request.too-many", "taints", text_int(eks_limit("taints"))));
    JSON_EACH (taint, taints) {
        const char *key = json_string(taint, "key");
        const char *value = json_string(taint, "value");

        if (!kubernetes_is_key(key))
            TRY(violate(call, "eks.taint.key", key));
        if (text_length(value) > 0 && !kubernetes_is_name(value))
            TRY(violate(call, "eks.taint.value", value));
    }
    return OK;
}

enum result group_check_remote_access(struct call *call, const cJSON *access)
{
    const char *key = json_string(access, "ec2SshKey");

    if (access == NULL)
        return OK;
    if (text_blank(key))
        TRY(violate(call, "eks.remote-access.no-key"));
    else if (ec2_key_pair(call, key) == NULL)
        TRY(violate(call, "eks.key-pair.unknown", key));
    JSON_EACH (id, json_get(access, "sourceSecurityGroups")) {
        if (ec2_security_group(call, id->valuestring) == NULL)
            TRY(violate(call, "eks.security-group.unknown", id->valuestring));
    }
    return OK;
}
