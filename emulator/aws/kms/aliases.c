#include "aws/kms/keys.h"
#include "base/regex.h"

#define ALIAS_KIND "kms.alias"

static const char *document_id(const struct call *call, const char *name)
{
    return text_printf("%s/%s", call->region, name);
}

const char *kms_alias_target(struct call *call, const char *name)
{
    return json_string(document_get(call, ALIAS_KIND, document_id(call, name)), "TargetKeyId");
}

static enum result point_alias(struct call *call, cJSON *alias)
{
    const cJSON *key = kms_need_key(call, "TargetKeyId");

    if (key == NULL)
        return FAILED;
    json_set(alias, "TargetKeyId", json_get(key, "KeyMetadata.KeyId"));
    json_set_number(alias, "LastUpdatedDate", aws_now(call));
    document_put(call, ALIAS_KIND, document_id(call, json_string(alias, "AliasName")), alias);
    return OK;
}

static enum result create_alias(struct call *call)
{
    const char *name = json_string(call->body, "AliasName");

    if (!regex_matches(name, "^alias/(?!aws/)[a-zA-Z0-9/_:-]{1,250}$"))
        TRY(violate(call, "kms.alias.bad-name", name));
    if (kms_alias_target(call, name) != NULL)
        return reject(call, "kms.alias.exists", aws_arn(call, "kms", name));
    return point_alias(call, json_build("{AliasName: %s, AliasArn: %s, CreationDate: %f}", name,
                                        aws_arn(call, "kms", name), aws_now(call)));
}

static enum result change_alias(struct call *call)
{
    const char *name = json_string(call->body, "AliasName");
    cJSON *alias = document_get(call, ALIAS_KIND, document_id(call, name));

    if (alias == NULL)
        return reject(call, "kms.key.not-found", name);
    if (text_equal(call->action, "UpdateAlias"))
        return point_alias(call, alias);
    document_delete(call, ALIAS_KIND, document_id(call, name));
    return OK;
}

static enum result list_aliases(struct call *call)
{
    cJSON *aliases = document_list(call, ALIAS_KIND, document_id(call, ""));
    const cJSON *key = json_has(call->body, "KeyId") ? kms_need_key(call, "KeyId") : NULL;

    if (call->problem != NULL)
        return FAILED;
    JSON_EACH (alias, key != NULL ? aliases : NULL) {
        if (!json_is(alias, "TargetKeyId", json_string(key, "KeyMetadata.KeyId")))
            json_detach(aliases, alias);
    }
    return kms_reply_page(call, "Aliases", aliases);
}

const struct route kms_alias_routes[] = {
    {"CreateAlias", "POST", NULL, create_alias, ROUTE_RULES},
    {"UpdateAlias", "POST", NULL, change_alias},
    {"DeleteAlias", "POST", NULL, change_alias},
    {"ListAliases", "POST", NULL, list_aliases, ROUTE_READ},
    {0},
};
