/* An instance of a group as Kubernetes sees it. */
#include "aws/ec2/ec2.h"
#include "aws/eks/eks.h"
#include "aws/eks/life.h"
#include "aws/eks/view.h"
#include "pools/kubernetes.h"
#include "wire/fixture.h"

enum {
    GPU_PRESENT_SINCE_MINOR = 35,
};

static void add_label(struct node *node, const char *key, const char *value)
{
    if (value != NULL)
        json_put(node->labels, key, json_new_string(value));
}

static bool has_taint(const cJSON *taints, const cJSON *wanted)
{
    JSON_EACH (taint, taints) {
        if (json_is(taint, "key", json_string(wanted, "key")) &&
            json_is(taint, "effect", json_string(wanted, "effect")))
            return true;
    }
    return false;
}

/* A managed group's own labels and taints are the pool's. These come beside them. */
static void add_managed_settings(const struct pool *pool, const cJSON *launch, struct node *node)
{
    JSON_EACH (taint, json_get(launch, "taints")) {
        if (!has_taint(pool->taints, taint))
            json_append(node->taints, taint);
    }
    json_assign(node->labels, json_get(launch, "labels"));
    add_label(node, "eks.amazonaws.com/nodegroup", pool->name);
    add_label(node, "eks.amazonaws.com/nodegroup-image", json_string(launch, "image"));
    add_label(node, "eks.amazonaws.com/capacityType", json_string(launch, "capacity_type"));
    add_label(node, "eks.amazonaws.com/sourceLaunchTemplateId", json_string(launch, "template.id"));
    add_label(node, "eks.amazonaws.com/sourceLaunchTemplateVersion", json_string(launch, "template.version"));
}

static void add_labels(struct call *call, const struct pool *pool, const struct instance *instance, struct node *node)
{
    const cJSON *launch = json_get(pool->details, "launch");
    struct strings layers = ec2_network_nodes(pool, instance);

    if (!view_is_self_managed(pool))
        add_managed_settings(pool, launch, node);
    add_label(node, "k8s.io/cloud-provider-aws", random_text(random_from(pool->cluster_id), RANDOM_HEX, 32));
    add_label(node, "topology.k8s.aws/zone-id", json_as_text(json_member(ec2_zones(call), instance->zone)));
    for (size_t i = 0; i < layers.count; i++)
        add_label(node, text_printf("topology.k8s.aws/network-node-layer-%zu", i + 1), layers.items[i]);
    if (json_is(launch, "system", "al2023") && text_equal(pool_accelerator(pool)->vendor, "nvidia") &&
        pool->devices.driver != GPU_DRIVER_NONE && kubernetes_minor(pool->version) >= GPU_PRESENT_SINCE_MINOR)
        add_label(node, "nvidia.com/gpu.present", "true");
}

static void set_identity(struct call *call, const struct pool *pool, const struct instance *instance, struct node *node)
{
    const cJSON *machine = ec2_instance(call, pool, instance);
    const char *address = json_string(machine, "PrivateIpAddress");

    node->name = json_string(machine, "PrivateDnsName");
    node->provider_id = text_printf("aws:///%s/%s", instance->zone, json_string(machine, "InstanceId"));
    json_add(node->annotations, "alpha.kubernetes.io/provided-node-ip", json_new_string(address));
    node->addresses = json_build("[{type: 'InternalIP', address: %s}, {type: 'InternalDNS', address: %s}, "
                                 "{type: 'Hostname', address: %s}]",
                                 address, node->name, node->name);
}

static long long hugepages_mi(const struct pool *pool, const cJSON *system, int efa)
{
    const cJSON *pages = json_get(system, "hugepages_mi");
    long long total = 0;

    if (efa > 0)
        total += json_long(pages, "efa_base", 0) + json_long(pages, "efa_per_vcpu", 0) * pool->vcpus;
    if (text_starts(pool->machine, "inf1."))
        total += json_long(pages, "inf1_per_chip", 0) * pool_accelerator(pool)->count;
    return total;
}

static void set_resources(const struct pool *pool, const cJSON *facts, const cJSON *system, struct node *node)
{
    int efa = json_int(pool->details, "launch.efa", 0);
    int cores = pool_accelerator(pool)->count * json_int(facts, "accelerator.cores_per_device", 0);

    /* Memory is reserved for as many pods as the interfaces allow, even where a lower limit is set. */
    node->memory_reserved_ki = (11LL * json_int(facts, "max_pods", pool->max_pods) + 255) * KI_PER_MI;
    node->memory_ki = pool->memory_mib * KI_PER_MI * 96 / 100;
    node->cpu_reserved_milli = node_cpu_reserve_milli(pool->vcpus);
    node->hugepages_mi = hugepages_mi(pool, system, efa);
    node->storage_ki =
        most(pool->disk_gb * KI_PER_GI - json_long(json_get(system, "disk_overhead_ki"), pool->arch, 0), 0);
    node->storage_reserved_bytes = KI_PER_GI * 1024;
    node->storage_in_mi = text_equal(system->string, "bottlerocket");
    if (cores > 0)
        json_add(node->resources, "aws.amazon.com/neuroncore", cJSON_CreateNumber(cores));
    if (efa > 0)
        json_add(node->resources, "vpc.amazonaws.com/efa", cJSON_CreateNumber(efa));
}

void eks_describe_node(struct call *call, const struct pool *pool, const struct instance *instance, struct node *node)
{
    const cJSON *system =
        fixture("catalog/eks-images/systems/%s", text_or(json_string(pool->details, "launch.system"), ""));

    if (system == NULL)
        return;
    call->region = pool->region;
    set_identity(call, pool, instance, node);
    if (node->only_name)
        return;

    const struct machine *machine = catalog_machine(call, pool->machine);
    add_labels(call, pool, instance, node);
    set_resources(pool, catalog_facts(machine), system, node);
    node->info = json_expand(json_get(system, "node_info"),
                             json_build("{arch: %s}", text_equal(pool->arch, "arm64") ? "aarch64" : "x86_64"));
    if (text_equal(pool_accelerator(pool)->vendor, "nvidia") && eks_is_monitored(call, pool))
        json_append(node->conditions, fixture("life/eks/healthy_gpus"));
    node->plugin_built_in = json_bool(pool->details, "plugin.built_in");
    node->plugin_broken = json_bool(pool->details, "plugin.broken");
    node->shared_renamed = json_bool(pool->details, "plugin.renames_shared");
}
