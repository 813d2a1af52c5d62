/* The routes of the generic store. They finish at once, and refuse the types that storing cannot stand for. */
#include "azure/listing.h"
#include "azure/resource_store.h"
#include "base/regex.h"
#include "serve/dispatch.h"
#include "wire/fixture.h"

/* Most clients take any status of success, and some insist on one. */
static enum result reply_written(struct call *call, const struct resource_path *path, int usual, const cJSON *value)
{
    const char *method = call->request->method;
    int derived = json_int(fixture("azure/statuses/types/%s", text_lower(path->type)), method, usual);
    int status = json_int(json_get(path->facts, "statuses"), method, derived);

    if (json_bool(path->facts, "links_status") && status != 202)
        arm_link_done(call);
    return arm_reply_done(call, status, value);
}

/* Whether the generic store may stand in for the path. Under AKS, only what the fixture lists is mere data. */
static bool is_storable(const struct resource_path *path)
{
    const char *type = text_lower(path->type);

    if (path->facts != NULL)
        return true;
    return !text_starts(type, "microsoft.containerservice/managedclusters") &&
           !text_equal(type, "microsoft.resources/deployments") &&
           !text_among(strings_at(strings_split(type, '/'), 1), "locations|operations");
}

static enum result locate(struct call *call, struct strings segments, struct resource_path *path)
{
    cJSON *group;

    if (!resource_path_parse(segments, path) || !is_storable(path))
        return reject_not_imitated(call);
    call->resource = path->name;
    if (call_parameter(call, "group") != NULL)
        TRY(arm_load_group(call, &group));
    if (!text_equal(call->request->method, "DELETE") && arm_is_missing(call, path->scope))
        return reject(call, "arm.parent.not-found", path->type, path->scope);
    return OK;
}

static enum result load(struct call *call, const struct resource_path *path, cJSON **resource)
{
    *resource = resource_find(call, path->key);
    if (*resource != NULL)
        return OK;
    return reject(call, "arm.resource.not-found", text_or(regex_capture(path->id, "(?i).*/providers/(.+)"), path->name),
                  call_parameter(call, "group"));
}

static const cJSON *show_resource(struct call *call, const char *key)
{
    cJSON *resource = document_get(call, ARM_RESOURCE_KIND, key);
    struct resource_path path;

    resource_path_of_id(json_string(resource, "id"), &path);
    return resource_present(call, &path, resource);
}

/* A setting has a path like a collection's, and is one document that its parent starts with. */
static const cJSON *setting_default(const struct resource_path *path)
{
    struct resource_path parent;

    resource_path_of_id(path->scope, &parent);
    return path->name == NULL ? json_member(json_get(parent.facts, "settings"), text_tail(path->key, '/')) : NULL;
}

static enum result serve_setting(struct call *call, const struct resource_path *path)
{
    if (call_writes(call))
        document_put(call, ARM_SETTING_KIND, path->key, call->body);

    const cJSON *setting = document_get(call, ARM_SETTING_KIND, path->key);
    return call_reply(call, 200, setting != NULL ? setting : setting_default(path));
}

static enum result get_resource(struct call *call)
{
    struct resource_path path;
    cJSON *resource;

    TRY(locate(call, call->request->segments, &path));
    if (json_bool(path.facts, "defines_roles"))
        return path.name != NULL ? arm_get_role_definition(call) : arm_list_role_definitions(call);
    if (setting_default(&path) != NULL)
        return serve_setting(call, &path);
    if (path.name == NULL)
        return arm_reply_keys(call, resource_keys(call, path.scope, path.type), show_resource);
    TRY(load(call, &path, &resource));
    return call_reply(call, 200, resource_present(call, &path, resource));
}

static enum result locate_one(struct call *call, struct resource_path *path)
{
    TRY(locate(call, call->request->segments, path));
    return path->name != NULL ? OK : reject_not_imitated(call);
}

enum result arm_check_not_acting(struct call *call, const char *type)
{
    JSON_EACH (acting, fixture("azure/arm/acting")) {
        if (!text_starts(text_lower(text_printf("%s/", type)), text_lower(text_printf("%s/", acting->string))))
            continue;
        type = text_cut(type, 200);
        json_set_string(call->notes, "not_imitated.route", type);
        return reject(call, "request.not-imitated", type,
                      text_printf(" Azure would %s; drypool would not, so nothing was made.", acting->valuestring));
    }
    return OK;
}

/* Reads and deletes stay open: that there is none of these is true. */
static enum result locate_for_writing(struct call *call, struct resource_path *path)
{
    resource_path_parse(call->request->segments, path);
    TRY(arm_check_not_acting(call, path->type));
    return locate_one(call, path);
}

static enum result put_resource(struct call *call)
{
    struct resource_path path;

    resource_path_parse(call->request->segments, &path);
    if (setting_default(&path) != NULL)
        return get_resource(call);
    TRY(locate_for_writing(call, &path));

    int status = document_text(call, ARM_RESOURCE_KIND, path.key) != NULL ? 200 : 201;
    TRY(resource_save(call, &path, call->body));
    return reply_written(call, &path, status, resource_present(call, &path, call->body));
}

static enum result patch_resource(struct call *call)
{
    struct resource_path path;
    cJSON *resource;

    TRY(locate_for_writing(call, &path));
    TRY(load(call, &path, &resource));
    if (json_has(call->body, "tags"))
        json_remove(resource, "tags");
    json_merge(resource, call->body);
    TRY(resource_save(call, &path, resource));
    return reply_written(call, &path, 200, resource_present(call, &path, resource));
}

static enum result delete_resource(struct call *call)
{
    struct resource_path path;

    TRY(locate_one(call, &path));

    const cJSON *resource = document_get(call, ARM_RESOURCE_KIND, path.key);
    if (resource == NULL)
        return call_reply(call, 204, NULL);
    TRY(resource_delete(call, &path));
    return reply_written(call, &path, 200, json_bool(path.facts, "echoes_delete") ? resource : NULL);
}

static enum result act_on_resource(struct call *call)
{
    struct strings segments = call->request->segments;
    const char *action = text_lower(segments.items[--segments.count]);
    struct resource_path path;
    cJSON *resource;

    resource_path_parse(segments, &path);

    const cJSON *answer = json_member(json_get(path.facts, "actions"), action);
    if (answer == NULL || path.name == NULL)
        return reject_not_imitated(call);
    TRY(locate(call, segments, &path));
    TRY(load(call, &path, &resource));
    return call_reply(call, 200, json_expand(answer, resource_values(call, &path)));
}

/* On Azure such names are global, but a tenant sees only its own. */
static enum result check_name(struct call *call)
{
    struct strings keys = resource_keys(call, "", json_string(call->body, "type"));
    bool taken = false;

    STRINGS_EACH (key, keys)
        taken |= text_equal_nocase(text_tail(key, '/'), json_string(call->body, "name"));
    return call_reply(call, 200, json_build("{nameAvailable: %i, reason: %s}", !taken, taken ? "AlreadyExists" : NULL));
}

#define IN_GROUP ARM_GROUP "/providers/{rest...}"
#define IN_SUBSCRIPTION ARM_SUBSCRIPTION "/providers/{rest...}"

const struct route arm_resource_routes[] = {
    {"Resources_Get", "GET", IN_GROUP, get_resource},
    {"Resources_CreateOrUpdate", "PUT", IN_GROUP, put_resource},
    {"Resources_Update", "PATCH", IN_GROUP, patch_resource},
    {"Resources_Delete", "DELETE", IN_GROUP, delete_resource},
    {"Resources_Action", "POST", IN_GROUP, act_on_resource, ROUTE_READ | ROUTE_SECRET},
    {"Resources_CheckNameAvailability", "POST", ARM_SUBSCRIPTION "/providers/{provider}/checkNameAvailability",
     check_name, ROUTE_READ},
    {"Resources_Get", "GET", IN_SUBSCRIPTION, get_resource},
    {"Resources_CreateOrUpdate", "PUT", IN_SUBSCRIPTION, put_resource},
    {"Resources_Update", "PATCH", IN_SUBSCRIPTION, patch_resource},
    {"Resources_Delete", "DELETE", IN_SUBSCRIPTION, delete_resource},
    {0},
};

enum result arm_serve_stored(struct call *call)
{
    const struct route *route = arm_resource_routes;

    while (route->operation != NULL && !text_equal(route->method, call->request->method))
        route++;
    return route->operation != NULL ? route->handle(call) : reject_not_imitated(call);
}
