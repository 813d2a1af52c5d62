/* What GKE fills in and adds to a pool. */
#include "google/gke/plan.h"

#include "base/regex.h"
#include "google/gke/addresses.h"
#include "google/gke/defaults.h"
#include "google/gke/records.h"
#include "google/gke/view.h"
#include "google/offers.h"
#include "serve/rules.h"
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

/* A node gets twice as many addresses as it may have pods, unless that is switched off. */
static int pod_prefix(const struct plan *plan)
{
    const cJSON *own = json_get(plan->pool, "networkConfig.podCidrOverprovisionConfig");
    bool tight = own != NULL ? json_bool(own, "disable")
                             : json_bool(plan->cluster, "ipAllocationPolicy.podCidrOverprovisionConfig.disable");
    long long addresses = json_int(plan->pool, "maxPodsConstraint.maxPodsPerNode", 0) * (tight ? 1LL : 2LL);
    int bits = 4;

    while (bits < 16 && 1 << bits < addresses)
        bits++;
    return 32 - bits;
}

/* A fact of the line that a machine type belongs to, such as a3-highgpu. */
static int line_fact(const char *machine, const char *key, int fallback)
{
    return json_int(json_member(fixture("gke/machine_lines"), regex_capture(machine, "^([^-]+-[^-]+)")), key, fallback);
}

int gke_bundled_ssds(const struct machine *machine)
{
    if (machine == NULL || text_ends(machine->name, "-nolssd"))
        return 0;
    return line_fact(machine->name, "local_ssds_per_gpu", 0) * machine->accelerator.count;
}

/* Those that come with the machine hold its ephemeral storage, unless the request puts them to another use. */
static void fill_local_ssds(const struct plan *plan)
{
    cJSON *config = json_get(plan->pool, "config");
    const char *use =
        json_has(config, "localNvmeSsdBlockConfig") ? "localNvmeSsdBlockConfig" : "ephemeralStorageLocalSsdConfig";
    int count = gke_bundled_ssds(plan->machine);

    if (count > 0 && gke_changes(plan, "config.machineType") && !json_has(config, "localSsdCount") &&
        !json_has(config, "ephemeralStorageConfig") && json_first(json_get(config, use)) == NULL)
        json_set_int(json_object_at(config, use), "localSsdCount", count);
}

/* The names are made up, and Compute does not show these networks. */
static void add_accelerator_networks(const struct plan *plan)
{
    cJSON *config = json_get(plan->pool, "networkConfig");
    int count = line_fact(json_string(plan->pool, "config.machineType"), "accelerator_networks", 1);

    if (!json_is(config, "acceleratorNetworkProfile", "auto") || json_has(config, "additionalNodeNetworkConfigs"))
        return;
    for (int i = 0; i < count; i++) {
        const char *stem =
            text_printf("gke-%s-%s", text_cut(json_string(plan->cluster, "id"), 8), json_string(plan->pool, "name"));

        json_append(json_array_at(config, "additionalNodeNetworkConfigs"),
                    json_build("{network: %s, subnetwork: %s}", text_printf("%s-net-%d", stem, i),
                               text_printf("%s-sub-%d", stem, i)));
    }
}

static void inherit_from_cluster(const struct plan *plan)
{
    JSON_EACH (source, fixture("gke/pool_inherits")) {
        if (!json_has(plan->pool, source->string))
            json_set(plan->pool, source->string, json_get(plan->cluster, source->valuestring));
    }
    if (json_has(plan->cluster, "workloadIdentityConfig.workloadPool"))
        gke_fill_string(plan->pool, "config.workloadMetadataConfig.mode", "GKE_METADATA");
    if (json_bool(plan->cluster, "enableKubernetesAlpha"))
        json_object_at(plan->pool, "management");
    gke_choose_ranges(plan);
    add_accelerator_networks(plan);
}

/* Clients send back what they read or first asked for: a network by its name or URL, a block by its size. */
static bool means_the_same(const char *sent, const char *kept)
{
    return text_blank(sent) || text_equal(sent, "{}") || text_equal(sent, kept) ||
           text_ends(kept, text_printf("/%s", text_or(text_after(sent, "/"), sent))) ||
           (kept != NULL && text_ends(sent, text_printf("/%s", kept)));
}

static void keep_fixed_settings(const struct plan *plan)
{
    JSON_EACH (path, fixture("gke/pool_fixed")) {
        const cJSON *kept = json_get(plan->before, path->valuestring);
        if (!means_the_same(json_as_text(json_get(plan->pool, path->valuestring)), json_as_text(kept)))
            warn(plan->call, "gke.pool.fixed-setting", path->valuestring);
        json_set(plan->pool, path->valuestring, kept);
    }
}

void gke_fill_pool(struct plan *plan)
{
    cJSON *pool = plan->pool;

    gke_strip(pool, fixture("gke/pool_output_only"));
    if (plan->before == NULL)
        inherit_from_cluster(plan);
    else
        keep_fixed_settings(plan);
    json_remove(pool, "networkConfig.createPodRange");
    gke_fill(pool, json_build("{'config.machineType': %p, 'config.oauthScopes': %p, management: %p}",
                              fixture("google/gke-defaults/machine_type"), fixture("google/gke-defaults/scopes"),
                              fixture("google/gke-defaults/management")));
    fill_local_ssds(plan);
    gke_fill_defaults(plan->call, pool, "pool");
    fill_boot_disk(plan);
    json_set_string(pool, "config.imageType", text_upper(json_string(pool, "config.imageType")));
    json_set_int(pool, "podIpv4CidrSize", pod_prefix(plan));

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

/* This one comes and goes with the setting. */
static void follow_queueing(const struct plan *plan)
{
    static const char key[] = "cloud.google.com/gke-queued";
    cJSON *taint = json_find(json_get(plan->pool, "config.taints"), "key", key);
    bool queued = json_bool(plan->pool, "queuedProvisioning.enabled");

    if (queued && taint == NULL)
        json_append(json_array_at(plan->pool, "config.taints"),
                    json_build("{key: %s, value: 'true', effect: 'NO_SCHEDULE'}", key));
    if (!queued && taint != NULL && json_bool(plan->before, "queuedProvisioning.enabled"))
        json_detach(json_get(plan->pool, "config.taints"), taint);
    if (json_first(json_get(plan->pool, "config.taints")) == NULL)
        json_remove(plan->pool, "config.taints");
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
    json_set_string(labels, "goog-gke-tpu-node-pool-type", gke_topology(plan) != NULL ? "multi-host" : "single-host");
    add_taint(plan, "google.com/tpu", "present", true);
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
    if (json_has(plan->policy, "workloadPolicy"))
        json_remove(plan->pool, "placementPolicy.type");
    follow_queueing(plan);
}
