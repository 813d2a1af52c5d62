/* What Resource Manager does for a vault beyond storing it: access policies, which are not enforced, and purges. */
#include "azure/resource_path.h"
#include "azure/vaults.h"
#include "base/map.h"

#define POLICIES "properties.accessPolicies"

enum {
    VAULT_SEGMENTS = 8,
    MOST_PERMISSIONS = 100, /* Of one kind. Far more than there are. */
};

static const char *holder_of(const cJSON *policy)
{
    return text_lower(text_printf("%s %s", text_or(json_string(policy, "objectId"), ""),
                                  text_or(json_string(policy, "applicationId"), "")));
}

/* Adds the permissions of `given` to `policy`, or takes them away. */
static enum result change_permissions(struct call *call, cJSON *policy, const cJSON *given, bool adds)
{
    JSON_EACH (kind, json_get(given, "permissions")) {
        if (!text_among(kind->string, "keys|secrets|certificates|storage"))
            continue;

        cJSON *held = json_array_at(json_object_at(policy, "permissions"), kind->string);
        if (json_count(held) + json_count(kind) > MOST_PERMISSIONS)
            return reject(call, "request.wrong-type", text_printf("permissions.%s", kind->string), "a shorter list");
        JSON_EACH (permission, kind) {
            JSON_EACH (old, held) {
                if (text_equal_nocase(old->valuestring, permission->valuestring))
                    json_detach(held, old);
            }
            json_append(held, adds ? permission : NULL);
        }
    }
    return OK;
}

static bool permits_anything(const cJSON *policy)
{
    JSON_EACH (kind, json_get(policy, "permissions")) {
        if (json_first(kind) != NULL)
            return true;
    }
    return false;
}

/* Each of the three changes touches only the holders that it names. */
static enum result change_policies(struct call *call, cJSON *policies)
{
    const char *change = text_lower(call_parameter(call, "change"));
    struct map by_holder = {0};

    JSON_EACH (policy, policies)
        map_put(&by_holder, holder_of(policy), policy);
    JSON_EACH (given, json_get(call->body, POLICIES)) {
        cJSON *policy = map_get(&by_holder, holder_of(given));

        if (text_blank(json_string(given, "objectId")))
            return reject(call, "request.wrong-type", POLICIES "[].objectId", "a string");
        if (text_equal(change, "remove")) {
            TRY(change_permissions(call, policy, given, false));
            if (policy != NULL && !permits_anything(policy)) {
                json_detach(policies, policy);
                map_put(&by_holder, holder_of(given), NULL);
            }
        } else if (policy == NULL) {
            map_put(&by_holder, holder_of(given), json_append(policies, given));
        } else if (text_equal(change, "add")) {
            TRY(change_permissions(call, policy, given, true));
        } else {
            json_set(policy, "permissions", json_get(given, "permissions"));
        }
    }
    return OK;
}

/* To a client this is a PUT of a child, but it then waits until the vault itself shows the change. */
static enum result update_access_policy(struct call *call)
{
    const char *key = arm_path_key(call, VAULT_SEGMENTS);
    cJSON *vault = document_get(call, ARM_RESOURCE_KIND, key);

    TRY(arm_serve_stored(call));
    if (vault == NULL)
        return reject(call, "arm.parent.not-found", "Microsoft.KeyVault/vaults/accessPolicies", key);
    if (!cJSON_IsArray(json_get(call->body, POLICIES)))
        return reject(call, "request.wrong-type", POLICIES, "a list");
    TRY(change_policies(call, json_array_at(vault, POLICIES)));
    document_put(call, ARM_RESOURCE_KIND, key, vault);
    return OK;
}

/* Nothing is deleted softly, so nothing is ever found among the deleted. */
static enum result get_deleted(struct call *call)
{
    return reject(call, "arm.vault.not-found", call->resource);
}

static enum result purge_deleted(struct call *call)
{
    return arm_reply_done(call, 202, NULL);
}

#define VAULT ARM_GROUP "/providers/Microsoft.KeyVault/vaults/{vault}"
#define DELETED_VAULT ARM_SUBSCRIPTION "/providers/Microsoft.KeyVault/locations/{location}/deletedVaults/{name}"

const struct route vault_management_routes[] = {
    {"Vaults_UpdateAccessPolicy", "PUT", VAULT "/accessPolicies/{change=add|replace|remove}", update_access_policy},
    {"Vaults_GetDeleted", "GET", DELETED_VAULT, get_deleted},
    {"Vaults_PurgeDeleted", "POST", DELETED_VAULT "/purge", purge_deleted},
    {0},
};
