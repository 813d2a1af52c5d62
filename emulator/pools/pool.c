#include "pools/pool.h"

#include <math.h>

#include "gpu/devices_json.h"
#include "pools/addresses.h"
#include "pools/agenda.h"
#include "pools/cost.h"
#include "pools/instances.h"
#include "pools/places.h"
#include "pools/trail.h"
#include "pools/usage.h"
#include "serve/clock.h"
#include "serve/journal.h"
#include "wire/fields.h"

enum {
    COUNTS_KEPT = 32,
    SPENT_KEPT = 20000,
};

const struct strings capacity_type_names =
    STRINGS_OF([CAPACITY_ON_DEMAND] = "on-demand", [CAPACITY_SPOT] = "spot", [CAPACITY_FLEX_START] = "flex-start",
               [CAPACITY_RESERVED] = "reserved");
const struct strings os_names = STRINGS_OF([OS_LINUX] = "linux", [OS_WINDOWS] = "windows");
static const struct strings setback_names =
    STRINGS_OF([SETBACK_SHORT] = "short", [SETBACK_WAITING] = "waiting", [SETBACK_FAILED] = "failed");
static const struct strings turn_names = STRINGS_OF([TURN_WAITING] = "waiting", [TURN_DRAINING] = "draining");
static const struct strings placement_names = STRINGS_OF([PLACEMENT_COMPACT] = "compact");
static const struct strings reach_names =
    STRINGS_OF([REACH_NEAR] = "near", [REACH_BLOCK] = "block", [REACH_SUBBLOCK] = "subblock", [REACH_SLICE] = "slice");

#define FIELD(type, member) STRUCT_FIELD(struct pool, type, #member, member)
#define ROLL_FIELD(type, member) STRUCT_FIELD(struct roll, type, #member, member)
#define RUN_FIELD(type, member) STRUCT_FIELD(struct run, type, #member, member)

static const struct field shown_fields[] = {
    FIELD(TEXT, cloud),
    FIELD(TEXT, tenant),
    FIELD(TEXT, id),
    FIELD(TEXT, name),
    FIELD(TEXT, cluster_id),
    FIELD(TEXT, cluster),
    FIELD(TEXT, region),
    FIELD(STRINGS, zones),
    FIELD(TEXT, machine),
    FIELD(TEXT, arch),
    FIELD(INT, vcpus),
    FIELD(INT, memory_mib),
    FIELD(DOUBLE, usd_per_hour),
    FIELD(INT, count),
    FIELD(BOOL, autoscaling),
    FIELD(INT, min_count),
    FIELD(INT, max_count),
    FIELD(TEXT, topology),
    ENUM_FIELD(struct pool, placement, placement_names),
    FIELD(TEXT, policy),
    ENUM_FIELD(struct pool, os, os_names),
    FIELD(TEXT, image),
    FIELD(TEXT, version),
    FIELD(INT, disk_gb),
    FIELD(INT, max_pods),
    ENUM_FIELD(struct pool, capacity_type, capacity_type_names),
    FIELD(TEXT, reservation),
    FIELD(JSON, labels),
    FIELD(JSON, taints),
    FIELD(TEXT, problem),
    FIELD(JSON, quota),
    FIELD(JSON, addresses),
    FIELD(JSON, details),
    FIELD(JSON, counts),
    FIELD(LONG, created),
    {0},
};

static const struct field ledger_fields[] = {
    FIELD(TEXT, origin),
    FIELD(INT, next_ordinal),
    ENUM_FIELD(struct pool, reach, reach_names),
    FIELD(TEXT, placement_group),
    FIELD(DOUBLE, node_hours),
    FIELD(LONG, billed_until),
    FIELD(INT, billed_nodes),
    FIELD(JSON, counted),
    FIELD(JSON, requests),
    FIELD(INT, queued),
    FIELD(JSON, history),
    FIELD(JSON, schedule),
    FIELD(LONG, due),
    FIELD(BOOL, stopped),
    ENUM_FIELD(struct pool, setback, setback_names),
    {0},
};

static const struct field roll_fields[] = {
    ROLL_FIELD(INT, surge),
    ROLL_FIELD(INT, batch),
    ROLL_FIELD(LONG, span),
    ROLL_FIELD(TEXT, from),
    ROLL_FIELD(TEXT, to),
    ROLL_FIELD(BOOL, in_place),
    ROLL_FIELD(BOOL, ends_itself),
    ROLL_FIELD(INT, total),
    ROLL_FIELD(LONG, started),
    ROLL_FIELD(LONG, due),
    {0},
};

static const struct field run_fields[] = {
    RUN_FIELD(INT, first),
    RUN_FIELD(INT, count),
    RUN_FIELD(TEXT, zone),
    RUN_FIELD(TEXT, name),
    RUN_FIELD(LONG, launched),
    RUN_FIELD(LONG, joined),
    RUN_FIELD(JSON, life),
    ENUM_FIELD(struct run, turn, turn_names),
    STRUCT_FIELD(struct run, LONG, "node", origins[ADDRESS_NODE]),
    STRUCT_FIELD(struct run, LONG, "public", origins[ADDRESS_PUBLIC]),
    STRUCT_FIELD(struct run, LONG, "pods", origins[ADDRESS_PODS]),
    {0},
};

cJSON *pool_to_json(const struct pool *pool)
{
    cJSON *json = json_parse_own(fields_print(shown_fields, pool, NULL));

    gpu_devices_show(pool->devices, json);
    json_add(json, "nodes", cJSON_CreateNumber(instances_count(pool, NULL)));
    return json;
}

void *pool_parse(const char *text)
{
    cJSON *json = json_parse_own(text);

    if (json == NULL)
        return NULL;

    struct pool *pool = fields_read(shown_fields, json, NEW(struct pool));
    pool->devices = gpu_devices_read(json);
    pool->plots = plots_read(json_get(json, "plots"));
    fields_read(ledger_fields, json_get(json, "ledger"), pool);
    fields_read(roll_fields, json_get(json, "roll"), &pool->roll);
    JSON_EACH (run, json_get(json, "runs")) {
        pool->runs = arena_grow(pool->runs, pool->run_count, sizeof(*pool->runs));
        fields_read(run_fields, run, &pool->runs[pool->run_count++]);
    }
    return pool;
}

static void store(struct call *call, const struct pool *pool)
{
    cJSON *json = json_new_object();
    cJSON *runs = json_add(json, "runs", json_new_array());
    bool lacking = instances_missing(pool) > 0 || pool->queued > 0;

    gpu_devices_write(pool->devices, json);
    if (pool->roll.total > 0)
        json_add(json, "roll", fields_printed(roll_fields, &pool->roll, NULL));
    json_add(json, "plots", plots_write(pool->plots));
    json_add(json, "ledger", fields_printed(ledger_fields, pool, NULL));
    for (size_t i = 0; i < pool->run_count; i++)
        json_append(runs, fields_printed(run_fields, &pool->runs[i], NULL));
    store_put(call->emulator->store, (struct record){call->tenant, POOL_KIND, pool->id, lacking ? POOL_LACKING : NULL,
                                                     fields_print(shown_fields, pool, json)});
}

struct pool *pool_find(struct call *call, const char *id)
{
    return pool_parse(document_text(call, POOL_KIND, id));
}

struct pool *pool_open(struct call *call, const char *id)
{
    struct pool *pool = pool_find(call, id);

    if (pool != NULL)
        return pool;
    pool = NEW(struct pool);
    *pool = (struct pool){
        .id = id,
        .cloud = call->cloud->name,
        .tenant = call->tenant,
        .created = clock_now(call),
        .usd_per_hour = NAN,
        .labels = json_new_object(),
        .taints = json_new_array(),
        .quota = json_new_object(),
        .details = json_new_object(),
    };
    return pool;
}

void pool_set_machine(struct pool *pool, const char *name, const struct machine *machine)
{
    static const struct machine unknown = {.usd_per_hour = NAN};

    machine = machine != NULL ? machine : &unknown;
    pool->machine = name;
    pool->arch = text_or(machine->arch, "amd64");
    pool->vcpus = machine->vcpus;
    pool->memory_mib = machine->memory_mib;
    pool->usd_per_hour = machine->usd_per_hour;
}

void pool_set_placement(struct pool *pool, const char *group, bool compact)
{
    pool->policy = group;
    pool->placement = compact ? PLACEMENT_COMPACT : PLACEMENT_ANY;
    pool->reach = compact ? REACH_NEAR : REACH_ANY;
    pool->placement_group = text_lower(group);
}

const struct accelerator *pool_accelerator(const struct pool *pool)
{
    return gpu_first(pool->devices);
}

/* Time that was lived through, as against jumped over. */
static long long lived(struct call *call)
{
    return clock_of(call)->now - clock_of(call)->skipped;
}

static double node_hours_in(const struct pool *pool, long long span)
{
    return (double)pool->billed_nodes * (double)span / HOUR;
}

double pool_node_hours(struct call *call, const struct pool *pool)
{
    return pool->node_hours + node_hours_in(pool, most(lived(call) - pool->billed_until, 0));
}

bool pool_owes(const struct pool *pool, const struct charge *charge)
{
    return (text_equal(charge->target, pool->id) || text_equal(charge->target, pool->cluster_id)) &&
           map_get(&charge->paid, pool->id) == NULL;
}

static void take_charge(struct call *call, struct pool *pool)
{
    if (call->charge != NULL && pool_owes(pool, call->charge)) {
        pool->node_hours += node_hours_in(pool, call->charge->span);
        map_add(&call->charge->paid, pool->id);
    }
}

void pool_set_back(struct pool *pool, enum setback setback, const struct problem *problem)
{
    pool->setback = problem != NULL ? setback : SETBACK_NONE;
    pool->problem = problem != NULL ? problem->message : NULL;
}

void pool_fall_short(struct pool *pool, const struct problem *problem)
{
    if (pool->setback <= SETBACK_SHORT)
        pool_set_back(pool, SETBACK_SHORT, problem);
}

bool pool_is_whole(const struct pool *pool)
{
    for (size_t i = 0; i < pool->run_count; i++) {
        if (pool->runs[i].joined == 0 && pool->setback != SETBACK_NONE)
            return false;
    }
    return instances_missing(pool) <= 0;
}

static void note_in_summary(struct call *call, const struct pool *pool)
{
    const struct mig_profile *profile = gpu_uniform_profile(pool->devices);

    journal_note(call, "pools",
                 json_build("{cloud: %s, tenant: %s, cluster: %s, name: %s, machine: %s, count: %d, mig_profile: %s}",
                            pool->cloud, pool->tenant, pool->cluster, pool->name, pool->machine, pool->count,
                            profile != NULL ? profile->name : NULL));
}

static void note_count(struct pool *pool)
{
    if (pool->counts == NULL)
        pool->counts = json_new_array();

    int known = json_count(pool->counts);
    if (json_int(pool->counts, text_int(known - 1), -1) == pool->count)
        return;
    if (known == COUNTS_KEPT)
        json_detach(pool->counts, json_first(pool->counts));
    json_append(pool->counts, cJSON_CreateNumber(pool->count));
}

void pool_save(struct call *call, struct pool *pool)
{
    if (pool->counts == NULL)
        note_in_summary(call, pool);
    trail_note_save(call, pool);
    if (pool->setback != SETBACK_FAILED && pool_is_whole(pool))
        pool_set_back(pool, SETBACK_NONE, NULL);
    usage_count(call, pool);
    places_settle(call, pool);
    addresses_settle(call, pool);
    agenda_note(call, pool);
    take_charge(call, pool);
    pool->node_hours = pool_node_hours(call, pool);
    pool->billed_until = most(lived(call), pool->billed_until);
    pool->billed_nodes = instances_count(pool, NULL);
    note_count(pool);
    store(call, pool);
}

void pool_delete(struct call *call, const char *id)
{
    struct pool *pool = pool_find(call, id);

    if (pool == NULL)
        return;
    for (const struct front *const *front = call->emulator->parts.fronts; *front != NULL; front++) {
        if ((*front)->pool_leaves != NULL)
            (*front)->pool_leaves(call, pool);
    }
    take_charge(call, pool);

    const char *spent_id = text_printf("%s %s", id, pool->machine);
    double earlier = json_number(document_get(call, POOL_SPENT_KIND, spent_id), "node_hours", 0);
    document_put(call, POOL_SPENT_KIND, spent_id,
                 json_build("{cloud: %s, cluster: %s, name: %s, machine: %s, capacity_type: %s, usd_per_hour: %f, "
                            "node_hours: %f}",
                            pool->cloud, pool->cluster, pool->name, pool->machine,
                            capacity_type_names.items[pool->capacity_type], cost_of_node(pool).usd_per_hour,
                            earlier + pool_node_hours(call, pool)));
    store_trim(call->emulator->store, POOL_SPENT_KIND, SPENT_KEPT);
    trail_note_delete(call, pool);
    usage_forget(call, pool);
    places_forget(call, pool);
    addresses_forget(call, pool);
    agenda_forget(call, pool);
    document_delete(call, POOL_KIND, id);
}

struct pool *pools_list(struct emulator *emulator, const char *tenant, const char *id_prefix)
{
    return RECORDS_LINK(struct pool, store_list(emulator->store, tenant, POOL_KIND, id_prefix), pool_parse);
}
