#include "azure/resource_store.h"

#include "azure/aks/aks.h"
#include "azure/listing.h"
#include "azure/vaults.h"
#include "base/cidr.h"
#include "base/map.h"
#include "serve/clock.h"
#include "wire/fixture.h"

void arm_remove_resources(struct call *call, const char *key)
{
    struct strings keys = arm_keys(call, ARM_RESOURCE_KIND, key);

    document_delete_prefix(call, ARM_SETTING_KIND, text_printf("%s/", key));
    STRINGS_EACH (own_key, keys) {
        if (text_equal(own_key, key) || text_starts(own_key, text_printf("%s/", key))) {
            if (text_ends(own_key, text_printf("/microsoft.keyvault/vaults/%s", text_tail(own_key, '/'))))
                vault_empty(call, text_tail(own_key, '/'));
            reservation_delete(call, own_key);
            document_delete(call, ARM_RESOURCE_KIND, own_key);
        }
    }
}

struct strings resource_keys(struct call *call, const char *scope, const char *type)
{
    struct strings all = arm_keys(call, ARM_RESOURCE_KIND, text_printf("%s/", arm_key(scope)));
    struct strings keys = {0};
    struct resource_path path;

    STRINGS_EACH (key, all) {
        if (resource_path_of_id(key, &path) && text_equal_nocase(path.type, type))
            strings_add(&keys, key);
    }
    return keys;
}

static cJSON *list_of_type(struct call *call, const char *scope, const char *type)
{
    struct strings keys = resource_keys(call, scope, type);
    cJSON *list = json_new_array();

    STRINGS_EACH (key, keys)
        json_append(list, document_get(call, ARM_RESOURCE_KIND, key));
    return list;
}

cJSON *resource_present(struct call *call, const struct resource_path *path, cJSON *resource)
{
    const char *children = json_string(path->facts, "embeds");

    if (children != NULL) {
        json_put(json_object_at(resource, "properties"), children,
                 list_of_type(call, json_string(resource, "id"), text_printf("%s/%s", path->type, children)));
    }
    return resource;
}

cJSON *resource_values(struct call *call, const struct resource_path *path)
{
    struct random *random = random_from(path->key);
    const char *host = text_int(1 + random_below(random, 254));

    return json_build(
        "{id: %s, name: %s, lower_name: %s, scope: %s, directory: %s, uuid: %s, principal: %s, client: %s, "
        "hex: %s, host: %s, now: %s, parent: %s}",
        path->id, path->name, text_lower(path->name), path->scope, arm_directory(),
        arm_stable_uuid("resource", path->key), arm_stable_uuid("principal", path->key),
        arm_stable_uuid("client", path->key), random_text(random, RANDOM_HEX, 32), host,
        moment_format(clock_now(call), 0), text_lower(text_tail(path->scope, '/')));
}

/* A reservation group holds as many nodes as its reservations add up to. */
static void recount_reservations(struct call *call, const struct resource_path *path)
{
    long long nodes = 0;

    if (!json_bool(path->facts, "reserves_nodes"))
        return;
    JSON_EACH (reservation, list_of_type(call, path->scope, path->type))
        nodes += most(json_int(reservation, "sku.capacity", 0), 0);
    reservation_save(call, arm_key(path->scope), (int)least(nodes, POOL_MAX_INSTANCES));
}

static enum result check_references(struct call *call, const struct resource_path *path, const cJSON *resource)
{
    JSON_EACH (place, json_get(path->facts, "references")) {
        const cJSON *value = json_get(resource, place->valuestring);

        TRY(arm_check_reference(call, json_string(value, ""), "arm.reference.missing"));
        JSON_EACH (item, value)
            TRY(arm_check_reference(call, text_or(json_string(item, ""), json_string(item, "id")),
                                    "arm.reference.missing"));
    }
    return OK;
}

static enum result check_unused(struct call *call, const struct resource_path *path)
{
    const char *below = text_printf("%s/", path->key);

    POOLS_EACH (pool, path->facts != NULL ? pools_list(call->emulator, call->tenant, "/subscriptions/") : NULL) {
        JSON_EACH (used, json_get(pool->details, "uses")) {
            struct resource_path used_path;

            if (!json_is(used, "", path->key) && !text_starts(used->valuestring, below))
                continue;
            resource_path_of_id(used->valuestring, &used_path);
            TRY(violate(call, text_or(json_string(used_path.facts, "in_use_rule"), "arm.resource.in-use"),
                        text_tail(used->valuestring, '/'), pool->id));
        }
    }
    return OK;
}

enum result resource_delete(struct call *call, const struct resource_path *path)
{
    TRY(check_unused(call, path));
    arm_remove_resources(call, path->key);
    recount_reservations(call, path);
    return OK;
}

/* A list of children that is given takes the place of those that there are. */
static enum result save_embedded(struct call *call, const struct resource_path *path, cJSON *resource)
{
    const char *children = json_string(path->facts, "embeds");
    cJSON *properties = json_get(resource, "properties");
    struct resource_path child_path;
    struct map listed = {0};

    if (!cJSON_IsArray(json_member(properties, children)))
        return OK;
    JSON_EACH (child, json_member(properties, children)) {
        const char *name = json_string(child, "name");

        if (text_blank(name) || text_contains(name, "/"))
            return reject(call, "request.wrong-type", text_printf("properties.%s[].name", children), "a name");
        resource_path_of_id(text_printf("%s/%s/%s", path->id, children, name), &child_path);
        TRY(resource_save(call, &child_path, json_copy(child)));
        map_add(&listed, child_path.key);
    }

    struct strings keys = resource_keys(call, path->id, text_printf("%s/%s", path->type, children));
    STRINGS_EACH (key, keys) {
        if (map_get(&listed, key) == NULL && resource_path_of_id(key, &child_path))
            TRY(resource_delete(call, &child_path));
    }
    json_put(properties, children, NULL);
    return OK;
}

/* What Azure makes along with a resource, such as a zone's SOA record. */
static enum result save_children(struct call *call, const struct resource_path *path, const cJSON *values)
{
    struct resource_path child_path;

    JSON_EACH (child, json_get(path->facts, "children")) {
        resource_path_of_id(text_printf("%s/%s", path->id, child->string), &child_path);
        TRY(resource_save(call, &child_path, json_expand(child, values)));
    }
    return OK;
}

/* Where an interface asks for no address, it gets the first that Azure does not keep of its subnet. */
static void assign_addresses(struct call *call, const struct resource_path *path, cJSON *resource)
{
    const char *member = json_string(path->facts, "address");

    JSON_EACH (entry, member != NULL ? json_get(resource, "properties.ipConfigurations") : NULL) {
        cJSON *interface = json_has(entry, "properties") ? json_get(entry, "properties") : entry;
        const cJSON *subnet = json_get(resource_find(call, json_string(interface, "subnet.id")), "properties");
        struct cidr block;

        if (text_blank(json_string(interface, member)) &&
            cidr_parse(text_or(json_string(subnet, "addressPrefix"), json_string(subnet, "addressPrefixes.0")), &block))
            json_set_string(interface, member, cidr_host(block, 4));
    }
}

enum result resource_save(struct call *call, const struct resource_path *path, cJSON *resource)
{
    const cJSON *old = document_get(call, ARM_RESOURCE_KIND, path->key);
    cJSON *values = resource_values(call, path);

    TRY(call_check_schema(call, "arm", "Resource", resource));
    json_drop_nulls(resource);
    if (json_has(resource, "location") || json_has(old, "location"))
        TRY(arm_settle_location(call, resource, old));
    TRY(check_references(call, path, resource));
    TRY(save_embedded(call, path, resource));

    json_assign(resource, json_build("{id: %s, name: %s, type: %s}", text_or(json_string(old, "id"), path->id),
                                     text_or(json_string(old, "name"), path->name), path->type));
    json_set_string(resource, "properties.provisioningState", "Succeeded");
    if (json_has(path->facts, "source"))
        json_fill(values, json_get(resource_find(call, json_string(resource, json_string(path->facts, "source"))),
                                   "properties"));
    json_fill(resource, json_expand(json_get(path->facts, "defaults"), values));
    JSON_EACH (secret, fixture("azure/arm/write_only"))
        json_remove(resource, secret->valuestring);
    assign_addresses(call, path, resource);
    arm_fill_identity(resource, old, path->key);
    document_put(call, ARM_RESOURCE_KIND, path->key, resource);
    recount_reservations(call, path);
    return old == NULL ? save_children(call, path, values) : OK;
}

void arm_add_resource(struct call *call, const char *id, cJSON *resource)
{
    struct resource_path path;

    if (resource_path_of_id(id, &path) && resource_find(call, id) == NULL && resource_save(call, &path, resource) != OK)
        call->problem = NULL;
}
