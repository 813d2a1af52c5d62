/* What GKE fills in and adds to a pool. */
#include "google/gke/plan.h"

#include "google/gke/records.h"
#include "google/gke/view.h"
#include "google/offers.h"
#include "wire/fixture.h"

/* The disk can be described in two places, which answers keep equal. The one that the request changed wins. */
static void fill_boot_disk(const struct plan *plan)
{
    cJSON *config = json_get(plan->pool, "config");
    const char *usual = json_string(google_machine_fact(plan->machine, "default_boot_disk_type"), "");
    const char *type = json_string(config, "diskType");
    int size = json_int(config, "diskSizeGb", 0);

    if (gke_changes(plan, "config.bootDisk.diskType"))
        type = text_or(json_string(config, "bootDisk.diskType"), type);
    if (gke_changes(plan, "config.bootDisk.sizeGb") && json_has(config, "bootDisk.sizeGb"))
        size = json_int(config, "bootDisk.sizeGb", 0);
    type = text_or(type, text_or(usual, "pd-balanced"));
    json_set_string(config, "diskType", type);
    json_set_string(config, "bootDisk.diskType", type);
    json_set_int(config, "diskSizeGb", size);
    json_set_string(config, "bootDisk.sizeGb", text_int(size));
}

/* A node gets twice as many addresses as it may have pods. */
static int pod_prefix(int max_pods)
{
    int bits = 4;

    while (bits < 16 && 1 << (bits - 1) < max_pods)
        bits++;
    return 32 - bits;
}

static void inherit_from_cluster(const struct plan *plan)
{
    JSON_EACH (source, fixture("gke/pool_inherits")) {
        if (!json_has(plan->pool, source->string))
            json_set(plan->pool, source->string, json_get(plan->cluster, source->valuestring));
    }
    if (json_has(plan->cluster, "workloadIdentityConfig.workloadPool"))
        gke_fill_string(plan->pool, "config.workloadMetadataConfig.mode", "GKE_METADATA");
}

void gke_fill_pool(struct plan *plan)
{
    cJSON *pool = plan->pool;

    if (plan->before == NULL)
        inherit_from_cluster(plan);
    gke_fill(pool, fixture("gke/pool_defaults"));
    fill_boot_disk(plan);
    json_set_string(pool, "config.imageType", text_upper(json_string(pool, "config.imageType")));
    json_set_int(pool, "podIpv4CidrSize", pod_prefix(json_int(pool, "maxPodsConstraint.maxPodsPerNode", 0)));

    const char *provisioning = gke_provisioning(pool);
    json_set_string(pool, "config.resourceLabels.goog-gke-node-pool-provisioning-model",
                    text_equal(provisioning, "standard") ? "on-demand"
                                                         : text_replace(provisioning, "preemptible", "spot"));
}

static bool has_taint(const cJSON *pool, const cJSON *wanted)
{
    JSON_EACH (taint, json_get(pool, "config.taints")) {
        if (json_equal(taint, wanted))
            return true;
    }
    return false;
}

/* A taint that GKE added once survives updates of the user's own. */
static void add_taint(const struct plan *plan, const char *key, const char *value, bool on_new_pool)
{
    const cJSON *taint = json_build("{key: %s, value: %s, effect: 'NO_SCHEDULE'}", key, value);

    if ((plan->before != NULL ? has_taint(plan->before, taint) : on_new_pool) && !has_taint(plan->pool, taint))
        json_append(json_array_at(plan->pool, "config.taints"), taint);
}

static void add_gpu_settings(const struct plan *plan)
{
    cJSON *config = json_get(plan->pool, "config");

    if (!json_has(config, "accelerators")) {
        const struct accelerator *own = &plan->machine->accelerator;

        json_set(config, "accelerators",
                 json_build("[{acceleratorCount: %s, acceleratorType: %s}]", text_int(own->count), own->model));
    }
    JSON_EACH (gpu, json_get(config, "accelerators"))
        gke_fill_string(gpu, "gpuDriverInstallationConfig.gpuDriverVersion", "DEFAULT");
    json_set(config, "resourceLabels.goog-gke-accelerator-type", json_get(config, "accelerators.0.acceleratorType"));
    add_taint(plan, "nvidia.com/gpu", "present", plan->beside_cpu_pool);
}

static void add_tpu_settings(const struct plan *plan)
{
    cJSON *labels = json_object_at(plan->pool, "config.resourceLabels");

    json_set_string(labels, "goog-gke-accelerator-type", plan->machine->accelerator.model);
    json_set_string(labels, "goog-gke-tpu-node-pool-type", gke_slice_size(plan) > 0 ? "multi-host" : "single-host");
    add_taint(plan, "google.com/tpu", "present", true);
    if (json_bool(plan->machine->facts, "needs_workload_policy") && json_has(plan->policy, "workloadPolicy"))
        json_remove(plan->pool, "placementPolicy.type");
}

void gke_add_accelerator_settings(struct plan *plan)
{
    if (gke_has_gpus(plan->call, plan->pool))
        add_gpu_settings(plan);
    if (gke_has_tpus(plan))
        add_tpu_settings(plan);
    if (plan->machine != NULL && text_equal(plan->machine->arch, "arm64") &&
        !json_is(plan->pool, "config.taintConfig.architectureTaintBehavior", "NONE"))
        add_taint(plan, "kubernetes.io/arch", "arm64", true);
}
