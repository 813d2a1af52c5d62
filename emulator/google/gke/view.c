#include "google/gke/view.h"

#include <math.h>

#include "base/regex.h"
#include "google/gke/addresses.h"
#include "google/gke/gpus.h"
#include "google/gke/places.h"
#include "google/gke/plan.h"
#include "google/gke/quotas.h"
#include "google/gke/records.h"
#include "google/gke/sizes.h"
#include "google/offers.h"
#include "pools/kubernetes.h"
#include "wire/fixture.h"

const char *gke_translate(const char *table, const char *name)
{
    return json_string(json_member(json_member(fixture("gke/spellings"), table), name), "");
}

const char *gke_provisioning(const cJSON *pool)
{
    if (json_bool(pool, "config.flexStart"))
        return "flex-start";
    if (json_bool(pool, "config.spot"))
        return "spot";
    return json_bool(pool, "config.preemptible") ? "preemptible" : "standard";
}

static void derive_zones(const cJSON *pool, struct pool *view)
{
    struct strings zones = json_strings(pool, "locations");
    const cJSON *before = json_copy(json_get(view->details, "targets"));
    int usual = json_int(json_first(before), "", json_int(pool, "initialNodeCount", 0));

    STRINGS_EACH (zone, view->zones) {
        if (!strings_has(zones, zone)) {
            instances_remove_newest(view, zone, POOL_MAX_INSTANCES);
            json_put(json_get(view->details, "waiting"), zone, NULL);
        }
    }
    view->zones = zones;
    json_remove(view->details, "targets");
    STRINGS_EACH (zone, zones)
        gke_set_target(view, zone, json_int(json_member(before, zone), "", usual));
}

static int bound(const cJSON *pool, const char *total, const char *per_zone)
{
    const cJSON *autoscaling = json_get(pool, "autoscaling");
    long long zones = json_count(json_get(pool, "locations"));
    long long count = json_long(autoscaling, total, json_long(autoscaling, per_zone, 0) * zones);

    return json_bool(autoscaling, "enabled") ? (int)least(most(count, 0), 1 << 30) : 0;
}

/* GPUs that a machine does not come with are billed beside it. */
static void derive_gpus(const struct plan *plan, struct pool *view)
{
    gpu_resolve(gke_gpu_request(plan->pool, plan->machine), &view->devices);
    if (plan->machine != NULL && plan->machine->accelerator.kind != ACCELERATOR_NONE)
        return;
    GPU_BANKS_EACH (bank, view->devices) {
        const cJSON *row = google_accelerator(gke_plain_gpu_type(bank->accelerator.model));

        view->usd_per_hour += bank->accelerator.count * json_number(row, "usd_per_gpu_hour", NAN);
    }
}

static void derive_placement(const struct plan *plan, struct pool *view)
{
    const cJSON *placement = json_get(plan->pool, "placementPolicy");
    int slice_size = gke_slice_size(plan);

    view->topology = text_or(gke_topology(plan), json_string(plan->policy, "groupPlacementPolicy.gpuTopology"));
    view->placement = json_is(placement, "type", "COMPACT") ? PLACEMENT_COMPACT : PLACEMENT_ANY;
    view->policy = text_tail(json_string(placement, "policyName"), '/');
    json_set(view->details, "slice_size", slice_size > 0 ? cJSON_CreateNumber(slice_size) : NULL);
    gke_keep_together(view, plan->policy);
}

static void derive_capacity(const cJSON *pool, struct pool *view)
{
    const cJSON *affinity = json_get(pool, "config.reservationAffinity");
    const char *named = json_string(affinity, "values.0");
    const char *provisioning = gke_provisioning(pool);

    view->reservation = NULL;
    if (named != NULL && gke_names_reservation(pool))
        view->reservation = text_or(regex_capture(named, "(?:^|/)reservations/([^/]+)"), text_head(named, '/'));
    view->capacity_type =
        view->reservation != NULL
            ? CAPACITY_RESERVED
            : (enum capacity_type)strings_index(capacity_type_names, gke_translate("capacity_types", provisioning), 0);
    gke_use_quotas(view, provisioning);
}

static cJSON *taints_of(const cJSON *config)
{
    cJSON *taints = json_new_array();

    JSON_EACH (taint, json_get(config, "taints")) {
        json_append(taints, json_build("{key: %s, value: %s, effect: %s}", text_or(json_string(taint, "key"), ""),
                                       json_string(taint, "value"), kubernetes_effect(json_string(taint, "effect"))));
    }
    return taints;
}

/* 0 for nodes that may run for ever. */
static long long run_seconds(const cJSON *pool)
{
    long long span = json_bool(pool, "config.flexStart") ? 7 * DAY : 0;

    moment_parse_span(json_string(pool, "config.maxRunDuration"), &span);
    return span / SECOND;
}

/* What nodes.c needs beyond the neutral fields. */
static cJSON *node_facts(const struct plan *plan)
{
    const cJSON *config = json_get(plan->pool, "config");
    const cJSON *defaults = json_get(plan->cluster, "nodePoolDefaults.nodeConfigDefaults");
    const cJSON *streaming = json_get(json_has(config, "gcfsConfig") ? config : defaults, "gcfsConfig");
    const char *reservation = json_string(config, "reservationAffinity.values.0");

    return json_build(
        "{disk_type: %s, provisioning: %s, partition_size: %s, threads_per_core: %d, local_ssds: %d, "
        "image_streaming: %i, queued: %i, private: %i, logging_variant: %s, stack_type: %s, pod_range: %s, "
        "pod_prefix: %d, node_range: %s, first_version: %s, single_host_topology: %s, "
        "hugepages: %p, reserved: %p, specific_driver: %p, "
        "reservation_block: %s, reservation_subblock: %s}",
        json_string(config, "diskType"), gke_provisioning(plan->pool),
        json_string(config, "accelerators.0.gpuPartitionSize"),
        json_int(config, "advancedMachineFeatures.threadsPerCore", 0),
        json_int(config, "ephemeralStorageLocalSsdConfig.localSsdCount", 0), json_bool(streaming, "enabled"),
        json_bool(plan->pool, "queuedProvisioning.enabled"), json_bool(plan->pool, "networkConfig.enablePrivateNodes"),
        text_or(json_string(config, "loggingConfig.variantConfig.variant"), "DEFAULT"),
        json_string(plan->cluster, "ipAllocationPolicy.stackType"),
        json_string(plan->pool, "networkConfig.podIpv4CidrBlock"), json_int(plan->pool, "podIpv4CidrSize", 24),
        gke_node_range(plan->call, plan->cluster, plan->pool), json_string(plan->pool, "version"),
        json_string(google_machine_fact(plan->machine, "single_host_topology"), ""),
        json_get(config, "linuxNodeConfig.hugepages"), json_get(config, "kubeletConfig.reservedResourcesConfig"),
        json_get(config, "accelerators.0.gpuDriverInstallationConfig.specificVersion"),
        regex_capture(reservation, "/reservationBlocks/([^/]+)"),
        regex_capture(reservation, "/reservationSubBlocks/([^/]+)"));
}

void gke_derive_view(const struct plan *plan, struct pool *view)
{
    const cJSON *pool = plan->pool;
    const cJSON *config = json_get(pool, "config");
    cJSON *facts = node_facts(plan);

    view->name = json_string(pool, "name");
    view->cluster_id = gke_cluster_id(plan->cluster);
    view->cluster = json_string(plan->cluster, "name");
    view->region = gke_cluster_region(plan->cluster);
    view->autoscaling = json_bool(pool, "autoscaling.enabled");
    view->min_count = bound(pool, "totalMinNodeCount", "minNodeCount");
    view->max_count = bound(pool, "totalMaxNodeCount", "maxNodeCount");
    view->image = json_string(config, "imageType");
    view->os = text_starts(view->image, "WINDOWS") ? OS_WINDOWS : OS_LINUX;
    view->version = json_string(pool, "version");
    view->disk_gb = json_int(config, "diskSizeGb", 0);
    view->max_pods = json_int(pool, "maxPodsConstraint.maxPodsPerNode", 0);
    view->labels = json_new_object();
    json_assign(view->labels, json_get(config, "labels"));
    view->taints = taints_of(config);
    view->addresses = gke_address_use(plan);
    pool_set_machine(view, json_string(config, "machineType"), plan->machine);
    derive_zones(pool, view);
    derive_gpus(plan, view);
    derive_placement(plan, view);
    derive_capacity(pool, view);

    json_set_string(facts, "first_version", text_or(json_string(view->details, "node.first_version"), view->version));
    if (run_seconds(pool) > 0)
        json_set_int(facts, "run_seconds", run_seconds(pool));
    json_set(view->details, "node", facts);
}
