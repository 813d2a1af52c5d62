/*
 * The manager's record: {layout, config, state, fault, due, next: {layout, fault}}. `layout` is absent while the GPUs
 * are as the pool made them, and `config` tells which version of which config was last taken up.
 */
#include "kube/nvidia/mig_manager.h"

#include "gpu/devices_json.h"
#include "kube/nvidia/mig_config.h"
#include "serve/clock.h"
#include "serve/rules.h"

#define CHANGE_TIME (30 * SECOND)
#define REBOOT_TIME (2 * MINUTE)

enum {
    /* Later GPUs change their MIG mode without a reset, which a virtual machine cannot do. */
    AMPERE = 8,
};

static const struct strings state_names = STRINGS_OF([MIG_PENDING] = "pending", [MIG_REBOOTING] = "rebooting",
                                                     [MIG_SUCCESS] = "success", [MIG_FAILED] = "failed");

static cJSON *layout_of(struct gpu_devices devices)
{
    cJSON *layout = json_new_object();

    gpu_devices_write(devices, layout);
    return layout;
}

/* Each GPU on its own, since the same layouts may be grouped into banks in several ways. */
static struct strings describe_each(struct gpu_devices devices, bool only_mode)
{
    struct strings each = {0};

    GPU_BANKS_EACH (bank, devices) {
        const char *text = !bank->mig ? "whole" : only_mode ? "MIG" : mig_layout_text(&bank->layout);

        for (int n = 0; n < bank->accelerator.count && each.count < MIG_MOST_GPUS; n++)
            strings_add(&each, text);
    }
    return each;
}

static bool differ(struct gpu_devices a, struct gpu_devices b, bool only_mode)
{
    return !text_equal(strings_join(describe_each(a, only_mode), ";"), strings_join(describe_each(b, only_mode), ";"));
}

static bool reboots(const struct workload *manager, struct gpu_devices before, struct gpu_devices after)
{
    const char *flag = software_variable(json_get(manager->policy, "migManager"), "WITH_REBOOT");

    return text_equal(flag, "true") && gpu_first(before)->device->compute_major == AMPERE &&
           differ(before, after, true);
}

static void set_state(cJSON *record, enum mig_state state)
{
    json_set_string(record, "state", state_names.items[state]);
}

static enum mig_state state_of(const cJSON *record)
{
    return (enum mig_state)strings_index(state_names, json_string(record, "state"), MIG_IDLE);
}

static void take_up(cJSON *record, const struct workload *manager, const char *config, struct gpu_devices devices,
                    long long since)
{
    struct mig_outcome outcome = mig_config_apply(manager->mig_configs, config, devices);

    json_set_bool(record, "selects_none", outcome.selects_none);
    if (outcome.is_unknown || (outcome.fault == NULL && !differ(devices, outcome.devices, false))) {
        json_set_string(record, "fault", outcome.fault);
        set_state(record, outcome.fault != NULL ? MIG_FAILED : MIG_SUCCESS);
        return;
    }
    set_state(record, MIG_PENDING);
    json_assign(record,
                json_build("{due: %lld, next: {layout: %p, fault: %s, reboots: %i}}", since + CHANGE_TIME,
                           layout_of(outcome.devices), outcome.fault, reboots(manager, devices, outcome.devices)));
}

static void wait_out(const struct host *host, cJSON *record)
{
    while (json_has(record, "next") && (host->skips_waits || clock_is_instant(host->call) ||
                                        clock_has_reached(host->call, json_long(record, "due", 0)))) {
        if (state_of(record) == MIG_PENDING && json_bool(record, "next.reboots")) {
            set_state(record, MIG_REBOOTING);
            json_set_number(record, "due", json_number(record, "due", 0) + REBOOT_TIME);
            continue;
        }
        json_set(record, "layout", json_get(record, "next.layout"));
        json_set(record, "fault", json_get(record, "next.fault"));
        set_state(record, json_has(record, "fault") ? MIG_FAILED : MIG_SUCCESS);
        json_remove(record, "next");
        json_remove(record, "due");
    }
}

enum mig_state mig_manager_run(const struct host *host, const struct workload *manager, const char *config,
                               const cJSON *before, cJSON **after, struct equipment *equipment)
{
    const char *wanted =
        manager != NULL ? text_printf("%s %llx", text_or(config, ""), (unsigned long long)manager->mig_configs->hash)
                        : NULL;
    cJSON *record = before != NULL ? json_copy(before) : json_new_object();

    wait_out(host, record);
    if (json_has(record, "layout"))
        equipment->devices = gpu_devices_read(json_get(record, "layout"));
    if (!text_equal(wanted, json_string(record, "config"))) {
        /* A manager that is first seen has been at work since it could start. */
        bool is_new = !json_has(record, "config");

        record = json_build("{layout: %p, config: %s}", json_get(record, "layout"), wanted);
        if (manager != NULL && config != NULL)
            take_up(record, manager, config, equipment->devices,
                    is_new ? most(host->ready, manager->since) : clock_now(host->call));
        wait_out(host, record);
        if (json_has(record, "layout"))
            equipment->devices = gpu_devices_read(json_get(record, "layout"));
    }
    if (state_of(record) == MIG_FAILED)
        warn(host->call, "nvidia.mig.failed", config, json_string(record, "fault"));
    if (json_bool(record, "selects_none"))
        warn(host->call, "nvidia.label-without-effect", MIG_CONFIG_LABEL, config,
             "no entry of that config selects one of their GPUs");
    json_add(equipment->labels, MIG_STATE_LABEL, json_get(record, "state"));
    equipment->changes_at = json_long(record, "due", 0);
    *after = json_first(record) != NULL ? record : NULL;
    return state_of(record);
}
