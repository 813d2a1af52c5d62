#include "kube/node_object.h"

#include "base/map.h"
#include "kube/node_life.h"
#include "pools/node.h"

static void add_text(cJSON *object, const char *key, const char *text)
{
    json_add(object, key, json_new_string(text));
}

static cJSON *make_labels(const struct pool *pool, const struct node *node)
{
    const char *zone = text_or(node->zone, NULL);
    cJSON *labels = json_new_object();

    add_text(labels, "beta.kubernetes.io/arch", pool->arch);
    add_text(labels, "beta.kubernetes.io/instance-type", pool->machine);
    add_text(labels, "beta.kubernetes.io/os", os_names.items[pool->os]);
    add_text(labels, "failure-domain.beta.kubernetes.io/region", pool->region);
    add_text(labels, "failure-domain.beta.kubernetes.io/zone", zone);
    add_text(labels, "kubernetes.io/arch", pool->arch);
    add_text(labels, "kubernetes.io/hostname", node->name);
    add_text(labels, "kubernetes.io/os", os_names.items[pool->os]);
    add_text(labels, "node.kubernetes.io/instance-type", pool->machine);
    add_text(labels, "topology.kubernetes.io/region", pool->region);
    add_text(labels, "topology.kubernetes.io/zone", zone);
    json_assign(labels, pool->labels);
    json_assign(labels, node->labels);
    return labels;
}

/* Kubernetes knows a taint by its key and effect, and prints no empty value. */
static void add_taints(cJSON *taints, struct map *seen, const cJSON *more)
{
    JSON_EACH (taint, more) {
        const char *key = text_or(json_string(taint, "key"), "");
        const char *effect = text_or(json_string(taint, "effect"), "NoSchedule");

        if (map_add(seen, text_printf("%s:%s", key, effect)))
            json_append(taints, json_build("{key: %s, value: %s, effect: %s}", key,
                                           text_or(json_string(taint, "value"), NULL), effect));
    }
}

static cJSON *make_spec(const struct cohort *cohort, const struct node *node)
{
    cJSON *taints = json_new_array();
    struct map seen = {0};

    add_taints(taints, &seen, cohort->pool->taints);
    add_taints(taints, &seen, node->taints);
    if (cohort->stage == STAGE_NOT_READY)
        add_taints(taints, &seen, json_build("[{key: 'node.kubernetes.io/not-ready', effect: 'NoSchedule'}]"));
    return json_build("{podCIDR: %s, podCIDRs: %p, providerID: %s, taints: %p}", node->pod_cidr,
                      node->pod_cidr != NULL ? json_build("[%s]", node->pod_cidr) : NULL, node->provider_id,
                      json_first(taints) != NULL ? taints : NULL);
}

static void add_condition(cJSON *conditions, const char *since, const char *type, const char *status,
                          const char *reason, const char *message)
{
    cJSON *condition = json_append(conditions, json_new_object());

    add_text(condition, "type", type);
    add_text(condition, "status", status);
    add_text(condition, "lastHeartbeatTime", since);
    add_text(condition, "lastTransitionTime", since);
    add_text(condition, "reason", reason);
    add_text(condition, "message", message);
}

static cJSON *make_conditions(const struct cohort *cohort, const struct node *node, const char *since)
{
    cJSON *all = json_new_array();

    JSON_EACH (own, node->conditions)
        add_condition(all, since, json_string(own, "type"), json_string(own, "status"), json_string(own, "reason"),
                      json_string(own, "message"));
    add_condition(all, since, "MemoryPressure", "False", "KubeletHasSufficientMemory",
                  "kubelet has sufficient memory available");
    add_condition(all, since, "DiskPressure", "False", "KubeletHasNoDiskPressure", "kubelet has no disk pressure");
    add_condition(all, since, "PIDPressure", "False", "KubeletHasSufficientPID",
                  "kubelet has sufficient PID available");
    if (cohort->stage == STAGE_NOT_READY)
        add_condition(all, since, "Ready", "False", "KubeletNotReady", "container runtime network not ready");
    else
        add_condition(all, moment_format(cohort->ready, 0), "Ready", "True", "KubeletReady",
                      "kubelet is posting ready status");
    return all;
}

static cJSON *make_resources(const struct node *node, long long cpu_milli, const char *storage, long long memory_ki)
{
    cJSON *resources = json_new_object();

    cpu_milli = most(cpu_milli, 0);
    add_text(resources, "cpu", cpu_milli % 1000 == 0 ? text_int(cpu_milli / 1000) : text_printf("%lldm", cpu_milli));
    add_text(resources, "ephemeral-storage", storage);
    add_text(resources, "hugepages-1Gi", node->hugepages_gi > 0 ? text_printf("%lldGi", node->hugepages_gi) : "0");
    add_text(resources, "hugepages-2Mi", node->hugepages_mi > 0 ? text_printf("%lldMi", node->hugepages_mi) : "0");
    add_text(resources, "memory", text_printf("%lldKi", most(memory_ki, 0)));
    add_text(resources, "pods", text_int(node->pods));
    return resources;
}

static cJSON *make_capacity(const struct node *node)
{
    const char *storage =
        node->storage_in_mi ? text_printf("%lldMi", node->storage_ki / 1024) : text_printf("%lldKi", node->storage_ki);

    return make_resources(node, node->cpus * 1000LL, storage, node->memory_ki);
}

static cJSON *make_allocatable(const struct node *node)
{
    long long bytes = node->storage_ki * 1024;

    /* The kubelet keeps its 10 % eviction threshold in a 32-bit float, which shows in the result. */
    long long storage = bytes - node->storage_reserved_bytes - (long long)((double)bytes * (double)0.1F);
    return make_resources(node, node->cpus * 1000LL - node->cpu_reserved_milli, text_int(most(storage, 0)),
                          node->memory_ki - node->memory_reserved_ki - node->eviction_ki -
                              node->hugepages_mi * KI_PER_MI - node->hugepages_gi * KI_PER_GI);
}

static cJSON *make_info(const struct pool *pool, const struct node *node, struct random *random)
{
    const char *version = text_printf("v%s", text_or(node->version, "0.0.0"));
    const char *system = random_uuid(random);
    cJSON *info = json_new_object();

    /* Generated clients insist on every member. */
    add_text(info, "machineID", text_replace(system, "-", ""));
    add_text(info, "systemUUID", system);
    add_text(info, "bootID", random_uuid(random));
    add_text(info, "kernelVersion", "");
    add_text(info, "osImage", "");
    add_text(info, "containerRuntimeVersion", "");
    add_text(info, "kubeletVersion", version);
    add_text(info, "kubeProxyVersion", version);
    add_text(info, "operatingSystem", os_names.items[pool->os]);
    add_text(info, "architecture", pool->arch);
    json_assign(info, node->info);
    return info;
}

static struct equipment *equip(struct call *call, const struct cohort *cohort, const struct instance *instance,
                               const struct node *node, struct placement placement, struct node_past past)
{
    struct host host = {call,     cohort->pool,  node,        cohort->software, placement,
                        instance, cohort->ready, past.memory, past.skips_waits};

    return devices_equip(cohort->stage == STAGE_STARTED ? &host : NULL);
}

struct equipment *node_equipment(struct call *call, const struct cohort *cohort, int ordinal, struct node_past past)
{
    struct instance instance = run_instance(cohort->run, ordinal);
    const struct node *node = node_describe(call, cohort->pool, &instance);
    cJSON *labels = make_labels(cohort->pool, node);

    if (past.label_edits != NULL)
        json_merge(labels, past.label_edits);
    return equip(call, cohort, &instance, node,
                 (struct placement){node->name, labels, json_get(make_spec(cohort, node), "taints")}, past);
}

cJSON *node_object(struct call *call, const struct cohort *cohort, int ordinal, const struct equipment *equipment)
{
    const struct pool *pool = cohort->pool;
    struct instance instance = run_instance(cohort->run, ordinal);
    const struct node *node = node_describe(call, pool, &instance);
    struct random *random =
        random_from(text_printf("%s/%s/%lld/%s", pool->tenant, pool->id, instance.launched, node->name));
    const char *uid = random_uuid(random);
    const char *registered = moment_format(cohort->registered, 0);
    cJSON *labels = make_labels(pool, node);
    cJSON *spec = make_spec(cohort, node);
    cJSON *capacity = make_capacity(node);
    cJSON *allocatable = make_allocatable(node);

    if (equipment == NULL)
        equipment =
            equip(call, cohort, &instance, node, (struct placement){node->name, labels, json_get(spec, "taints")},
                  (struct node_past){.memory = cohort->memory});
    json_assign(labels, equipment->labels);
    json_assign(capacity, equipment->resources);
    json_assign(allocatable, equipment->resources);
    json_assign(allocatable, equipment->healthy);
    json_assign(node->annotations, equipment->annotations);
    json_put(node->annotations, "node.alpha.kubernetes.io/ttl", json_new_string("0"));
    json_put(node->annotations, "volumes.kubernetes.io/controller-managed-attach-detach", json_new_string("true"));

    cJSON *object =
        json_build("{kind: 'Node', apiVersion: 'v1', metadata: {name: %s, uid: %s, creationTimestamp: %s, labels: %p, "
                   "annotations: %p}, spec: %p, status: {capacity: %p, allocatable: %p, conditions: %p, addresses: %p, "
                   "daemonEndpoints: {kubeletEndpoint: {Port: 10250}}, nodeInfo: %p}}",
                   node->name, uid, registered, labels, node->annotations, spec, capacity, allocatable,
                   make_conditions(cohort, node, registered), node->addresses, make_info(pool, node, random));
    return node_life_show(object, node, cohort->software);
}

cJSON *node_objects_of_pool(struct call *call, const struct pool *pool)
{
    struct cohorts cohorts = {0};
    cJSON *nodes = json_new_array();

    cohorts_add_pool(&cohorts, call, pool, software_installed(call, pool->cluster_id));
    for (size_t i = 0; i < cohorts.count; i++) {
        const struct run *run = cohorts.items[i].run;

        for (int n = 0; n < run->count; n++)
            json_append(nodes, node_object(call, &cohorts.items[i], run->first + n, NULL));
    }
    return nodes;
}
