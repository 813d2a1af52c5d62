#include "kube/nvidia/install.h"

#include "base/regex.h"
#include "kube/kinds.h"
#include "kube/nvidia/config_file.h"
#include "kube/nvidia/mig_config.h"
#include "kube/nvidia/plugin_config.h"
#include "pools/cluster.h"

/* Where the plugin's chart mounts its ConfigMap for the sidecar that chooses among the keys. */
#define CONFIGS_FOLDER "/available-configs"

enum {
    /* Version 26.3, from which the operator makes each node's built-in MIG configs from its GPUs. */
    CONFIGS_BY_NODE_FROM = 2603,
};

/* The parts of a ClusterPolicy that bear on devices. */
static const struct {
    enum part part;
    const char *key;
    const char *title;
    const char *switch_label;
} operands[] = {
    {PART_DRIVER, "driver", "the operator's driver", DEPLOY_LABEL("driver")},
    {PART_MIG_MANAGER, "migManager", "the operator's MIG manager", DEPLOY_LABEL("mig-manager")},
    {PART_DISCOVERY, "gfd", "the operator's GPU Feature Discovery", DEPLOY_LABEL("gpu-feature-discovery")},
    {PART_PLUGIN, "devicePlugin", "the operator's device plugin", DEPLOY_LABEL("device-plugin")},
};

/* A flag beats its variable. */
static const char *setting(const cJSON *container, const char *flag, const char *name)
{
    const char *line = text_printf("%s %s", strings_join(json_strings(container, "command"), " "),
                                   strings_join(json_strings(container, "args"), " "));

    return text_or(regex_capture(line, text_printf("-%s[= ](\\S+)", flag)), software_variable(container, name));
}

static const cJSON *stored(struct origin origin, const char *resource, const char *key)
{
    const char *id = text_printf("%s/%s/%s", origin.cluster_id, resource, key);

    return json_get(document_get(origin.call, CLUSTER_OBJECT_KIND, id), "object");
}

/* NULL if it does not exist. */
static const cJSON *config_map_data(struct software *software, struct origin origin, const char *name)
{
    const cJSON *map = stored(origin, "configmaps", text_printf("%s/%s", origin.namespace, name));
    const cJSON *data = map == NULL || json_has(map, "data") ? json_get(map, "data") : json_new_object();

    software->lacks_objects |= data == NULL;
    software_note_source(software, data);
    return data;
}

static struct plugin_configs *read_plugin_configs(struct software *software, struct origin origin, const char *name)
{
    struct plugin_configs *configs = NEW(struct plugin_configs);
    const cJSON *data = config_map_data(software, origin, name);

    configs->title = text_printf("the ConfigMap %s/%s", origin.namespace, name);
    configs->is_missing = data == NULL;
    plugin_configs_read(configs, data);
    return configs;
}

/* The `configMap` of the volume behind a mount; or NULL. */
static const cJSON *mounted_map(struct origin origin, const cJSON *mount)
{
    const cJSON *volumes = json_get(origin.object, "spec.template.spec.volumes");

    return mount != NULL ? json_get(json_find(volumes, "name", json_string(mount, "name")), "configMap") : NULL;
}

/* The sidecar that copies the node's choice of config to where the plugin reads it. */
static const struct plugin_configs *configs_by_sidecar(struct software *software, struct origin origin,
                                                       const char *list)
{
    JSON_EACH (container, json_member(json_get(origin.object, "spec.template.spec"), list)) {
        const char *folder = text_or(software_variable(container, "CONFIG_FILE_SRCDIR"), CONFIGS_FOLDER);
        const cJSON *mount = json_find(json_get(container, "volumeMounts"), "mountPath", folder);
        const char *name = json_string(mounted_map(origin, mount), "name");
        bool chooses = software_variable(container, "CONFIG_FILE_SRCDIR") != NULL ||
                       software_variable(container, "DEFAULT_CONFIG") != NULL;

        if (name == NULL || (!chooses && container->next != NULL))
            continue;

        struct plugin_configs *configs = read_plugin_configs(software, origin, name);
        configs->follows_label = true;
        configs->default_key = software_variable(container, "DEFAULT_CONFIG");
        configs->fallbacks =
            strings_split(text_or(software_variable(container, "FALLBACK_STRATEGIES"), "named,single"), ',');
        return configs;
    }
    return NULL;
}

/* One key of a ConfigMap, mounted where the plugin is told to read. */
static const struct plugin_configs *config_by_path(struct software *software, struct origin origin)
{
    const char *path = setting(origin.container, "config-file", "CONFIG_FILE");

    JSON_EACH (mount, path != NULL ? json_get(origin.container, "volumeMounts") : NULL) {
        const cJSON *map = mounted_map(origin, mount);
        const char *rest = text_after(path, text_or(json_string(mount, "mountPath"), path));
        const char *file = text_or(json_string(mount, "subPath"), text_tail(rest, '/'));

        if (rest == NULL || !json_has(map, "name"))
            continue;

        struct plugin_configs *configs = read_plugin_configs(software, origin, text_or(json_string(map, "name"), ""));
        configs->default_key = text_or(json_string(json_find(json_get(map, "items"), "path", file), "key"), file);
        return configs;
    }
    return NULL;
}

static const struct mig_configs *keep(struct mig_configs configs)
{
    struct mig_configs *kept = NEW(struct mig_configs);

    *kept = configs;
    return kept;
}

static const struct mig_configs *read_mig_configs(struct software *software, struct origin origin, const char *name)
{
    const char *version = regex_capture(json_string(origin.container, "image"), ":v?(\\d+\\.\\d+)");
    long long major = 99;
    long long minor = 0;

    text_to_int(text_head(version, '.'), &major);
    text_to_int(text_tail(version, '.'), &minor);
    if (text_blank(name) || text_equal(name, "default-mig-parted-config"))
        return keep(
            (struct mig_configs){.for_any_gpu = least(major, 99) * 100 + least(minor, 99) < CONFIGS_BY_NODE_FROM});

    const char *title = text_printf("the ConfigMap %s/%s", origin.namespace, name);
    const cJSON *data = config_map_data(software, origin, name);
    const char *text = json_string(json_member(data, MIG_CONFIG_KEY), "");
    const char *fault = data == NULL ? "it does not exist" : "it has no key " MIG_CONFIG_KEY;
    const cJSON *document = text != NULL ? config_parse(text, &fault) : NULL;
    return keep(document != NULL ? mig_configs_read_file(document, title)
                                 : (struct mig_configs){title, fault, .hash = random_hash(fault)});
}

/* Adds the operator and its parts, which take their settings from it. A policy's tolerations replace the default. */
static void add_operator(struct software *software, struct workload operator)
{
    const cJSON *tolerations = json_get(operator.policy, "daemonsets.tolerations");

    if (json_first(tolerations) == NULL)
        tolerations = json_build("[{key: %s, operator: 'Exists', effect: 'NoSchedule'}]", NVIDIA_GPU);
    operator.pod =
        json_build("{nodeSelector: {'kubernetes.io/os': 'linux'}, tolerations: %p}", (const void *)tolerations);
    operator.mig_strategy = text_or(json_string(operator.policy, "mig.strategy"), "single");
    software_add(software, operator);
    for (size_t i = 0; i < COUNT(operands); i++) {
        const cJSON *spec = json_member(operator.policy, operands[i].key);
        struct workload operand = operator;

        operand.part = operands[i].part;
        operand.title = operands[i].title;
        operand.switch_label = operands[i].switch_label;
        operand.mig_strategy = text_or(software_variable(spec, "MIG_STRATEGY"), operator.mig_strategy);
        if (operand.off == NULL && cJSON_IsFalse(json_get(spec, "enabled")))
            operand.off = text_printf("the ClusterPolicy has %s.enabled: false", operands[i].key);
        software_add(software, operand);
    }
}

/* Where not even the kind ClusterPolicy is defined, the Deployment stands for the whole chart with its defaults. */
static void install_operator(struct software *software, struct workload operator, struct origin origin)
{
    const char *prefix = text_printf("%s/" CLUSTER_POLICIES "/", origin.cluster_id);
    const cJSON *policy = json_get(document_list(origin.call, CLUSTER_OBJECT_KIND, prefix), "0.object");
    const char *plugin_map = text_or(json_string(policy, "spec.devicePlugin.config.name"), NULL);
    const char *definition = text_printf("%s/" DEFINITIONS "/" CLUSTER_POLICIES, origin.cluster_id);
    const char *written = text_printf("%s/" POLICY_WRITTEN "/", origin.cluster_id);

    if (policy == NULL && document_text(origin.call, CLUSTER_OBJECT_KIND, definition) != NULL)
        operator.off = text_printf("%s has no ClusterPolicy", operator.title);
    operator.policy = json_get(policy, "spec");
    software_note_source(software, json_build("[%s, %p]", operator.off, (const void *)operator.policy));
    operator.since = json_long(document_get(origin.call, CLUSTER_OBJECT_KIND, written), "at", 0);
    software->lacks_objects |= operator.off != NULL;
    operator.mig_configs = read_mig_configs(software, origin, json_string(policy, "spec.migManager.config.name"));
    if (plugin_map != NULL) {
        struct plugin_configs *configs = read_plugin_configs(software, origin, plugin_map);

        configs->follows_label = true;
        configs->default_key = json_string(policy, "spec.devicePlugin.config.default");
        configs->fallbacks = strings_split("empty", ',');
        operator.plugin_configs = configs;
    }
    add_operator(software, operator);
}

void nvidia_install(struct software *software, struct workload workload, struct origin origin)
{
    if (workload.part == PART_OPERATOR) {
        install_operator(software, workload, origin);
        return;
    }
    if (workload.part == PART_PLUGIN || workload.part == PART_DISCOVERY) {
        const struct plugin_configs *configs = config_by_path(software, origin);

        configs = configs != NULL ? configs : configs_by_sidecar(software, origin, "initContainers");
        workload.plugin_configs = configs != NULL ? configs : configs_by_sidecar(software, origin, "containers");
        workload.mig_strategy = setting(origin.container, "mig-strategy", "MIG_STRATEGY");
    }
    if (workload.part == PART_DRA_GPUS)
        workload.checks_health = regex_matches(setting(origin.container, "feature-gates", "FEATURE_GATES"),
                                               "\\bNVMLDeviceHealthCheck=true\\b");
    software_add(software, workload);
}

static const struct plugin_configs *scenarios_config(const cJSON *file)
{
    struct plugin_configs *configs = NEW(struct plugin_configs);

    *configs = (struct plugin_configs){"the scenario's device_plugin_config", .default_key = "only",
                                       .items = NEW(struct plugin_config)};
    strings_add(&configs->keys, configs->default_key);
    *configs->items = plugin_config_read(file);
    configs->items->name = configs->title;
    return configs;
}

void nvidia_install_scenario(struct software *software, const cJSON *conditions, struct workload *stand_in)
{
    const cJSON *file = json_get(conditions, "device_plugin_config");
    const cJSON *by_name = json_get(conditions, "mig_configs");
    const cJSON *tolerations = json_get(conditions, "operator_tolerations");
    struct workload each = {.resources = strings_split(NVIDIA_GPU, ','),
                            .plugin_configs = file != NULL ? scenarios_config(file) : NULL};

    each.mig_strategy = json_string(conditions, "mig_strategy");
    if (each.mig_strategy == NULL && (file == NULL || each.plugin_configs->items->mig_strategy == NULL))
        each.mig_strategy = "single";
    stand_in->mig_strategy = each.mig_strategy;
    stand_in->plugin_configs = each.plugin_configs;
    if (json_bool(conditions, "gpu_operator")) {
        struct workload operator= each;

        operator.part = PART_OPERATOR;
        operator.policy = json_build("{mig: {strategy: %s}, daemonsets: {tolerations: %p}}", each.mig_strategy,
                                     (const void *)tolerations);
        operator.mig_configs =
            keep(by_name != NULL ? mig_configs_read(by_name, "the scenario's mig_configs") : (struct mig_configs){0});
        add_operator(software, operator);
    }
    each.part = PART_DISCOVERY;
    if (json_bool(conditions, "gpu_feature_discovery"))
        software_add(software, each);
    each.checks_health = json_bool(conditions, "dra_health_check");
    for (each.part = PART_DRA_GPUS; each.part <= PART_DRA_DOMAINS && json_bool(conditions, "dra_driver"); each.part++)
        software_add(software, each);
}
