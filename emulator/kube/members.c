#include "kube/members.h"

#include "base/text.h"

const char *object_name(const cJSON *object)
{
    return text_or(json_string(object, "metadata.name"), "");
}

const char *object_label(const cJSON *object, const char *key)
{
    return json_as_text(json_member(json_get(object, "metadata.labels"), key));
}

const char *object_annotation(const cJSON *object, const char *key)
{
    return json_as_text(json_member(json_get(object, "metadata.annotations"), key));
}

const char *node_address(const cJSON *node, const char *type)
{
    return json_string(json_find(json_get(node, "status.addresses"), "type", type), "address");
}

bool node_is_ready(const cJSON *node)
{
    return json_is(json_find(json_get(node, "status.conditions"), "type", "Ready"), "status", "True");
}

const char *taint_identity(const cJSON *taint)
{
    return json_expand_text("{key}:{effect}", taint);
}

const char *taint_text(const cJSON *taint)
{
    return json_has(taint, "value") ? json_expand_text("{key}={value}:{effect}", taint) : taint_identity(taint);
}
