/* Role definitions, which clients look up by name or id. Custom ones and assignments are in the generic store. */
#include "azure/resource_path.h"
#include "base/regex.h"
#include "wire/fixture.h"

enum {
    NAMES_KEPT = 5000,
};

#define NAME_KIND "arm.role-name"
#define DEFINITIONS "/providers/Microsoft.Authorization/roleDefinitions"

static cJSON *built_in(const struct call *call, const char *name, const char *uuid)
{
    return json_build(
        "{id: %s, name: %s, type: 'Microsoft.Authorization/roleDefinitions', properties: {roleName: %s, "
        "type: 'BuiltInRole', description: '', assignableScopes: ['/'], permissions: []}}",
        text_printf("%s%s" DEFINITIONS "/%s", *call->tenant != '\0' ? "/subscriptions/" : "", call->tenant, uuid), uuid,
        name);
}

static cJSON *all_definitions(struct call *call)
{
    cJSON *definitions = json_new_array();

    JSON_EACH (resource, document_list(call, ARM_RESOURCE_KIND, "")) {
        if (text_equal_nocase(json_string(resource, "type"), "Microsoft.Authorization/roleDefinitions"))
            json_append(definitions, resource);
    }
    JSON_EACH (role, fixture("azure/arm/roles"))
        json_append(definitions, built_in(call, role->string, role->valuestring));
    return definitions;
}

enum result arm_list_role_definitions(struct call *call)
{
    const char *name = regex_capture(call_query(call, "$filter"), "(?i)roleName eq '(.*)'");
    cJSON *definitions = all_definitions(call);

    JSON_EACH (definition, name != NULL ? definitions : NULL) {
        if (!text_equal_nocase(json_string(definition, "properties.roleName"), name))
            json_detach(definitions, definition);
    }

    /* Azure has hundreds. One that the fixture lacks gets an id made from its name, and is remembered. */
    if (json_first(definitions) == NULL) {
        const char *uuid = arm_stable_uuid("role", text_lower(name));

        store_put(call->emulator->store,
                  (struct record){NO_TENANT, NAME_KIND, uuid, NULL, json_print(json_new_string(name))});
        store_trim(call->emulator->store, NAME_KIND, NAMES_KEPT);
        json_append(definitions, built_in(call, name, uuid));
    }
    return arm_reply_list(call, definitions);
}

enum result arm_get_role_definition(struct call *call)
{
    const char *uuid = text_lower(call->resource);
    const cJSON *definition = json_find(all_definitions(call), "name", uuid);
    const char *name = json_string(json_parse_own(store_get(call->emulator->store, NO_TENANT, NAME_KIND, uuid)), "");

    if (definition == NULL && name == NULL)
        return reject(call, "arm.resource.not-found", text_printf("Microsoft.Authorization/roleDefinitions/%s", uuid),
                      "");
    return call_reply(call, 200, definition != NULL ? definition : built_in(call, name, uuid));
}

/* At a subscription, group or resource, the generic store hands over to the same two. */
const struct route arm_role_routes[] = {
    {"RoleDefinitions_List", "GET", DEFINITIONS, arm_list_role_definitions},
    {"RoleDefinitions_Get", "GET", DEFINITIONS "/{role}", arm_get_role_definition},
    {0},
};
