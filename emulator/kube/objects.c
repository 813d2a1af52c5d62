#include "kube/objects.h"

#include "kube/controllers.h"
#include "kube/defaults.h"
#include "kube/members.h"
#include "kube/node_life.h"
#include "kube/nodes.h"
#include "kube/nvidia/controllers.h"
#include "kube/nvidia/slices.h"
#include "kube/pods.h"
#include "kube/provisioning.h"

static const char *key_of(const char *namespace, const char *name)
{
    return namespace != NULL ? text_printf("%s/%s", namespace, name) : name;
}

static struct entry entry_of(struct site *site, const struct kind *kind, cJSON *record)
{
    cJSON *object = json_get(record, "object");

    controllers_refresh(site, kind, object);
    return (struct entry){key_of(json_string(object, "metadata.namespace"), object_name(object)),
                          json_long(record, "born", 0), json_long(record, "version", 0), record};
}

/* A pod is placed or goes with its node, and a ProvisioningRequest moves on, when it is next read. Returns whether the
 * entry is still there. */
static bool tend(struct site *site, const struct kind *kind, struct entry *entry)
{
    const cJSON *object = json_get(entry->record, "object");

    if (kind_is(kind, PROVISIONING_REQUESTS))
        *entry = *objects_write(site, kind, entry, objects_read(site, kind, entry), NULL);
    if (!kind_is(kind, "pods"))
        return true;
    if (pods_lost_node(site, object)) {
        objects_remove(site, kind, entry);
        return false;
    }
    if (pods_is_waiting(object))
        *entry = *objects_write(site, kind, entry, objects_read(site, kind, entry), NULL);
    return true;
}

struct entries objects_entries(struct site *site, const struct kind *kind, const char *namespace)
{
    if (kind_is(kind, "nodes"))
        return nodes_entries(site);
    if (kind_is(kind, "events"))
        node_life_report(site);
    nvidia_prepare(site, kind);
    return objects_stored_entries(site, kind, namespace);
}

struct entries objects_stored_entries(struct site *site, const struct kind *kind, const char *namespace)
{
    const cJSON *records = site_list(site, kind->resource, key_of(namespace, ""));
    struct entries entries = {arena_array((size_t)json_count(records), sizeof(*entries.items)), 0};
    JSON_EACH (record, records) {
        entries.items[entries.count] = entry_of(site, kind, record);
        entries.count += tend(site, kind, &entries.items[entries.count]);
    }
    entries_sort(entries);
    return entries;
}

struct entry *objects_find(struct site *site, const struct kind *kind, const char *namespace, const char *name)
{
    if (kind_is(kind, "nodes"))
        return entries_find(nodes_entries(site), name);
    nvidia_prepare(site, kind);

    cJSON *record = site_get(site, kind->resource, key_of(namespace, name));
    if (record == NULL)
        return NULL;

    struct entry *entry = NEW(struct entry);
    *entry = entry_of(site, kind, record);
    return tend(site, kind, entry) ? entry : NULL;
}

cJSON *objects_read(const struct site *site, const struct kind *kind, const struct entry *entry)
{
    if (kind_is(kind, "nodes"))
        return nodes_object(site, entry);

    cJSON *object = json_copy(json_get(entry->record, "object"));
    if (kind_is(kind, RESOURCE_SLICES))
        slices_expand(object);
    json_set_string(object, "apiVersion", kind->api_version);
    json_set_string(object, "metadata.resourceVersion", text_int(entry->version));
    return object;
}

/* What the server owns of the metadata comes from `old`, which is NULL for a new object. */
static void stamp(const struct site *site, const struct kind *kind, cJSON *object, const cJSON *old)
{
    const char *uid = json_string(old, "metadata.uid");
    bool respecified = !json_equal(json_get(old, "spec"), json_get(object, "spec"));
    long long generation = json_long(old, "metadata.generation", 0) + respecified;

    json_set_string(object, "kind", kind->name);
    json_set_string(object, "apiVersion", kind->api_version);
    json_set_string(object, "metadata.uid", uid != NULL ? uid : random_uuid(call_random(site->call)));
    json_set_string(object, "metadata.resourceVersion", json_string(old, "metadata.resourceVersion"));
    json_set_string(object, "metadata.creationTimestamp",
                    text_or(json_string(old, "metadata.creationTimestamp"), site_time(site)));
    json_set(object, "metadata.generation",
             *kind->group != '\0' && generation > 0 ? json_build("%lld", generation) : NULL);
    json_remove(object, "metadata.managedFields");
    json_remove(object, "metadata.deletionTimestamp");
}

static struct entry *store(struct site *site, const struct kind *kind, const struct entry *old, const cJSON *object,
                           const cJSON *applied)
{
    long long version = site_advance(site);
    struct entry *entry = NEW(struct entry);

    *entry = entry_of(site, kind,
                      json_build("{born: %lld, version: %lld, applied: %p, object: %p}",
                                 old != NULL ? old->born : version, version, applied, object));
    site_put(site, kind->resource, entry->key, entry->record);
    return entry;
}

struct entry *objects_write(struct site *site, const struct kind *kind, struct entry *entry, cJSON *object,
                            const cJSON *applied)
{
    const cJSON *old = entry != NULL ? objects_read(site, kind, entry) : NULL;
    const cJSON *applied_before = entry != NULL ? json_get(entry->record, "applied") : NULL;

    applied = applied != NULL ? applied : applied_before;
    defaults_fill(kind->type, object);
    stamp(site, kind, object, old);
    controllers_complete(site, kind, object, old);
    if (entry != NULL && json_equal(object, old) && json_equal(applied, applied_before))
        return entry;
    if (entry != NULL && kind_is(kind, "nodes")) {
        nodes_edit(site, entry, object, applied);
        return entry;
    }
    entry = store(site, kind, entry, object, applied);
    controllers_follow(site, kind, object);
    return entry;
}

void objects_ensure(struct site *site, const char *resource, const cJSON *object)
{
    if (!site_has(site, resource, key_of(json_string(object, "metadata.namespace"), object_name(object))))
        objects_write(site, kind_built_in(resource), NULL, json_copy(object), NULL);
}

static void remove_all(struct site *site, const char *resource, const char *key_prefix)
{
    const char *prefix = site_document_id(site, resource, key_prefix);

    JSON_EACH (record, document_list(site->call, CLUSTER_OBJECT_KIND, prefix)) {
        controllers_give_back(site, resource, json_get(record, "object"));
        site_note_removal(site, resource, json_long(record, "born", 0), 1);
    }
    document_delete_prefix(site->call, CLUSTER_OBJECT_KIND, prefix);
}

void objects_remove(struct site *site, const struct kind *kind, const struct entry *entry)
{
    if (kind_is(kind, "nodes")) {
        nodes_remove(site, entry);
        return;
    }
    KINDS_EACH (held, kind_is(kind, "namespaces") ? kinds_list(site) : NULL)
        remove_all(site, held->resource, key_of(entry->key, ""));
    if (kind_is(kind, DEFINITIONS))
        remove_all(site, entry->key, "");
    controllers_release(site, kind, json_get(entry->record, "object"));
    site_delete(site, kind->resource, entry->key);
    site_note_removal(site, kind->resource, entry->born, 1);
    site_save(site);
}
