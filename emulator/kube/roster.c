#include "kube/roster.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "kube/node_object.h"
#include "pools/life.h"
#include "pools/node.h"

#define LAST_LOOK "_roster"

struct roster {
    struct cohorts cohorts;
    const char *look; /* {pool: [{first, count, name, hash, born, born_base, version_base, memory}]}, printed. */
};

struct name {
    const char *text;
    size_t cohort;
    int ordinal;
};

/* Sorting takes every node's name from its cloud, too dear for each page of a list. So the last result stays. */
static struct {
    struct arena arena;
    uint64_t key;
    struct name *items;
    size_t count;
} names;

static bool look_alike(const struct cohort *a, const struct cohort *b)
{
    return a->pool == b->pool && a->run->launched == b->run->launched && a->run->joined == b->run->joined &&
           text_equal(a->run->zone, b->run->zone) && a->run->turn == b->run->turn &&
           json_equal(a->run->life, b->run->life);
}

/* Returns the sample's hash. `memory` is what the last look kept of the cohort's software. */
static const char *take_sample(struct call *call, struct cohort *cohort, const cJSON *memory)
{
    bool has_accelerators = cohort->pool->devices.count > 0;
    struct run nameless = *cohort->run;
    struct cohort alike = *cohort;

    nameless.name = NULL;
    alike.run = &nameless;

    const struct equipment *equipment =
        has_accelerators ? node_equipment(call, &alike, POOL_NO_ORDINAL, (struct node_past){.memory = memory}) : NULL;
    cohort->memory = equipment != NULL ? equipment->memory : NULL;
    cohort->sample = node_object(call, &alike, POOL_NO_ORDINAL, equipment);

    /* The sample shows neither what software does on nodes that a user labelled, nor a fault that only a ResourceSlice
     * has. */
    uint64_t hash = random_hash(json_print(cohort->sample));
    const cJSON *life = has_accelerators ? life_look(cohort->pool, cohort->run, "node") : NULL;

    hash ^= (has_accelerators ? cohort->software->hash : 0) ^ (life != NULL ? random_hash(json_print(life)) : 0);
    return text_printf("%016llx", (unsigned long long)hash);
}

static long long end_of(const cJSON *range)
{
    return json_long(range, "first", 0) + json_long(range, "count", 0);
}

/* Notes the removal of the nodes of `range` from the ordinal `from` up to `to`. */
static void lose(struct site *site, const cJSON *range, long long from, long long to)
{
    from = most(from, json_long(range, "first", 0));
    to = least(to, end_of(range));
    if (from < to)
        site_note_removal(site, "nodes", json_long(range, "born_base", 0) + from, least(to - from, POOL_MAX_INSTANCES));
}

/* `range` is what the last look had in the cohort's place, or NULL. */
static void give_versions(struct site *site, struct cohort *cohort, const char *hash, const cJSON *range)
{
    const struct run *run = cohort->run;
    bool known = json_has(range, "born_base");

    cohort->batch = json_long(range, "born", site_version(site) + 1);
    if (known && json_is(range, "hash", hash))
        cohort->version = json_long(range, "version_base", 0);
    else
        cohort->version = site_take_versions(site, run->count) - run->first;
    cohort->born = known ? json_long(range, "born_base", 0) : cohort->version;
}

static const char *key_of(const struct pool *pool)
{
    return text_printf("%s@%lld", pool->id, pool->created);
}

/* Pools' cohorts and the ranges of the last look are both in order of their ordinals. */
static void note_losses(struct site *site, struct cohorts cohorts, const cJSON *last)
{
    struct map firsts = {0};

    for (size_t i = cohorts.count; i-- > 0;)
        map_put(&firsts, key_of(cohorts.items[i].pool), &cohorts.items[i]);
    JSON_EACH (pool, last) {
        const struct cohort *first = map_get(&firsts, pool->string);
        const struct cohort *next = first;
        long long seen = 0;

        JSON_EACH (range, pool) {
            for (; next != NULL && next < cohorts.items + cohorts.count && next->pool == first->pool &&
                   next->run->first < end_of(range);
                 next++) {
                lose(site, range, seen, next->run->first);
                seen = next->run->first + next->run->count;
            }
            lose(site, range, seen, end_of(range));
        }
    }
}

/* Gives the cohorts their versions, and returns the new look. */
static cJSON *look_again(struct site *site, struct cohorts cohorts, const cJSON *last)
{
    struct map pools_before = {0};
    cJSON *look = json_new_object();
    cJSON *ranges = NULL;
    const cJSON *before = NULL;
    const char *hash = NULL;

    JSON_EACH (pool, last)
        map_put(&pools_before, pool->string, pool);
    for (size_t i = 0; i < cohorts.count; i++) {
        struct cohort *cohort = &cohorts.items[i];
        const struct run *run = cohort->run;

        if (i == 0 || cohort[-1].pool != cohort->pool) {
            ranges = json_add(look, key_of(cohort->pool), json_new_array());
            before = json_first(map_get(&pools_before, key_of(cohort->pool)));
        }
        while (before != NULL && end_of(before) <= run->first)
            before = before->next;

        const cJSON *range = json_int(before, "first", 0) <= run->first ? before : NULL;
        if (i > 0 && look_alike(cohort - 1, cohort)) {
            cohort->sample = cohort[-1].sample;
            cohort->memory = cohort[-1].memory;
        } else {
            hash = take_sample(site->call, cohort, json_get(range, "memory"));
        }
        give_versions(site, cohort, hash, range);
        json_append(ranges, json_build("{first: %d, count: %d, name: %s, hash: %s, born: %lld, born_base: %lld, "
                                       "version_base: %lld, memory: %p}",
                                       run->first, run->count, run->name, hash, cohort->batch, cohort->born,
                                       cohort->version, (const void *)cohort->memory));
    }
    return look;
}

static struct roster *call_roll(struct site *site)
{
    struct call *call = site->call;
    struct roster *roster = NEW(struct roster);
    const struct software *software = software_installed(call, site->cluster->id);
    const char *id = site_document_id(site, LAST_LOOK, "");
    const char *last = text_or(document_text(call, CLUSTER_OBJECT_KIND, id), "{}");

    POOLS_EACH (pool, site_pools(site))
        cohorts_add_pool(&roster->cohorts, call, pool, software);

    const cJSON *before = json_parse_own(last);
    note_losses(site, roster->cohorts, before);

    const cJSON *look = look_again(site, roster->cohorts, before);
    roster->look = json_print(look);
    if (!text_equal(roster->look, last)) {
        document_put(call, CLUSTER_OBJECT_KIND, id, look);
        site_save(site);
    }
    return roster;
}

struct cohorts roster_cohorts(struct site *site)
{
    if (site->roster == NULL)
        site->roster = call_roll(site);
    return site->roster->cohorts;
}

static struct name ask_name(struct call *call, struct cohorts cohorts, size_t index, int ordinal)
{
    struct arena scratch = {0};
    struct arena *outer = arena_enter(&scratch);
    struct instance instance = run_instance(cohorts.items[index].run, ordinal);
    const char *text = node_name(call, cohorts.items[index].pool, &instance);

    arena_enter(&names.arena);

    struct name name = {text_copy(text), index, ordinal};
    arena_enter(outer);
    arena_release(&scratch);
    return name;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct name *)a)->text, ((const struct name *)b)->text);
}

static void learn_names(struct call *call, struct cohorts cohorts)
{
    size_t total = 0;

    for (size_t i = 0; i < cohorts.count; i++)
        total += (size_t)cohorts.items[i].run->count;
    arena_release(&names.arena);

    struct arena *outer = arena_enter(&names.arena);
    names.items = arena_array(total + 1, sizeof(*names.items));
    names.count = 0;
    arena_enter(outer);
    for (size_t i = 0; i < cohorts.count; i++) {
        const struct run *run = cohorts.items[i].run;

        for (int n = 0; n < run->count; n++)
            names.items[names.count++] = ask_name(call, cohorts, i, run->first + n);
    }
    qsort(names.items, names.count, sizeof(*names.items), compare_names);
}

struct entries roster_entries(struct site *site)
{
    struct cohorts cohorts = roster_cohorts(site);
    uint64_t key = random_hash(site->roster->look);

    if (names.items == NULL || names.key != key)
        learn_names(site->call, cohorts);
    names.key = key;

    struct entries entries = {arena_array(names.count, sizeof(*entries.items)), 0};
    for (const struct name *name = names.items; name < names.items + names.count; name++) {
        const struct cohort *cohort = &cohorts.items[name->cohort];

        /* Short random suffixes can collide in a large pool, and a name registers only once. */
        if (name == names.items || compare_names(name - 1, name) != 0)
            entries.items[entries.count++] = (struct entry){
                text_copy(name->text), cohort->born + name->ordinal, cohort->version + name->ordinal, NULL, cohort,
                name->ordinal};
    }
    return entries;
}
