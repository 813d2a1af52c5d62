#include "kube/nodes.h"

#include "base/map.h"
#include "kube/node_life.h"
#include "kube/node_object.h"
#include "kube/patch.h"
#include "kube/roster.h"
#include "serve/clock.h"

#define EDITS "_node-edits"
#define LABEL_EDITS "edits.metadata.labels"

/* These lists are edited as maps, so that a user's taint does not hide the pool's later ones. */
static const struct {
    const char *path;
    const char *key;
} keyed_lists[] = {
    {"spec.taints", "{key}:{effect}"},
    {"status.conditions", "{type}"},
};

static cJSON *fold(cJSON *node)
{
    for (size_t i = 0; i < COUNT(keyed_lists); i++) {
        cJSON *items = json_new_object();
        struct map seen = {0};

        JSON_EACH (item, json_get(node, keyed_lists[i].path)) {
            const char *key = json_expand_text(keyed_lists[i].key, item);

            /* As text, so that an item is replaced whole. */
            if (map_add(&seen, key))
                json_add(items, key, json_new_string(json_print(item)));
        }
        json_set(node, keyed_lists[i].path, items);
    }
    return node;
}

static void unfold(cJSON *node)
{
    for (size_t i = 0; i < COUNT(keyed_lists); i++) {
        cJSON *items = json_new_array();

        JSON_EACH (item, json_get(node, keyed_lists[i].path))
            json_append(items, json_parse_own(cJSON_GetStringValue(item)));
        json_set(node, keyed_lists[i].path, json_first(items) != NULL ? items : NULL);
    }
}

struct equipment *nodes_equipment(const struct site *site, const struct entry *entry)
{
    const cJSON *own = json_get(entry->record, "software");
    struct node_past past = {json_get(entry->record, LABEL_EDITS),
                             own != NULL ? json_get(own, "memory") : entry->cohort->memory};

    return node_equipment(site->call, entry->cohort, entry->ordinal, past);
}

/* An edited node's software goes its own way, so its record has a memory of its own, and says how fresh that is. */
static void store_with_software(struct site *site, const struct entry *entry)
{
    const struct equipment *equipment = nodes_equipment(site, entry);

    json_set(entry->record, "software",
             json_build("{memory: %p, cohort_version: %lld, changes_at: %lld}", equipment->memory,
                        entry->cohort->version, equipment->changes_at));
    site_put(site, EDITS, entry->key, entry->record);
}

static void refresh_software(struct site *site, struct entry *entry)
{
    long long changes_at = json_long(entry->record, "software.changes_at", 0);
    bool is_due = changes_at != 0 && (clock_is_instant(site->call) || clock_has_reached(site->call, changes_at));

    if (is_due) {
        entry->version = site_advance(site);
        json_set_int(entry->record, "version", entry->version);
    }
    if (is_due || json_long(entry->record, "software.cohort_version", -1) != entry->cohort->version)
        store_with_software(site, entry);
}

bool nodes_any_edited(const struct site *site)
{
    return json_first(site_list(site, EDITS, "")) != NULL;
}

bool nodes_any_removed(struct call *call, const char *cluster_id)
{
    JSON_EACH (record, document_list(call, CLUSTER_OBJECT_KIND, text_printf("%s/" EDITS "/", cluster_id))) {
        if (json_bool(record, "removed"))
            return true;
    }
    return false;
}

struct entries nodes_entries(struct site *site)
{
    struct entries entries = roster_entries(site);
    size_t kept = 0;

    JSON_EACH (record, site_list(site, EDITS, "")) {
        const char *name = text_or(json_string(record, "name"), "");
        struct entry *entry = entries_find(entries, name);

        if (entry == NULL || entry->cohort->batch != json_long(record, "born", 0)) {
            site_delete(site, EDITS, name);
            continue;
        }
        entry->record = record;
        entry->version = most(entry->version, json_long(record, "version", 0));
        if (entry->cohort->pool->devices.count > 0 && !json_bool(record, "removed"))
            refresh_software(site, entry);
    }
    for (size_t i = 0; i < entries.count; i++) {
        if (!json_bool(entries.items[i].record, "removed"))
            entries.items[kept++] = entries.items[i];
    }
    entries.count = kept;
    return entries;
}

static cJSON *derive(const struct site *site, const struct entry *entry, const struct equipment *equipment)
{
    cJSON *node = node_object(site->call, entry->cohort, entry->ordinal, equipment);

    json_set_string(node, "metadata.resourceVersion", text_int(entry->version));
    return node;
}

cJSON *nodes_object(const struct site *site, const struct entry *entry)
{
    if (entry->record == NULL)
        return derive(site, entry, NULL);

    const struct equipment *equipment = nodes_equipment(site, entry);
    cJSON *node = derive(site, entry, equipment);

    json_merge(fold(node), json_get(entry->record, "edits"));
    unfold(node);

    /* Software puts its own labels back. */
    json_assign(json_get(node, "metadata.labels"), equipment->labels);
    return node;
}

void nodes_edit(struct site *site, struct entry *entry, const cJSON *wanted, const cJSON *applied)
{
    const struct equipment *equipment = nodes_equipment(site, entry);
    cJSON *edited = fold(json_copy(wanted));

    json_object_at(edited, "metadata.labels");
    json_object_at(edited, "metadata.annotations");

    cJSON *edits = patch_between(fold(derive(site, entry, equipment)), edited);

    /* An earlier edit that a label of the software hides is no difference now, but still holds. */
    JSON_EACH (earlier, json_get(entry->record, LABEL_EDITS)) {
        if (json_member(equipment->labels, earlier->string) != NULL &&
            cJSON_GetObjectItemCaseSensitive(json_get(edits, "metadata.labels"), earlier->string) == NULL)
            json_add(json_object_at(edits, "metadata.labels"), earlier->string, earlier);
    }
    node_life_heed(site, entry, json_get(edits, "metadata.labels"));
    entry->version = site_advance(site);
    entry->record = json_build("{name: %s, born: %lld, version: %lld, applied: %p, edits: %p, software: {memory: %p}}",
                               entry->key, entry->cohort->batch, entry->version, applied, edits, equipment->memory);
    store_with_software(site, entry);
}

void nodes_remove(struct site *site, const struct entry *entry)
{
    site_put(site, EDITS, entry->key,
             json_build("{name: %s, born: %lld, removed: true}", entry->key, entry->cohort->batch));
    site_note_removal(site, "nodes", entry->born, 1);
    site_save(site);
}
