/*
 * Pools as the cluster autoscaler drives them: scale sets and virtual machines in the node resource group. These are
 * views; the pool holds the only state. Any other scale set or machine goes to the generic store.
 */
#include "azure/aks/machines.h"
#include "pools/life.h"
#include "wire/fixture.h"

#define COMPUTE "Microsoft.Compute"
#define SCALE_SETS ARM_GROUP "/providers/" COMPUTE "/virtualMachineScaleSets"

/* The pools of the cluster that manages the path's group. */
static struct pool *pools_of_group(struct call *call)
{
    const char *owner = json_string(document_get(call, ARM_GROUP_KIND, arm_path_key(call, 4)), "managedBy");

    return owner != NULL ? pools_list(call->emulator, call->tenant, text_printf("%s/", arm_key(owner))) : NULL;
}

static struct pool *find_scale_set(struct call *call)
{
    POOLS_EACH (view, pools_of_group(call)) {
        if (!json_bool(view->details, "machines") &&
            text_equal_nocase(aks_scale_set_name(view), call_parameter(call, "set"))) {
            call->resource = view->name;
            return view;
        }
    }
    return NULL;
}

static cJSON *tags_of(const struct pool *view, const cJSON *pool)
{
    cJSON *tags = json_build("{'aks-managed-poolName': %s}", view->name);

    if (view->autoscaling) {
        json_assign(
            tags, json_build("{'cluster-autoscaler-enabled': 'true', 'cluster-autoscaler-name': %s, min: %s, max: %s}",
                             view->cluster, text_int(view->min_count), text_int(view->max_count)));
    }
    json_assign(tags, json_get(pool, "properties.tags"));
    return tags;
}

static const char *compute_state(struct call *call, const struct pool *view)
{
    return json_string(fixture("azure/aks/compute_states"), pool_state_name(pool_state(call, view)));
}

static cJSON *scale_set(struct call *call, const struct pool *view)
{
    const cJSON *pool = document_get(call, AKS_POOL_KIND, view->id);
    const char *name = aks_scale_set_name(view);
    bool ephemeral = json_is(pool, "properties.osDiskType", "Ephemeral");

    return json_build(
        "{id: %s, name: %s, type: '" COMPUTE "/virtualMachineScaleSets', location: %s, zones: %p, tags: %p, etag: %s, "
        "sku: {name: %s, tier: 'Standard', capacity: %d}, properties: {provisioningState: %s, "
        "orchestrationMode: 'Uniform', virtualMachineProfile: {priority: %s, osProfile: {computerNamePrefix: %s, %s: {}}, "
        "storageProfile: {osDisk: {createOption: 'FromImage', diskSizeGB: %d, diffDiskSettings: %p, "
        "managedDisk: {storageAccountType: %s}}}}}}",
        text_printf("/subscriptions/%s/resourceGroups/%s/providers/" COMPUTE "/virtualMachineScaleSets/%s",
                    call->tenant, json_string(view->details, "node_group"), name),
        name, view->region, json_get(pool, "properties.availabilityZones"), tags_of(view, pool),
        text_printf("\"%s\"", json_string(pool, "properties.eTag")), view->machine, view->count,
        compute_state(call, view), view->capacity_type == CAPACITY_SPOT ? "Spot" : "Regular", name,
        view->os == OS_WINDOWS ? "windowsConfiguration" : "linuxConfiguration", view->disk_gb,
        (ephemeral ? json_build("{option: 'Local'}") : NULL), ephemeral ? "Standard_LRS" : "Premium_LRS");
}

static const char *instance_id(UNUSED const struct pool *view, const struct instance *instance)
{
    return text_int(instance->ordinal);
}

/* One that Azure found no room for has no power state. */
static cJSON *statuses_of(const struct pool *view, const struct instance *instance, const char *state)
{
    const char *power = text_or(json_string(life_look(view, instance->run, "instance"), "power"),
                                instance->joined != 0 ? "running" : "stopped");
    const char *code = text_printf("ProvisioningState/%s", text_lower(state));

    if (instance->run != NULL)
        return json_build("[{code: %s}, {code: %s}]", code, text_printf("PowerState/%s", power));
    if (!text_equal(state, "Failed"))
        return json_build("[{code: %s}]", code);

    const cJSON *words = aks_stockout_words(view);
    return json_build("[{code: %s, level: 'Error', message: %s}]",
                      text_printf("%s/%s", code, json_string(words, "code")), json_string(words, "message"));
}

static void add_machines(struct call *call, cJSON *list, const struct pool *view)
{
    struct instances instances = aks_machines(view);
    bool alone = json_bool(view->details, "machines");
    enum pool_state pool = pool_state(call, view);

    for (const struct instance *instance = instances.items; instance < instances.items + instances.count; instance++) {
        const char *state = instance->joined != 0                          ? "Succeeded"
                            : pool == POOL_FAILED || pool == POOL_DEGRADED ? "Failed"
                                                                           : "Creating";
        const char *name = aks_node_name(view, instance);

        json_append(
            list,
            json_build(
                "{id: %s, name: %s, instanceId: %s, location: %s, zones: [%s], tags: {'aks-managed-poolName': %s}, "
                "properties: {provisioningState: %s, hardwareProfile: {vmSize: %s}, osProfile: {computerName: %s}, "
                "instanceView: {statuses: %p}}}",
                aks_machine_id(view, instance),
                alone ? name : text_printf("%s_%d", aks_scale_set_name(view), instance->ordinal),
                alone ? NULL : instance_id(view, instance), view->region, text_or(instance->zone, NULL), view->name,
                state, view->machine, name, statuses_of(view, instance, state)));
    }
}

static enum result list_scale_sets(struct call *call)
{
    cJSON *list = json_new_array();

    POOLS_EACH (view, pools_of_group(call)) {
        if (!json_bool(view->details, "machines"))
            json_append(list, scale_set(call, view));
    }
    return json_first(list) != NULL ? arm_reply_list(call, list) : arm_serve_stored(call);
}

static enum result list_lone_machines(struct call *call)
{
    cJSON *list = json_new_array();

    POOLS_EACH (view, pools_of_group(call)) {
        if (json_bool(view->details, "machines"))
            add_machines(call, list, view);
    }
    return json_first(list) != NULL ? arm_reply_list(call, list) : arm_serve_stored(call);
}

static enum result get_scale_set(struct call *call)
{
    const struct pool *view = find_scale_set(call);

    return view != NULL ? call_reply(call, 200, scale_set(call, view)) : arm_serve_stored(call);
}

static enum result list_instances(struct call *call)
{
    const struct pool *view = find_scale_set(call);
    cJSON *list = json_new_array();

    if (view == NULL)
        return arm_serve_stored(call);
    add_machines(call, list, view);
    return arm_reply_list(call, list);
}

/* A scale set takes a change while another runs, but not before it is there or while it goes. */
static enum result check_exists(struct call *call, const cJSON *cluster, const struct pool *view)
{
    enum pool_state state = pool_state(call, view);

    return state == POOL_CREATING || state == POOL_DELETING ? aks_check_idle(call, cluster, view->id) : OK;
}

/* Only the capacity is taken from the body; the rest of a scale set is its pool's. */
static enum result resize_scale_set(struct call *call)
{
    const struct pool *view = find_scale_set(call);

    if (view == NULL)
        return arm_serve_stored(call);

    const cJSON *cluster = document_get(call, AKS_CLUSTER_KIND, view->cluster_id);
    cJSON *pool = document_get(call, AKS_POOL_KIND, view->id);
    int capacity = json_has(call->body, "sku.capacity") ? json_int(call->body, "sku.capacity", -1) : view->count;
    if (capacity < 0 || capacity > AKS_MOST_INSTANCES)
        return reject(call, "request.wrong-type", "sku.capacity", "a whole number from 0 to 1000");
    TRY(aks_check_preconditions(call, json_string(pool, "properties.eTag")));
    TRY(check_exists(call, cluster, view));

    aks_set_pool_count(json_get(pool, "properties"), capacity);
    TRY(aks_start_on_pool(call, (struct aks_work){"update", cluster, pool, COMPUTE}, "Scaling"));
    return call_reply(call, 200, scale_set(call, pool_open(call, view->id)));
}

static enum result delete_instances(struct call *call)
{
    const struct pool *view = find_scale_set(call);

    if (view == NULL)
        return arm_serve_stored(call);

    const cJSON *cluster = document_get(call, AKS_CLUSTER_KIND, view->cluster_id);
    TRY(check_exists(call, cluster, view));
    return aks_delete_machines(call, cluster, document_get(call, AKS_POOL_KIND, view->id),
                               json_strings(call->body, "instanceIds"), instance_id, COMPUTE);
}

const struct route aks_scale_set_routes[] = {
    {"VirtualMachineScaleSets_List", "GET", SCALE_SETS, list_scale_sets, ROUTE_RULES},
    {"VirtualMachineScaleSets_Get", "GET", SCALE_SETS "/{set}", get_scale_set, ROUTE_RULES},
    {"VirtualMachineScaleSets_CreateOrUpdate", "PUT", SCALE_SETS "/{set}", resize_scale_set, ROUTE_RULES,
     "pool.update"},
    {"VirtualMachineScaleSets_Update", "PATCH", SCALE_SETS "/{set}", resize_scale_set, ROUTE_RULES, "pool.update"},
    {"VirtualMachineScaleSets_DeleteInstances", "POST", SCALE_SETS "/{set}/delete", delete_instances, ROUTE_RULES,
     "pool.update"},
    {"VirtualMachineScaleSetVMs_List", "GET", SCALE_SETS "/{set}/virtualMachines", list_instances, ROUTE_RULES},
    {"VirtualMachines_List", "GET", ARM_GROUP "/providers/" COMPUTE "/virtualMachines", list_lone_machines,
     ROUTE_RULES},
    {0},
};
