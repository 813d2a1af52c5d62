#include "kube/outlook.h"

#include "gpu/devices_json.h"
#include "kube/node_object.h"
#include "kube/nodes.h"
#include "kube/nvidia/install.h"

enum {
    MOST_NAMED_NODES = 8,
};

struct known_cluster {
    struct call *call;
    const struct software *software;
    struct site *site;
    struct entries entries; /* Only if a user has edited any. */
};

static const struct known_cluster *know(struct emulator *emulator, const struct pool *pool, struct map *known)
{
    const char *key = text_printf("%s %s", pool->tenant, pool->cluster_id);
    struct known_cluster *cluster = map_get(known, key);

    if (cluster != NULL)
        return cluster;
    cluster = NEW(struct known_cluster);
    cluster->call = call_new(emulator, NULL, pool->tenant);
    cluster->software = software_installed(cluster->call, pool->cluster_id);

    const struct cluster *stored = cluster_find(cluster->call, pool->cluster_id);
    cluster->site = stored != NULL ? site_open(cluster->call, stored) : NULL;
    if (cluster->site != NULL && nodes_any_edited(cluster->site))
        cluster->entries = nodes_entries(cluster->site);
    map_put(known, key, cluster);
    return cluster;
}

static const struct equipment *equip_new_node(const struct known_cluster *cluster, const struct pool *pool)
{
    const struct run run = {.count = 1, .zone = text_or(strings_at(pool->zones, 0), "")};
    const cJSON *conditions = node_conditions(cluster->call, pool);
    struct cohort cohort = {pool, &run, conditions, software_with_scenario(cluster->software, conditions),
                            STAGE_STARTED};

    return node_equipment(cluster->call, &cohort, 0, (struct node_past){.skips_waits = true});
}

static void add_edited_node(cJSON *warnings, const struct site *site, const struct entry *entry)
{
    JSON_EACH (warning, nodes_equipment(site, entry)->warnings) {
        cJSON *same = json_find(warnings, "message", json_string(warning, "message"));

        if (same == NULL)
            json_set(json_append(warnings, warning), "nodes", json_build("[%s]", entry->key));
        else if (json_count(json_get(same, "nodes")) < MOST_NAMED_NODES)
            json_append(json_get(same, "nodes"), json_new_string(entry->key));
    }
}

static const cJSON *shown(struct gpu_devices devices)
{
    cJSON *json = json_new_object();

    gpu_devices_show(devices, json);
    return json_get(json, "accelerators");
}

cJSON *outlook_of(struct emulator *emulator, const struct pool *pool, struct map *known)
{
    if (pool->devices.count == 0)
        return NULL;

    const struct known_cluster *cluster = know(emulator, pool, known);
    const struct equipment *equipment = equip_new_node(cluster, pool);
    const cJSON *accelerators = shown(equipment->devices);

    for (size_t i = 0; i < cluster->entries.count; i++) {
        const struct entry *entry = &cluster->entries.items[i];

        if (json_has(entry->record, "edits.metadata.labels") && text_equal(entry->cohort->pool->id, pool->id))
            add_edited_node(equipment->warnings, cluster->site, entry);
    }
    return json_build("{offers: %p, node_accelerators: %p, warnings: %p, notes: %p, dra: %p}", equipment->resources,
                      json_equal(accelerators, shown(pool->devices)) ? NULL : (const void *)accelerators,
                      equipment->warnings, equipment->notes, equipment->publishes_gpus ? cJSON_CreateTrue() : NULL);
}

const char *outlook_message(const cJSON *pool, const cJSON *warning)
{
    struct strings nodes = json_strings(warning, "nodes");
    const char *which = nodes.count > 0 ? text_printf(" (%s)", strings_join(nodes, ", ")) : "";

    return text_printf("%s%s: %s", json_expand_text("{cluster}/{name}", pool), which,
                       text_or(json_string(warning, "message"), ""));
}

void outlook_add_warnings(struct emulator *emulator, const struct pool *pool, struct map *known, cJSON *warnings)
{
    JSON_EACH (warning, json_get(outlook_of(emulator, pool, known), "warnings")) {
        const char *message =
            outlook_message(json_build("{cluster: %s, name: %s}", pool->cluster, pool->name), warning);

        json_append(warnings, json_build("{rule: %s, message: %s}", json_string(warning, "rule"), message));
    }
}

static void report(struct call *call, const struct pool *pool, struct map *known)
{
    /* Half-way through an uninstall, a lack of parts is no mistake. */
    if (pool->devices.count > 0 && !know(call->emulator, pool, known)->software->lacks_objects)
        outlook_add_warnings(call->emulator, pool, known, call->warnings);
}

void outlook_report(struct call *call, const struct pool *pool)
{
    report(call, pool, &(struct map){0});
}

void outlook_report_uninstall(const struct site *site, const struct kind *kind, const cJSON *object)
{
    struct call *call = site->call;
    bool brings_devices = kind_is(kind, CLUSTER_POLICIES);
    struct map known = {0};

    if (kind_is(kind, "daemonsets.apps") || kind_is(kind, "deployments.apps")) {
        const struct software *software = software_installed(call, site->cluster->id);

        WORKLOADS_EACH (workload, software)
            brings_devices |= (workload->part == PART_PLUGIN || workload->part == PART_DRA_GPUS) &&
                              json_is(object, "metadata.uid", workload->uid);
    }
    POOLS_EACH (pool, brings_devices ? site_pools(site) : NULL)
        report(call, pool, &known);
}
