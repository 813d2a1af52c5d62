/* From format 1, which is 0.1.0's. */
#include "google/compute/compute.h"
#include "google/gke/places.h"
#include "google/gke/quotas.h"
#include "migrate/migrate.h"
#include "wire/fixture.h"

/* Format 1 knew no devices. The machine's row names one, or else that of an accelerator that was attached to it. */
static const cJSON *device_of(const cJSON *pool, const char *model)
{
    const char *cloud = text_or(json_string(pool, "cloud"), "");
    const cJSON *machine = fixture_nocase("catalog/%s/machines/%s", cloud, text_or(json_string(pool, "machine"), ""));
    const cJSON *attached = fixture("catalog/%s/accelerators/%s", cloud, text_replace(text_or(model, ""), "-vws", ""));

    return json_get(json_has(machine, "accelerator") ? json_get(machine, "accelerator") : attached, "device");
}

/* Format 1 had one `accelerator`, with its settings beside it. */
static void take_devices(cJSON *pool)
{
    static const char *const moved[] = {"accelerator", "mig_profile", "mig_instances", "sharing", "sharing_clients"};
    cJSON *bank = json_copy(json_get(pool, "accelerator"));
    const char *profile = json_string(pool, "mig_profile");
    int instances = json_int(pool, "mig_instances", 0);

    if (bank != NULL) {
        json_set(bank, "device", device_of(pool, json_string(bank, "model")));
        json_set(bank, "sharing", json_get(pool, "sharing"));
        json_set(bank, "sharing_clients", json_get(pool, "sharing_clients"));
        if (profile != NULL && instances > 0)
            json_set(bank, "mig_layout", json_build("{%s: %d}", profile, instances));
        json_set(pool, "accelerators", json_build("[%p]", bank));
    }
    for (size_t i = 0; i < COUNT(moved); i++)
        json_remove(pool, moved[i]);
}

/* Format 1 stored a pool's state. Now its operations say what they hold it in, and the pool only what set it back. */
static void take_setback(cJSON *pool)
{
    const char *state = text_or(json_string(pool, "details.troubled_state"), json_string(pool, "state"));

    if (json_has(pool, "problem") || text_equal(state, "failed")) {
        json_set_string(pool, "ledger.setback",
                        text_equal(state, "failed")                           ? "failed"
                        : json_is(pool, "details.troubled_state", "creating") ? "waiting"
                                                                              : "short");
    }
    json_set_bool(pool, "ledger.stopped", text_equal(state, "stopped"));
    json_remove(pool, "details.troubled_state");
    json_remove(pool, "state");
}

/* The pools that the operation is at work on. */
static cJSON *pools_of(struct call *call, const cJSON *operation)
{
    const char *target = text_or(json_string(operation, "target"), "");
    const cJSON *named = json_get(operation, "data.pools");

    if (!json_is(operation, "scope", target))
        return json_build("[%p]", document_get(call, "core.pool", target));

    cJSON *pools = document_list(call, "core.pool", text_printf("%s/", target));
    JSON_EACH (pool, text_among(json_string(operation, "kind"), "gke.create|gke.delete") ? NULL : pools) {
        if (json_find(named, "", json_string(pool, "id")) == NULL &&
            json_find(named, "name", json_string(pool, "name")) == NULL)
            json_detach(pools, pool);
    }
    return pools;
}

static void add_holds(struct call *call, cJSON *operation)
{
    bool deletes = text_ends(json_string(operation, "kind"), ".delete");

    JSON_EACH (pool, pools_of(call, operation)) {
        bool creates = json_is(pool, "state", "creating");

        json_append(json_array_at(operation, "holds"), json_build("{id: %s, state: %s}", json_string(pool, "id"),
                                                                  deletes   ? "deleting"
                                                                  : creates ? "creating"
                                                                            : "updating"));
    }
    if (json_is(operation, "cloud", "aks"))
        json_remove(operation, "data.pools");
    json_remove(operation, "data.status_before");
}

static void migrate_running_operations(struct emulator *emulator)
{
    struct records rows = store_running_operations(emulator->store, NULL, NULL);

    for (size_t i = 0; i < rows.count; i++) {
        const struct record *row = &rows.items[i];
        struct arena scratch = {0};
        struct arena *outer = arena_enter(&scratch);
        cJSON *operation = json_parse_own(row->text);

        add_holds(call_new(emulator, NULL, row->tenant), operation);
        if (operation != NULL)
            store_put_operation(emulator->store, (struct operation_record){row->tenant, row->id, row->kind, true,
                                                                           json_print(operation)});
        arena_enter(outer);
        arena_release(&scratch);
    }
}

static void migrate_documents(struct emulator *emulator, const char *kind, void (*change)(cJSON *document))
{
    struct records rows = store_list(emulator->store, NULL, kind, "");

    for (size_t i = 0; i < rows.count; i++) {
        struct record *row = &rows.items[i];
        cJSON *document = json_parse_own(row->text);

        if (document == NULL)
            continue;
        change(document);
        row->text = json_print(document);
        store_put(emulator->store, *row);
    }
}

/* Format 1 had names of its own for some of GKE's GPU quotas, and none for TPUs or the whole project. */
static void take_quotas(cJSON *document)
{
    struct pool *pool = pool_parse(json_print(document));

    if (!text_equal(pool->cloud, "gke"))
        return;
    gke_use_quotas(pool, json_string(pool->details, "node.provisioning"));
    json_set(document, "quota", pool->quota);
}

/* Format 1 had no places and kept no totals. Saving a pool gives it both, once it says how close its nodes must be. */
static void place_pools(struct emulator *emulator)
{
    POOLS_EACH (pool, pools_list(emulator, NULL, "")) {
        struct call *call = call_new(emulator, emulator_cloud(emulator, pool->cloud), pool->tenant);
        const char *region = text_printf("regions/%s", text_or(pool->region, ""));

        if (!text_equal(pool->cloud, "gke"))
            pool_set_placement(pool, pool->policy, pool->placement == PLACEMENT_COMPACT);
        else if (pool->policy != NULL)
            gke_keep_together(pool, compute_find(call, compute_path(call, region, "resourcePolicies", pool->policy)));
        else
            gke_keep_together(pool, NULL);
        pool_save(call, pool);
    }
}

void migrate_to_2(struct emulator *emulator)
{
    migrate_running_operations(emulator);
    migrate_documents(emulator, "core.pool", take_setback);
    migrate_documents(emulator, "core.pool", take_devices);
    migrate_documents(emulator, "core.pool", take_quotas);
    place_pools(emulator);
}
