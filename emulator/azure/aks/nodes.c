/* An agent pool's machines as Kubernetes sees them. The facts and their sources are in fixtures/azure/nodes.json. */
#include <math.h>

#include "azure/aks/aks.h"
#include "base/cidr.h"
#include "pools/kubernetes.h"
#include "wire/fixture.h"

enum {
    NEW_RESERVATION_FROM_MINOR = 29,
    LONGEST_LABEL = 63,
};

static const char *pool_prefix(const struct pool *view)
{
    return text_printf("aks-%s-%s", view->name, random_text(random_from(view->id), "123456789", 8));
}

const char *aks_scale_set_name(const struct pool *view)
{
    return view->os == OS_WINDOWS ? text_printf("aks%s", view->name) : text_printf("%s-vmss", pool_prefix(view));
}

const char *aks_node_name(const struct pool *view, const struct instance *instance)
{
    char digits[] = "000000";

    if (json_has(view->details, "single"))
        return text_lower(text_printf("aks-%s-%s-%s-vm", view->name, json_string(view->details, "single"),
                                      text_tail(pool_prefix(view), '-')));
    if (json_bool(view->details, "machines"))
        return text_printf("%s-vms%d", pool_prefix(view), instance->ordinal + 1);
    for (unsigned rest = (unsigned)instance->ordinal, at = sizeof(digits) - 1; at-- > 0; rest /= 36)
        digits[at] = RANDOM_BASE36[rest % 36];
    return text_printf("%s%s", aks_scale_set_name(view), digits);
}

struct address_range aks_address_range(const struct pool *view, enum address_use use)
{
    static const struct cidr network = {10U << 24 | 224U << 16, 12};
    long long slots = use == ADDRESS_NODE ? (long long)cidr_size(network) - 5 : 0;

    return (struct address_range){network.address + 4, slots, 1, random_hash(view->id) % 1000 * 1024};
}

const char *aks_node_address(const struct pool *view, const struct instance *instance)
{
    return address_of(aks_address_range(view, ADDRESS_NODE), ADDRESS_NODE, instance);
}

const char *aks_machine_id(const struct pool *view, const struct instance *instance)
{
    const char *provider = text_printf("/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Compute", view->tenant,
                                       text_lower(text_or(json_string(view->details, "node_group"), "")));

    if (json_bool(view->details, "machines"))
        return text_printf("%s/virtualMachines/%s", provider, aks_node_name(view, instance));
    return text_printf("%s/virtualMachineScaleSets/%s/virtualMachines/%d", provider, aks_scale_set_name(view),
                       instance->ordinal);
}

static void reserve(const struct pool *view, struct node *node)
{
    static const struct reserve_step cpu_milli[] = {{1, 60}, {2, 40}, {4, 20}, {0, 10}};
    static const struct reserve_step old_memory[] = {
        {4096, 0.25}, {8192, 0.2}, {16384, 0.1}, {131072, 0.06}, {0, 0.02}};
    static const double kernel_leaves = 0.98;
    static const double storage_ki_per_gb = 129886128.0 / 128;

    node->cpus = json_int(view->details, "visible_vcpus", view->vcpus);
    node->cpu_reserved_milli = (int)fmin(node_reserve(node->cpus, cpu_milli), 1e9);
    node->memory_ki = (long long)(view->memory_mib * kernel_leaves * KI_PER_MI) / 4 * 4;
    node->storage_ki = (long long)(view->disk_gb * storage_ki_per_gb);
    if (kubernetes_minor(view->version) >= NEW_RESERVATION_FROM_MINOR) {
        node->memory_reserved_ki = least(20LL * view->max_pods + 50, view->memory_mib / 4) * KI_PER_MI;
    } else {
        node->memory_reserved_ki = (long long)node_reserve(view->memory_mib, old_memory) * KI_PER_MI;
        node->eviction_ki = 750 * KI_PER_MI;
    }
}

static const cJSON *image_of(const struct pool *view)
{
    JSON_EACH (image, fixture("azure/nodes/images")) {
        if (text_matches(json_string(view->details, "image_version"), image->string))
            return image;
    }
    return NULL;
}

static cJSON *label_values(const struct pool *view, const struct instance *instance, const struct node *node)
{
    const char *group = text_or(json_string(view->details, "node_group"), "");
    const char *subnet = json_string(view->details, "subnet");
    struct strings subnet_id = strings_split(subnet, '/');

    return json_build(
        "{pool: %s, name: %s, group: %s, mode: %s, type: %s, sku: %s, effective_sku: %s, image: %s, vcpus: %d, "
        "memory_mib: %d, kubelet_client: %s, uuid: %s, disk_zone: %s, vendor: %s, subscription: %s, network: %s, "
        "subnet: %s, network_group: %s}",
        view->name, node->name, text_cut(group, LONGEST_LABEL), json_string(view->details, "mode"),
        json_bool(view->details, "machines") ? "VirtualMachines" : "VirtualMachineScaleSets", view->image,
        text_or(json_string(image_of(view), "sku"), view->image), json_string(view->details, "image_version"),
        view->vcpus, view->memory_mib,
        text_or(json_string(view->details, "kubelet_client"), arm_stable_uuid("client", view->cluster_id)),
        arm_stable_uuid("properties", view->cluster_id), text_blank(instance->zone) ? "" : node->zone,
        pool_accelerator(view)->vendor, view->tenant,
        text_or(strings_at(subnet_id, 8),
                text_printf("aks-vnet-%s", random_text(random_from(view->cluster_id), "123456789", 8))),
        text_or(strings_at(subnet_id, 10), "aks-subnet"),
        text_cut(text_or(strings_at(subnet_id, 4), group), LONGEST_LABEL));
}

static void add_labels(struct node *node, const char *set, bool applies, const cJSON *values)
{
    if (applies)
        json_assign(node->labels, json_expand(json_member(fixture("azure/nodes/labels"), set), values));
}

static void label(struct call *call, const struct pool *view, const cJSON *values, struct node *node)
{
    const char *gpu_label = text_or(json_string(node_conditions(call, view), "aks_gpu_label"), "both");
    bool has_gpu = pool_accelerator(view)->vendor != NULL;

    add_labels(node, "always", true, values);
    add_labels(node, "managed-disk", !json_bool(view->details, "ephemeral"), values);
    add_labels(node, "overlay", json_bool(view->details, "overlay"), values);
    add_labels(node, "placement-group", !text_blank(view->policy), values);
    add_labels(node, "fips", json_bool(view->details, "fips"), values);
    add_labels(node, "spot", view->capacity_type == CAPACITY_SPOT, values);
    add_labels(node, "legacy-gpu", has_gpu && text_among(gpu_label, "both|legacy"), values);
    add_labels(node, "new-gpu",
               text_equal(pool_accelerator(view)->vendor, "nvidia") && text_among(gpu_label, "both|new"), values);
    add_labels(node, "managed-gpu", node->plugin_built_in, values);
}

void aks_describe_node(struct call *call, const struct pool *view, const struct instance *instance, struct node *node)
{
    node->name = aks_node_name(view, instance);
    if (node->only_name)
        return;

    const char *address = aks_node_address(view, instance);

    node->provider_id = text_printf("azure://%s", aks_machine_id(view, instance));
    node->zone = text_blank(instance->zone) ? "0" : text_printf("%s-%s", view->region, instance->zone);
    node->addresses =
        json_build("[{type: 'InternalIP', address: %s}, {type: 'Hostname', address: %s}]", address, node->name);
    node->plugin_built_in = pool_accelerator(view)->kind != ACCELERATOR_NONE && json_bool(view->details, "managed_gpu");
    node->mig_mixed = json_bool(view->details, "mig_mixed");
    reserve(view, node);

    cJSON *values = label_values(view, instance, node);
    json_set_string(values, "address", address);
    json_set_string(values, "placement_group", text_cut(text_tail(view->policy, '/'), LONGEST_LABEL));
    label(call, view, values, node);
    json_assign(node->annotations, json_expand(fixture("azure/nodes/annotations"), values));
    json_assign(node->info, json_get(image_of(view), "info"));
    json_append(node->conditions, fixture("life/aks/no_scheduled_event"));
    JSON_EACH (condition, pool_accelerator(view)->kind == ACCELERATOR_GPU && view->devices.driver != GPU_DRIVER_NONE
                              ? fixture("life/aks/healthy_gpus")
                              : NULL)
        json_append(node->conditions, condition);
    JSON_EACH (condition, node->plugin_built_in ? fixture("azure/nodes/managed_gpu_conditions") : NULL)
        json_append(node->conditions, condition);
}
