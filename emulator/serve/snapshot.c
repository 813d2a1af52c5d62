#include "serve/snapshot.h"

#include <inttypes.h>

#include "base/codec.h"
#include "serve/clock.h"
#include "serve/faults.h"
#include "serve/withheld.h"
#include "store/format.h"
#include "wire/fixture.h"

#define FORMAT "drypool-snapshot"

/* The order of members does not count; that of elements does. Released snapshots depend on this. */
static uint64_t hash_value(const cJSON *value)
{
    if (!cJSON_IsObject(value) && !cJSON_IsArray(value))
        return random_hash(json_as_text(value)) + cJSON_IsString(value);

    uint64_t hash = cJSON_IsObject(value) ? 2 : 3;
    JSON_EACH (item, value) {
        if (cJSON_IsObject(value))
            hash += random_next(&(struct random){random_hash(item->string) ^ hash_value(item)});
        else
            hash = random_next(&(struct random){hash ^ hash_value(item)});
    }
    return hash;
}

static const char *checksum_of(const cJSON *snapshot)
{
    return text_printf("%016" PRIx64, hash_value(json_get(snapshot, "state")));
}

/* A stored clock counts from a moment of this machine's wall clock, which means nothing elsewhere. */
static cJSON *take_clock(struct emulator *emulator, const char *tenant)
{
    const struct clock *clock = clock_of(call_new(emulator, NULL, tenant));

    return json_build("{tenant: %s, now: %lld, skipped: %lld}", tenant, clock->now, clock->skipped);
}

/* As they were given. Restored faults get new ids and count from the start. */
static cJSON *take_faults(const struct emulator *emulator)
{
    cJSON *faults = faults_list(emulator->faults);

    JSON_EACH (fault, faults)
        json_merge(fault, json_build("{id: null, matched: null, fired: null}"));
    return faults;
}

/* With a NULL `withheld`, secrets stay. */
static const char *take_text(struct withheld *withheld, const char *kind, const char *id, const char *text)
{
    return withheld != NULL ? withhold(withheld, kind, id, text) : text;
}

/* Bodies stay strings: they come back byte for byte, and count as one value each. */
static cJSON *take_state(struct emulator *emulator, struct records documents, struct operation_records operations,
                         struct withheld *withheld)
{
    cJSON *state =
        json_build("{conditions: {}, faults: %p, clocks: [], documents: [], operations: []}", take_faults(emulator));

    json_set_string(state, "ca", base64_encode(emulator->ca_pem));
    JSON_EACH (list, emulator->conditions.lists)
        json_add(json_get(state, "conditions"), list->string,
                 json_parse_own(take_text(withheld, "scenario", list->string, json_print(list))));
    for (size_t i = 0; i < documents.count; i++) {
        struct record row = documents.items[i];

        if (text_equal(row.kind, CLOCK_KIND))
            json_append(json_get(state, "clocks"), take_clock(emulator, row.tenant));
        else if ((row.text = take_text(withheld, row.kind, row.id, row.text)) != NULL)
            json_append(json_get(state, "documents"),
                        json_build("{tenant: %s, kind: %s, id: %s, alias: %s, body: %s}", row.tenant, row.kind,
                                   withhold_id(withheld, row.id), withhold_id(withheld, row.alias), row.text));
    }
    for (size_t i = 0; i < operations.count; i++) {
        struct operation_record row = operations.items[i];

        json_append(json_get(state, "operations"),
                    json_build("{tenant: %s, id: %s, scope: %s, running: %i, body: %s}", row.tenant,
                               withhold_id(withheld, row.id), withhold_id(withheld, row.scope), row.running,
                               take_text(withheld, "operation", row.id, row.text)));
    }
    json_set(state, "withheld", withheld != NULL ? withheld_notes(withheld) : NULL);
    return state;
}

static cJSON *take_options(const struct settings *settings)
{
    return json_build("{clock: %s, as_of: %s, allow: %p}", text_or(settings->clock, "instant"), settings->as_of,
                      json_new_strings(settings->allowed));
}

cJSON *snapshot_take(struct emulator *emulator, bool with_secrets)
{
    struct records documents = store_list_all(emulator->store);
    struct operation_records operations = store_list_all_operations(emulator->store);

    if (documents.count + operations.count > SNAPSHOT_MAX_ROWS)
        return NULL;

    cJSON *snapshot = json_build(
        "{format: %s, version: %d, drypool: %s, options: %p, checksum: '', state: %p}", FORMAT, STORE_FORMAT,
        DRYPOOL_VERSION, take_options(&emulator->settings),
        take_state(emulator, documents, operations, with_secrets ? NULL : withheld_new(emulator, documents)));
    json_set_string(snapshot, "checksum", checksum_of(snapshot));
    return snapshot;
}

/* `keys` are the members, joined by commas, that must be strings in each row of the list. */
static const char *find_bad_row(const cJSON *snapshot, const char *list, const char *keys)
{
    const cJSON *rows = json_member(json_get(snapshot, "state"), list);
    struct strings required = strings_split(keys, ',');
    int index = 0;

    if (!cJSON_IsArray(rows))
        return text_printf("lacks the list state.%s", list);
    JSON_EACH (row, rows) {
        STRINGS_EACH (key, required) {
            if (json_string(row, key) == NULL)
                return text_printf("lacks the string state.%s[%d].%s", list, index, key);
        }
        index++;
    }
    return NULL;
}

static const char *find_unknown_effect(const cJSON *snapshot)
{
    JSON_EACH (fault, json_get(snapshot, "state.faults")) {
        if (!strings_has(json_strings(fixture("scenarios/schema/$defs"), "faults.properties.effect.enum"),
                         json_string(fault, "effect")))
            return "has a fault whose effect this drypool does not know";
    }
    return NULL;
}

const char *snapshot_objection(const cJSON *snapshot)
{
    int version = json_int(snapshot, "version", 0);

    if (!json_is(snapshot, "format", FORMAT) || version < 1)
        return "is not a drypool snapshot";
    if (version > STORE_FORMAT)
        return text_printf("was written by a newer drypool (format %d; this one reads up to %d)", version,
                           STORE_FORMAT);

    const char *objection = find_bad_row(snapshot, "documents", "tenant,kind,id,body");
    objection = text_or(objection, find_bad_row(snapshot, "operations", "tenant,id,scope,body"));
    objection = text_or(objection, find_bad_row(snapshot, "clocks", "tenant"));
    objection = text_or(objection, find_unknown_effect(snapshot));
    if (objection == NULL && !json_is(snapshot, "checksum", checksum_of(snapshot)))
        return "was damaged or edited: its state does not match its checksum";
    return objection;
}

void snapshot_restore_store(struct emulator *emulator, const cJSON *snapshot)
{
    /* A cluster's document may name the CA of its endpoint, which is now this server's. */
    const char *old_ca = text_or(json_string(snapshot, "state.ca"), NULL);
    const char *new_ca = base64_encode(emulator->ca_pem);

    /* A snapshot without secrets says nothing of private documents, so it must not destroy those that are here. */
    struct records present =
        json_has(snapshot, "state.withheld") ? store_list_all(emulator->store) : (struct records){0};

    store_clear(emulator->store, NULL);
    for (size_t i = 0; i < present.count; i++) {
        if (text_starts(present.items[i].kind, PRIVATE_KINDS))
            store_put(emulator->store, present.items[i]);
    }
    JSON_EACH (row, json_get(snapshot, "state.documents")) {
        const char *body = json_string(row, "body");

        store_put(emulator->store, (struct record){json_string(row, "tenant"), json_string(row, "kind"),
                                                   json_string(row, "id"), json_string(row, "alias"),
                                                   old_ca != NULL ? text_replace(body, old_ca, new_ca) : body});
    }
    JSON_EACH (row, json_get(snapshot, "state.operations")) {
        store_put_operation(emulator->store,
                            (struct operation_record){json_string(row, "tenant"), json_string(row, "id"),
                                                      json_string(row, "scope"), json_bool(row, "running"),
                                                      json_string(row, "body")});
    }
    JSON_EACH (row, json_get(snapshot, "state.clocks")) {
        struct call *call = call_new(emulator, NULL, json_string(row, "tenant"));

        clock_of(call)->now = json_long(row, "now", 0);
        clock_of(call)->skipped = json_long(row, "skipped", 0);
        clock_save(call);
    }
    emulator->parts.migrate(emulator, json_int(snapshot, "version", STORE_FORMAT));
}

void snapshot_restore_memory(struct emulator *emulator, const cJSON *snapshot)
{
    struct strings present = json_keys(json_copy(emulator->conditions.lists));

    STRINGS_EACH (list, present)
        conditions_set(emulator, list, NULL);
    JSON_EACH (entries, json_get(snapshot, "state.conditions"))
        conditions_set(emulator, entries->string, entries);
    emulator->capacity_grew = true;
    JSON_EACH (fault, faults_list(emulator->faults))
        faults_remove(emulator->faults, json_long(fault, "id", 0));
    JSON_EACH (fault, json_get(snapshot, "state.faults"))
        faults_add(emulator, fault);

    /* Under the seed that made the snapshot, the next ids would be those that it already holds. */
    if (emulator->settings.seeded)
        emulator->random.state = random_hash(text_printf("%lld/%s", emulator->settings.seed, checksum_of(snapshot)));
}

cJSON *snapshot_differing_options(const struct emulator *emulator, const cJSON *snapshot)
{
    static const char *const names[] = {"clock", "as_of", "allow"};
    const cJSON *own = take_options(&emulator->settings);
    cJSON *differing = json_new_object();

    for (size_t i = 0; i < COUNT(names); i++) {
        const cJSON *taken = json_member(json_get(snapshot, "options"), names[i]);

        if (taken != NULL && !json_equal(taken, json_member(own, names[i])))
            json_add(differing, names[i], taken);
    }
    return differing;
}
