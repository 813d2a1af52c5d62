/* EKS compares no accelerator with the image or the user data. This is what then happens on the node. */
#include "aws/eks/view.h"
#include "wire/fixture.h"

enum {
    FEWEST_REPLICAS = 2,
    MOST_MPS_REPLICAS = 48,
};

static bool has_driver(struct call *call, const char *ami_type, const struct machine *machine)
{
    const cJSON *drivers = json_get(ami_type_find(ami_type), "drivers");
    const struct accelerator *device = &machine->accelerator;
    const char *needed = text_equal(device->kind, "neuron") ? "neuron" : device->vendor;
    const cJSON *exception = json_member(fixture("catalog/eks-images/families_without_driver"), machine->family);

    /* Nothing is known against the user's own image, nor of devices such as FPGAs. */
    if (drivers == NULL || needed == NULL || !text_among(device->kind, "gpu|neuron"))
        return true;
    if (json_find(drivers, "", needed) != NULL && exception == NULL)
        return true;
    if (json_find(drivers, "", needed) != NULL)
        warn(call, "eks.gpu.driver-too-old", ami_type, machine->name, exception->valuestring);
    else if (text_equal(device->kind, "gpu") && json_find(drivers, "", "nvidia") != NULL)
        warn(call, "eks.gpu.wrong-vendor", ami_type, machine->name, device->vendor);
    else
        warn(call, "eks.gpu.no-driver", ami_type, text_or(device->model, device->kind), machine->name);
    return false;
}

/* `wanted` is a profile's name or a number of instances. The last profile is the whole GPU. */
static const cJSON *find_profile(const cJSON *profiles, const char *wanted)
{
    const cJSON *found = NULL;

    JSON_EACH (profile, profiles) {
        if (text_equal(profile->string, wanted) || text_equal(json_as_text(profile), wanted))
            found = profile;
    }
    return found;
}

static void partition(struct call *call, struct pool *pool, const struct machine *machine, const cJSON *settings)
{
    const char *model = json_string(machine->facts, "accelerator.bottlerocket_model");
    const char *wanted = json_as_text(json_member(json_get(settings, "mig.profile"), model));
    const cJSON *profiles = model != NULL ? fixture("catalog/eks/bottlerocket_mig/%s", model) : NULL;

    if (profiles == NULL) {
        if (machine->accelerator.mig == NULL && !json_bool(machine->facts, "unconfirmed"))
            warn(call, "eks.mig.unsupported-gpu", machine->accelerator.model, machine->name);
        return;
    }

    const cJSON *profile = find_profile(profiles, wanted);
    if (wanted == NULL)
        warn(call, "eks.mig.no-profile", model, machine->name);
    else if (profile == NULL)
        warn(call, "eks.mig.unknown-profile", model, wanted, strings_join(json_keys(profiles), ", "));
    profile = profile != NULL ? profile : find_profile(profiles, "1");
    pool->mig_profile = profile->string;
    pool->mig_instances = json_int(profile, "", 1);
}

static void share(struct call *call, struct pool *pool, const char *strategy, const cJSON *settings)
{
    bool mps = text_equal(strategy, "mps");
    int replicas = json_int(settings, "replicas", FEWEST_REPLICAS);

    pool->sharing = mps ? "mps" : "time";
    pool->sharing_clients = replicas;
    if (replicas < FEWEST_REPLICAS || (mps && replicas > MOST_MPS_REPLICAS)) {
        warn(call, "eks.sharing.replicas", strategy, text_int(replicas));
        pool->sharing_clients = FEWEST_REPLICAS;
        json_set_bool(pool->details, "plugin.broken", true);
    }
    json_set_bool(pool->details, "plugin.renames_shared", !cJSON_IsFalse(json_get(settings, "rename-by-default")));
}

static void configure_plugin(struct call *call, struct pool *pool, const struct machine *machine)
{
    const cJSON *settings = json_get(pool->details, "launch.nvidia");
    const char *sharing = json_string(settings, "device-sharing-strategy");
    bool mig = json_is(settings, "device-partitioning-strategy", "mig");

    json_set_bool(pool->details, "plugin.built_in", true);
    if (mig)
        partition(call, pool, machine, settings);
    if (text_among(sharing, "mps|time-slicing"))
        share(call, pool, sharing, json_member(settings, sharing));
    if (mig && text_equal(sharing, "mps")) {
        warn(call, "eks.mig.with-mps");
        json_set_bool(pool->details, "plugin.broken", true);
    }
}

void view_set_accelerator(struct call *call, struct pool *pool, const struct machine *machine)
{
    pool->driver = pool->mig_profile = pool->sharing = NULL;
    pool->mig_instances = pool->sharing_clients = 0;
    json_remove(pool->details, "plugin");
    if (machine == NULL || machine->accelerator.kind == NULL)
        return;

    bool driven = has_driver(call, json_string(pool->details, "launch.ami_type"), machine);
    pool->driver = driven ? "default" : "none";
    if (!driven)
        json_set_bool(pool->details, "plugin.broken", true);
    else if (json_is(pool->details, "launch.system", "bottlerocket") &&
             text_equal(machine->accelerator.vendor, "nvidia"))
        configure_plugin(call, pool, machine);
}
