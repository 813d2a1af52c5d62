#include "google/gke/nodes.h"

#include <math.h>

#include "base/cidr.h"
#include "google/gke/gke.h"
#include "google/gke/names.h"
#include "google/gke/places.h"
#include "gpu/devices_json.h"
#include "pools/kubernetes.h"
#include "wire/fixture.h"

#define GOOGLE_LABEL(name) "cloud.google.com/" name

enum {
    USUAL_MAX_PODS = 110,
    SHARED_CORE_RESERVE_MILLI = 1060,
    MANY_PODS_RESERVE_MILLI = 400,
    /* Pools that were created on this minor or later reserve less. */
    LEAN_MINOR = 37,
    LEAN_CPU_RESERVE_MILLI = 1000,
    LOCAL_SSD_GB = 375,
};

static const cJSON *facts_of(const struct pool *view)
{
    return json_get(view->details, "node");
}

static void add_label(cJSON *labels, const char *key, const char *value)
{
    json_add(labels, key, json_new_string(value));
}

static const char *true_if(bool holds)
{
    return holds ? "true" : NULL;
}

const char *gke_distribution(const struct pool *view)
{
    if (text_starts(view->image, "UBUNTU"))
        return "ubuntu";
    return view->os == OS_WINDOWS ? "windows_ltsc" : "cos";
}

static void add_gpu_labels(const struct pool *view, cJSON *labels)
{
    struct gpu_sharing sharing = view->devices.banks[0].sharing;

    add_label(labels, GOOGLE_LABEL("gke-accelerator"), pool_accelerator(view)->model);
    add_label(labels, GOOGLE_LABEL("gke-gpu"), true_if(kubernetes_minor(view->version) > 32));
    if (!json_has(facts_of(view), "specific_driver")) /* What GKE calls that mode here is not known. */
        add_label(labels, GOOGLE_LABEL("gke-gpu-driver-version"),
                  text_replace(gpu_driver_name(view->devices.driver), "none", "disabled"));
    add_label(labels, GOOGLE_LABEL("gke-gpu-partition-size"), json_string(facts_of(view), "partition_size"));
    if (sharing.strategy == SHARING_NONE)
        return;
    add_label(labels, GOOGLE_LABEL("gke-gpu-sharing-strategy"),
              sharing.strategy == SHARING_MPS ? "mps" : "time-sharing");
    add_label(labels, GOOGLE_LABEL("gke-max-shared-clients-per-gpu"), text_int(sharing.clients));
}

static void add_tpu_labels(const struct pool *view, cJSON *labels)
{
    add_label(labels, GOOGLE_LABEL("gke-tpu-accelerator"), pool_accelerator(view)->model);
    add_label(labels, GOOGLE_LABEL("gke-tpu-topology"),
              text_or(view->topology, json_string(facts_of(view), "single_host_topology")));
    add_label(labels, GOOGLE_LABEL("gke-accelerator-count"), text_int(pool_accelerator(view)->count));
}

void gke_add_pool_labels(const struct pool *view, cJSON *labels)
{
    const cJSON *facts = facts_of(view);
    const char *provisioning = text_or(json_string(facts, "provisioning"), "standard");

    add_label(labels, GOOGLE_LABEL("gke-nodepool"), view->name);
    add_label(labels, GOOGLE_LABEL("machine-family"),
              text_starts(view->machine, "custom-") ? "n1" : text_head(view->machine, '-'));
    add_label(labels, GOOGLE_LABEL("gke-boot-disk"), json_string(facts, "disk_type"));
    add_label(labels, GOOGLE_LABEL("gke-max-pods-per-node"), text_int(view->max_pods));
    add_label(labels, GOOGLE_LABEL("gke-container-runtime"), "containerd");
    add_label(labels, GOOGLE_LABEL("gke-os-distribution"), gke_distribution(view));
    add_label(labels, GOOGLE_LABEL("gke-logging-variant"), json_string(facts, "logging_variant"));
    add_label(labels, GOOGLE_LABEL("gke-stack-type"), json_string(facts, "stack_type"));
    add_label(labels, GOOGLE_LABEL("private-node"), json_bool(facts, "private") ? "true" : "false");
    add_label(labels, GOOGLE_LABEL("gke-cpu-scaling-level"), text_int(view->vcpus));
    add_label(labels, GOOGLE_LABEL("gke-memory-gb-scaling-level"), text_int(view->memory_mib / 1000));
    add_label(labels, GOOGLE_LABEL("gke-provisioning"), provisioning);
    add_label(labels, text_printf(GOOGLE_LABEL("gke-%s"), provisioning),
              true_if(!text_equal(provisioning, "standard")));
    add_label(labels, GOOGLE_LABEL("gke-queued"), true_if(json_bool(facts, "queued")));
    add_label(labels, GOOGLE_LABEL("gke-ephemeral-storage-local-ssd"), true_if(json_int(facts, "local_ssds", 0) > 0));
    add_label(labels, GOOGLE_LABEL("gke-placement-group"), view->placement != PLACEMENT_ANY ? view->name : NULL);
    add_label(labels, GOOGLE_LABEL("reservation-name"), view->reservation);
    add_label(labels, GOOGLE_LABEL("reservation-blocks"), json_string(facts, "reservation_block"));
    add_label(labels, GOOGLE_LABEL("reservation-subblocks"), json_string(facts, "reservation_subblock"));
    add_label(labels, GOOGLE_LABEL("placement-policy-name"), text_or(view->policy, NULL));
    if (pool_accelerator(view)->kind == ACCELERATOR_GPU)
        add_gpu_labels(view, labels);
    if (pool_accelerator(view)->kind == ACCELERATOR_TPU)
        add_tpu_labels(view, labels);
}

/* Between the [x, y] points of a table, and along its last stretch beyond them. */
static long long interpolate(const cJSON *points, double x)
{
    const cJSON *low = json_first(points);

    while (low->next->next != NULL && json_number(low->next, "0", 0) < x)
        low = low->next;

    double x0 = json_number(low, "0", 0);
    double y0 = json_number(low, "1", 0);
    return llround(y0 + (x - x0) * (json_number(low->next, "1", 0) - y0) / (json_number(low->next, "0", 0) - x0));
}

static bool is_lean(const struct pool *view)
{
    return kubernetes_minor(json_string(facts_of(view), "first_version")) >= LEAN_MINOR;
}

static int cpu_reserve_milli(const struct pool *view, int cpus)
{
    int reserve = node_cpu_reserve_milli(cpus) + (view->max_pods > USUAL_MAX_PODS ? MANY_PODS_RESERVE_MILLI : 0);

    if (text_among(view->machine, "e2-micro|e2-small|e2-medium"))
        return SHARED_CORE_RESERVE_MILLI;
    return is_lean(view) ? (int)least(reserve, LEAN_CPU_RESERVE_MILLI) : reserve;
}

/* The steps are in thousands of MiB. The GiB steps of GKE's documentation do not give real nodes' figures. */
static long long memory_reserve_mi(const struct pool *view)
{
    static const struct reserve_step steps[] = {{4000, 0.25}, {8000, 0.2}, {16000, 0.1}, {128000, 0.06}, {0, 0.02}};
    long long reserve = view->memory_mib <= 1000 ? 255 : (long long)node_reserve(view->memory_mib, steps);

    if (json_bool(facts_of(view), "image_streaming"))
        reserve += reserve * 4 / 100;
    if (is_lean(view))
        reserve = least(reserve, 15LL * view->max_pods + (text_equal(gke_distribution(view), "ubuntu") ? 700 : 500));
    return reserve;
}

void gke_size_node(const struct pool *view, struct node *node)
{
    long long ssds = least(json_int(facts_of(view), "local_ssds", 0), 1000);
    long long disk_gb = most(view->disk_gb, 0);
    long long storage_reserve_gi =
        ssds > 0 ? least(25 + 25 * ssds, 100) : least(least(disk_gb / 2, 6 + disk_gb * 35 / 100), 100);

    node->cpus = view->vcpus;
    if (json_int(facts_of(view), "threads_per_core", 0) == 1 && !text_matches(view->machine, "h3-*") &&
        !text_equal(view->arch, "arm64"))
        node->cpus = (int)most(view->vcpus / 2, 1);
    node->cpu_reserved_milli =
        json_int(facts_of(view), "reserved.cpuReservedMillicore", cpu_reserve_milli(view, node->cpus));
    node->memory_ki = interpolate(fixture("gke/memory_ki_by_gib"), view->memory_mib / 1024.0);
    node->memory_reserved_ki =
        json_int(facts_of(view), "reserved.memoryReservedMib", (int)memory_reserve_mi(view)) * KI_PER_MI;
    node->hugepages_mi = 2 * most(json_int(facts_of(view), "hugepages.hugepageSize2m", 0), 0);
    node->hugepages_gi = most(json_int(facts_of(view), "hugepages.hugepageSize1g", 0), 0);
    node->storage_ki = interpolate(fixture("gke/storage_ki_by_gb"), (double)(ssds > 0 ? ssds * LOCAL_SSD_GB : disk_gb));
    node->storage_reserved_bytes = storage_reserve_gi * KI_PER_GI * 1024;
}

const char *gke_label_list(const struct pool *view, const cJSON *own_labels)
{
    struct strings pairs = {0};

    JSON_EACH (label, own_labels)
        strings_add(&pairs, text_printf("%s=%s", label->string, label->valuestring));
    JSON_EACH (label, view->labels) {
        if (json_member(own_labels, label->string) == NULL)
            strings_add(&pairs, text_printf("%s=%s", label->string, text_or(label->valuestring, "")));
    }
    strings_sort(&pairs);
    return strings_join(pairs, ",");
}

const char *gke_taint_list(const struct pool *view)
{
    struct strings taints = {0};

    JSON_EACH (taint, view->taints) {
        strings_add(&taints, text_printf("%s=%s:%s", json_string(taint, "key"),
                                         text_or(json_string(taint, "value"), ""), json_string(taint, "effect")));
    }
    return strings_join(taints, ",");
}

static int pod_prefix(const struct pool *view)
{
    return (int)least(most(json_int(facts_of(view), "pod_prefix", 24), 16), 32);
}

struct address_range gke_address_range(const struct pool *view, enum address_use use)
{
    static const struct cidr documentation_range = {0xCB007100, 24};
    const cJSON *facts = facts_of(view);
    uint64_t start = random_hash(text_or(json_string(view->details, "seed"), "")) >> 1;
    struct cidr block = {0, 32};

    if (use == ADDRESS_PUBLIC)
        return (struct address_range){documentation_range.address + 1, json_bool(facts, "private") ? 0 : 254, 1, start};
    cidr_parse(text_or(json_string(facts, use == ADDRESS_NODE ? "node_range" : "pod_range"), ""), &block);

    long long size = (long long)cidr_size(block);
    long long first = block.address / size * size;
    long long width = 1LL << (32 - pod_prefix(view));
    return use == ADDRESS_NODE ? (struct address_range){first + 3, most(size - 5, 0), 1, start}
                               : (struct address_range){first, size / width, width, start};
}

cJSON *gke_addresses(const struct pool *view, const struct instance *instance)
{
    struct address_range public = gke_address_range(view, ADDRESS_PUBLIC);
    cJSON *addresses = json_build("[{type: 'InternalIP', address: %s}]",
                                  address_of(gke_address_range(view, ADDRESS_NODE), ADDRESS_NODE, instance));

    if (public.slots > 0)
        json_append(addresses,
                    json_build("{type: 'ExternalIP', address: %s}", address_of(public, ADDRESS_PUBLIC, instance)));
    return addresses;
}

static const char *pod_cidr(const struct pool *view, const struct instance *instance)
{
    struct address_range range = gke_address_range(view, ADDRESS_PODS);

    return range.slots > 0 ? text_printf("%s/%d", address_of(range, ADDRESS_PODS, instance), pod_prefix(view)) : NULL;
}

void gke_describe_node(UNUSED struct call *call, const struct pool *pool, const struct instance *instance,
                       struct node *node)
{
    const char *name = gke_instance_name(pool, instance);

    node->name = name;
    if (node->only_name)
        return;

    const char *path = gke_instance_path(pool, instance->zone, name);
    node->provider_id = text_printf("gce://%s/%s/%s", pool->tenant, instance->zone, name);
    node->pod_cidr = pod_cidr(pool, instance);
    gke_add_pool_labels(pool, node->labels);
    node->annotations =
        json_build("{'container.googleapis.com/instance_id': %s, 'csi.volume.kubernetes.io/nodeid': %s, "
                   "'node.gke.io/last-applied-node-labels': %s, 'node.gke.io/last-applied-node-taints': %s}",
                   gke_numeric_id(pool, path), json_print(json_build("{'pd.csi.storage.gke.io': %s}", path)),
                   gke_label_list(pool, node->labels), gke_taint_list(pool));
    add_label(node->labels, "topology.gke.io/zone", instance->zone);
    gke_add_place_labels(pool, instance, node->labels);
    node->addresses = gke_addresses(pool, instance);
    json_append(node->addresses, json_build("{type: 'Hostname', address: %s}", name));
    json_append(node->conditions, json_build("{type: 'NetworkUnavailable', status: 'False', reason: 'RouteCreated'}"));
    json_assign(node->info, json_member(fixture("gke/node_systems"), gke_distribution(pool)));
    gke_size_node(pool, node);
    node->driver_version = json_string(facts_of(pool), "specific_driver");
    node->plugin_built_in = !json_is(json_member(pool->labels, "gke-no-default-nvidia-gpu-device-plugin"), "", "true");
}
