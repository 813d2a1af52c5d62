#include "google/gke/groups.h"

#include "base/map.h"
#include "base/regex.h"
#include "google/api.h"
#include "google/compute/compute.h"
#include "google/gke/effects.h"
#include "google/gke/names.h"
#include "google/gke/sizes.h"
#include "serve/rules.h"
#include "wire/fixture.h"

#define MANAGERS "instanceGroupManagers"
#define GROUPS "instanceGroups"

enum {
    MOST_INSTANCES_IN_REQUEST = 1000,
};

/* A route's data: the two collections show the same groups. */
struct collection {
    const char *name;
    const char *kind;
    void (*add_details)(struct call *call, const struct group *group, cJSON *shown);
};

static const char *link_of(const struct group *group, const char *collection)
{
    return compute_link(gke_group_path(group->view, group->zone, collection));
}

static int running_count(const struct group *group)
{
    int count = 0;

    for (size_t i = 0; i < group->view->run_count; i++) {
        const struct run *run = &group->view->runs[i];

        count += run->joined != 0 && text_equal(run->zone, group->zone) ? run->count : 0;
    }
    return count;
}

static void add_manager_details(struct call *call, const struct group *group, cJSON *shown)
{
    const char *template = compute_link(gke_template_path(group->view, group->zone));
    int target = gke_target(group->view, group->zone);
    int running = running_count(group);

    json_assign(shown,
                json_build("{baseInstanceName: %s, instanceGroup: %s, instanceTemplate: %s, "
                           "versions: [{instanceTemplate: %s, targetSize: {calculated: %d}}], targetSize: %d, "
                           "currentActions: {none: %d, creating: %d}, status: {isStable: %i}}",
                           gke_base_instance_name(group->view, group->zone), link_of(group, GROUPS), template, template,
                           target, target, running, (int)most(target - running, 0), running == target));
    json_set_string(shown, "fingerprint",
                    text_printf("%sA=", random_text(random_from(json_print(shown)), RANDOM_BASE36, 10)));
    if (!json_has(group->view->details, "slice_size")) /* What a slice's group says is not known. */
        json_set_string(shown, "targetSizePolicy.mode", "INDIVIDUAL");
    if (json_bool(group->view->details, "node.queued"))
        json_set_string(shown, "instanceLifecyclePolicy.defaultActionOnFailure", "DO_NOTHING");
    json_fill(shown, fixture("google/gke-defaults/group"));
    if (text_equal(call_parameter(call, "version"), "beta"))
        json_fill(shown, json_expand(fixture("google/gke-defaults/group_in_beta"),
                                     json_build("{number: %s}", google_project_number(call))));
}

static void add_group_details(UNUSED struct call *call, const struct group *group, cJSON *shown)
{
    json_set_int(shown, "size", instances_count(group->view, group->zone));
}

static const struct collection managers = {MANAGERS, "compute#instanceGroupManager", add_manager_details};
static const struct collection groups = {GROUPS, "compute#instanceGroup", add_group_details};

static cJSON *show(struct call *call, const struct collection *collection, const struct group *group)
{
    const struct pool *view = group->view;
    const char *link = link_of(group, collection->name);
    cJSON *shown =
        json_build("{kind: %s, id: %s, name: %s, creationTimestamp: %s, zone: %s, selfLink: %s}", collection->kind,
                   gke_numeric_id(view, link), text_tail(link, '/'), moment_format(view->created, 3),
                   compute_link(text_printf("projects/%s/zones/%s", view->tenant, group->zone)), link);

    collection->add_details(call, group, shown);
    return shown;
}

static enum result list_groups(struct call *call)
{
    const struct collection *collection = call->route->data;
    const char *zone = call_parameter(call, "zone");
    cJSON *items = json_new_array();

    for (const struct group *group = gke_groups(call, zone); group != NULL; group = group->next)
        json_append(items, show(call, collection, group));
    if (zone == NULL)
        return compute_reply_aggregated(call, text_printf("%sAggregatedList", collection->kind), collection->name,
                                        items);
    return compute_reply_list(call, text_printf("%sList", collection->kind), items);
}

static enum result reject_missing(struct call *call, const char *collection, const char *name)
{
    return compute_reject_missing(
        call, text_printf("projects/%s/zones/%s/%s/%s", call->tenant, call_parameter(call, "zone"), collection, name));
}

enum result gke_load_group(struct call *call, const char *collection, struct group **group)
{
    const char *name = call_parameter(call, "group");

    for (*group = gke_groups(call, call_parameter(call, "zone")); *group != NULL; *group = (*group)->next) {
        if (text_equal(gke_group_name((*group)->view, (*group)->zone), name))
            return OK;
    }
    TRY(reject_missing(call, collection, name));
    return FAILED;
}

static enum result load(struct call *call, struct group **group)
{
    return gke_load_group(call, ((const struct collection *)call->route->data)->name, group);
}

static enum result get_group(struct call *call)
{
    struct group *group;

    TRY(load(call, &group));
    return call_reply(call, 200, show(call, call->route->data, group));
}

static enum result list_managed_instances(struct call *call)
{
    cJSON *items = json_new_array();
    struct group *group;

    TRY(load(call, &group));
    gke_add_managed_instances(call, group, items);
    return call_reply(call, 200, json_build("{managedInstances: %p}", json_first(items) != NULL ? items : NULL));
}

static enum result list_group_instances(struct call *call)
{
    cJSON *members = json_new_array();
    cJSON *items = json_new_array();
    struct group *group;

    TRY(load(call, &group));
    gke_add_managed_instances(call, group, members);
    JSON_EACH (member, members) {
        if (json_has(member, "instanceStatus")) {
            json_append(items, json_build("{instance: %s, status: %s}", json_string(member, "instance"),
                                          json_string(member, "instanceStatus")));
        }
    }
    return call_reply(call, 200, json_build("{kind: 'compute#instanceGroupsListInstances', items: %p}", items));
}

static cJSON *instances_in(struct call *call, const char *zone)
{
    cJSON *items = json_new_array();

    for (const struct group *group = gke_groups(call, zone); group != NULL; group = group->next)
        gke_add_instances(call, group, items);
    return items;
}

static enum result list_instances(struct call *call)
{
    const char *zone = call_parameter(call, "zone");

    if (zone == NULL)
        return compute_reply_aggregated(call, "compute#instanceAggregatedList", "instances", instances_in(call, NULL));
    return compute_reply_list(call, "compute#instanceList", instances_in(call, zone));
}

static enum result get_instance(struct call *call)
{
    const char *name = call_parameter(call, "instance");
    const cJSON *found = json_find(instances_in(call, call_parameter(call, "zone")), "name", name);

    return found != NULL ? call_reply(call, 200, found) : reject_missing(call, "instances", name);
}

enum result gke_check_compute_name(struct call *call, const char *field, const char *name)
{
    if (!regex_matches(name, "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$"))
        return reject(call, "gke.group.invalid-value", field, name, "It is not a valid name");
    return OK;
}

enum result gke_check_group_size(struct call *call, const struct group *group, long long size)
{
    const struct pool *view = group->view;
    long long gang = json_long(view->details, "slice_size", size);

    if (size < 0 || size > POOL_MAX_INSTANCES)
        return reject(call, "gke.group.invalid-value", "size", text_int(size), "It must be from 0 to 100,000");
    if (size > gke_target(view, group->zone) && pool_state(call, view) == POOL_DELETING)
        return reject(call, "gke.group.not-ready", gke_group_path(view, group->zone, MANAGERS));
    if (size != 0 && size != gang)
        TRY(violate(call, "gke.group.gang-size", text_int(size), text_int(gang)));
    return OK;
}

/* Gives the group a new target, and starts the operation. */
static enum result change_size(struct call *call, const struct group *group, long long size, const char *type)
{
    struct pool *view = group->view;
    cJSON *before = json_build("{pool: %s, targets: {%s: %d}}", view->id, group->zone, gke_target(view, group->zone));

    TRY(gke_check_group_size(call, group, size));
    gke_set_target(view, group->zone, (int)size);
    gke_launch(call, view);
    pool_save(call, view);
    return compute_start_operation(call, type,
                                   (struct operation){.kind = GKE_GROUP_CHANGE,
                                                      .target = gke_group_path(view, group->zone, MANAGERS),
                                                      .data = before});
}

static enum result resize(struct call *call)
{
    struct group *group;
    long long size;

    TRY(load(call, &group));
    if (!text_to_int(call_query(call, "size"), &size))
        return reject(call, "gke.group.invalid-value", "size", call_query(call, "size"), "It must be a whole number");
    if (size > 0 && json_has(group->view->details, "slice_size"))
        TRY(violate(call, "gke.group.gang-resize"));
    return change_size(call, group, size, "compute.instanceGroupManagers.resize");
}

static enum result check_instance_list(struct call *call)
{
    const cJSON *list = json_get(call->body, "instances");

    if (cJSON_IsArray(list) && json_first(list) != NULL && json_count(list) <= MOST_INSTANCES_IN_REQUEST)
        return OK;
    return reject(call, "gke.group.invalid-value", "resource.instances", "", "It must list 1 to 1,000 instances");
}

/* Maps each name to its struct instance, or for one that waits to a struct whose ordinal is -1. */
static struct map members_of(const struct group *group)
{
    static struct instance waiting = {.ordinal = -1};
    struct instances instances = instances_list(group->view);
    struct map members = {0};

    for (size_t i = 0; i < instances.count; i++) {
        if (text_equal(instances.items[i].zone, group->zone))
            map_put(&members, gke_instance_name(group->view, &instances.items[i]), &instances.items[i]);
    }
    JSON_EACH (name, gke_waiting(group->view, group->zone))
        map_put(&members, name->valuestring, &waiting);
    return members;
}

static enum result create_instances(struct call *call)
{
    struct group *group;

    TRY(load(call, &group));
    TRY(check_instance_list(call));

    struct map members = members_of(group);
    long long size = gke_target(group->view, group->zone);
    JSON_EACH (item, json_get(call->body, "instances")) {
        const char *name = text_or(json_string(item, "name"), "");

        TRY(gke_check_compute_name(call, "resource.instances.name", name));
        if (!map_add(&members, name))
            return reject(call, "gke.group.instance-exists", gke_instance_path(group->view, group->zone, name));
        json_append(gke_waiting(group->view, group->zone), json_new_string(name));
        size++;
    }
    return change_size(call, group, size, "compute.instanceGroupManagers.createInstances");
}

static enum result delete_instances(struct call *call)
{
    struct group *group;

    TRY(load(call, &group));
    TRY(check_instance_list(call));

    struct map members = members_of(group);
    struct map deleted = {0};
    JSON_EACH (item, json_get(call->body, "instances")) {
        const char *name = text_tail(text_or(json_string(item, ""), ""), '/');
        const struct instance *member = map_get(&members, name);

        if (member == NULL && !json_bool(call->body, "skipInstancesOnValidationError"))
            return reject(call, "gke.group.invalid-value", "resource.instances", name,
                          "It is not a member of the group");
        if (member != NULL && map_add(&deleted, name))
            instances_remove(group->view, member->ordinal);
    }

    cJSON *waiting = gke_waiting(group->view, group->zone);
    JSON_EACH (name, waiting) {
        if (map_get(&deleted, name->valuestring) != NULL)
            json_detach(waiting, name);
    }
    return change_size(call, group, gke_target(group->view, group->zone) - (long long)deleted.count,
                       "compute.instanceGroupManagers.deleteInstances");
}

#define ZONE COMPUTE_ROOT "/zones/{zone}/"
#define MANAGER ZONE MANAGERS "/{group}"
#define READ (ROUTE_RULES | ROUTE_READ)

const struct route gke_group_routes[] = {
    {"compute.instanceGroupManagers.list", "GET", ZONE MANAGERS, list_groups, READ, NULL, &managers},
    {"compute.instanceGroupManagers.aggregatedList", "GET", COMPUTE_ROOT "/aggregated/" MANAGERS, list_groups, READ,
     NULL, &managers},
    {"compute.instanceGroupManagers.get", "GET", MANAGER, get_group, READ, NULL, &managers},
    {"compute.instanceGroupManagers.listManagedInstances", "POST", MANAGER "/listManagedInstances",
     list_managed_instances, READ, NULL, &managers},
    {"compute.instanceGroupManagers.resize", "POST", MANAGER "/resize", resize, ROUTE_RULES, NULL, &managers},
    {"compute.instanceGroupManagers.createInstances", "POST", MANAGER "/createInstances", create_instances, ROUTE_RULES,
     NULL, &managers},
    {"compute.instanceGroupManagers.deleteInstances", "POST", MANAGER "/deleteInstances", delete_instances, ROUTE_RULES,
     NULL, &managers},
    {"compute.instanceGroups.list", "GET", ZONE GROUPS, list_groups, READ, NULL, &groups},
    {"compute.instanceGroups.get", "GET", ZONE GROUPS "/{group}", get_group, READ, NULL, &groups},
    {"compute.instanceGroups.listInstances", "POST", ZONE GROUPS "/{group}/listInstances", list_group_instances, READ,
     NULL, &groups},
    {"compute.instances.list", "GET", ZONE "instances", list_instances, READ},
    {"compute.instances.aggregatedList", "GET", COMPUTE_ROOT "/aggregated/instances", list_instances, READ},
    {"compute.instances.get", "GET", ZONE "instances/{instance}", get_instance, READ},
    {0},
};
