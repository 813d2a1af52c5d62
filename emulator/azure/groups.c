/* Resource groups. */
#include "azure/aks/aks.h"
#include "azure/listing.h"
#include "azure/resource_path.h"
#include "azure/templates/deployment.h"
#include "base/codec.h"
#include "base/regex.h"

#define DELETE_TIME (30 * SECOND)

static const char *group_key(const struct call *call, const char *name)
{
    return text_lower(text_printf("/subscriptions/%s/resourcegroups/%s", call->tenant, name));
}

enum result arm_load_group(struct call *call, cJSON **group)
{
    const char *name = call_parameter(call, "group");

    *group = document_get(call, ARM_GROUP_KIND, group_key(call, name));
    return *group != NULL ? OK : reject(call, "arm.group.not-found", name);
}

static cJSON *save_group(struct call *call, const char *name, const cJSON *given)
{
    cJSON *group =
        json_build("{id: %s, name: %s, type: 'Microsoft.Resources/resourceGroups', location: %s, managedBy: %s, "
                   "tags: %p, properties: {provisioningState: 'Succeeded'}}",
                   text_printf("/subscriptions/%s/resourceGroups/%s", call->tenant, name), name,
                   json_string(given, "location"), json_string(given, "managedBy"), json_get(given, "tags"));

    document_put(call, ARM_GROUP_KIND, group_key(call, name), group);
    return group;
}

static void remove_group(struct call *call, const char *key)
{
    JSON_EACH (cluster, document_list(call, AKS_CLUSTER_KIND, text_printf("%s/", key)))
        aks_cluster_remove(call, cluster);
    arm_remove_resources(call, key);
    deployments_remove(call, key);
    document_delete(call, ARM_GROUP_KIND, key);
}

void arm_add_managed_group(struct call *call, const char *name, const char *location, const char *owner)
{
    if (document_text(call, ARM_GROUP_KIND, group_key(call, name)) == NULL)
        save_group(call, name, json_build("{location: %s, managedBy: %s}", location, owner));
}

void arm_remove_managed_group(struct call *call, const char *name, const char *owner)
{
    if (json_is(document_get(call, ARM_GROUP_KIND, group_key(call, name)), "managedBy", owner))
        remove_group(call, group_key(call, name));
}

static enum result put_group(struct call *call)
{
    const cJSON *old = document_get(call, ARM_GROUP_KIND, group_key(call, call->resource));

    TRY(call_check_schema(call, "arm", "Resource", call->body));
    TRY(arm_settle_location(call, call->body, old));
    if (json_has(old, "managedBy") && !json_has(call->body, "managedBy"))
        json_set(call->body, "managedBy", json_get(old, "managedBy"));
    return call_reply(call, old != NULL ? 200 : 201,
                      save_group(call, text_or(json_string(old, "name"), call->resource), call->body));
}

static enum result patch_group(struct call *call)
{
    cJSON *group;

    TRY(arm_load_group(call, &group));
    TRY(call_check_schema(call, "arm", "Resource", call->body));
    if (json_has(call->body, "tags"))
        json_set(group, "tags", json_get(call->body, "tags"));
    return call_reply(call, 200, save_group(call, json_string(group, "name"), group));
}

static enum result get_group(struct call *call)
{
    cJSON *group;

    TRY(arm_load_group(call, &group));
    return text_equal(call->request->method, "HEAD") ? call_reply(call, 204, NULL) : call_reply(call, 200, group);
}

static const cJSON *show_group(struct call *call, const char *key)
{
    return document_get(call, ARM_GROUP_KIND, key);
}

static enum result list_groups(struct call *call)
{
    return arm_reply_keys(call, arm_keys(call, ARM_GROUP_KIND, ""), show_group);
}

static enum result delete_group(struct call *call)
{
    const char *key = group_key(call, call->resource);
    cJSON *group;

    TRY(arm_load_group(call, &group));
    json_set_string(group, "properties.provisioningState", "Deleting");
    document_put(call, ARM_GROUP_KIND, key, group);

    const struct operation *operation = operation_start(
        call, (struct operation){random_uuid(call_random(call)), "arm.group.delete", key, key, DELETE_TIME});
    response_add_header(&call->response, "Location",
                        text_printf("%s/subscriptions/%s/operationresults/%s?api-version=2023-07-01", call_origin(call),
                                    percent_encode(call->tenant), operation->id));
    response_add_header(&call->response, "Retry-After", "0");
    return call_reply(call, 202, NULL);
}

static void finish_delete(struct call *call, struct operation *operation)
{
    const cJSON *group = document_get(call, ARM_GROUP_KIND, operation->target);

    if (operation->failure == NULL)
        remove_group(call, operation->target);
    else if (group != NULL)
        save_group(call, json_string(group, "name"), group);
}

/* Terraform finds a vault by "resourceType eq 'T' and name eq 'N'". A clause of another form excludes nothing. */
static bool passes_filter(const struct call *call, const cJSON *resource)
{
    static const struct pair members[] = {{"resourceType", "type"}, {"name", "name"}, {"location", "location"}};
    const char *filter = call_query(call, "$filter");

    for (size_t i = 0; i < COUNT(members) && !regex_matches(filter, "(?i) or "); i++) {
        const char *wanted = regex_capture(filter, text_printf("(?i)(?:^| and )%s eq '([^']*)'", members[i].name));

        if (wanted != NULL && !text_equal_nocase(wanted, json_string(resource, members[i].value)))
            return false;
    }
    return true;
}

static const cJSON *show_top_level(struct call *call, const char *key)
{
    const cJSON *resource = resource_find(call, key);

    if (!json_has(resource, "location") || strings_split(json_string(resource, "type"), '/').count != 2 ||
        !passes_filter(call, resource))
        return NULL;
    return json_build("{id: %s, name: %s, type: %s, location: %s, tags: %p}", json_string(resource, "id"),
                      json_string(resource, "name"), json_string(resource, "type"), json_string(resource, "location"),
                      json_get(resource, "tags"));
}

static enum result list_resources(struct call *call)
{
    const char *prefix = text_printf("%s/", arm_path_key(call, call->request->segments.count - 1));
    struct strings keys = arm_keys(call, AKS_CLUSTER_KIND, prefix);
    struct strings others = arm_keys(call, ARM_RESOURCE_KIND, prefix);
    cJSON *group;

    if (call_parameter(call, "group") != NULL)
        TRY(arm_load_group(call, &group));
    STRINGS_EACH (key, others)
        strings_add(&keys, key);
    return arm_reply_keys(call, keys, show_top_level);
}

const struct operation_kind arm_group_operations[] = {{"arm.group.delete", finish_delete}, {0}};

const struct route arm_group_routes[] = {
    {"ResourceGroups_List", "GET", ARM_SUBSCRIPTION "/resourceGroups", list_groups},
    {"ResourceGroups_CreateOrUpdate", "PUT", ARM_GROUP, put_group, ROUTE_RULES},
    {"ResourceGroups_Get", "GET", ARM_GROUP, get_group},
    {"ResourceGroups_CheckExistence", "HEAD", ARM_GROUP, get_group},
    {"ResourceGroups_Update", "PATCH", ARM_GROUP, patch_group},
    {"ResourceGroups_Delete", "DELETE", ARM_GROUP, delete_group, ROUTE_RULES},
    {"Resources_ListByResourceGroup", "GET", ARM_GROUP "/resources", list_resources},
    {"Resources_List", "GET", ARM_SUBSCRIPTION "/resources", list_resources},
    {0},
};
