#include "pools/places.h"

#include <stdlib.h>

#include "gpu/topology.h"
#include "wire/fields.h"
#include "wire/fixture.h"

#define FIELD(type, member) STRUCT_FIELD(struct plot, type, #member, member)

static const struct field plot_fields[] = {
    FIELD(TEXT, zone),
    FIELD(TEXT, machine),
    FIELD(TEXT, group),
    FIELD(INT, nodes_per_subblock),
    FIELD(INT, subblocks_per_block),
    {0},
};

static void add_lot(struct plot *plot, long long first, long long host, long long count)
{
    if (count <= 0)
        return;
    plot->lots = arena_grow(plot->lots, plot->lot_count, sizeof(*plot->lots));
    plot->lots[plot->lot_count++] = (struct lot){(int)first, {(int)host, (int)count}};
}

static int valid_size(int size)
{
    return (int)least(most(size, 1), FLOOR_MAX_SIZE);
}

struct plot *plots_read(const cJSON *json)
{
    struct plot *plots = NULL;
    struct plot **last = &plots;

    JSON_EACH (item, json) {
        struct plot *plot = fields_read(plot_fields, item, NEW(struct plot));

        plot->zone = text_or(plot->zone, "");
        plot->nodes_per_subblock = valid_size(plot->nodes_per_subblock);
        plot->subblocks_per_block = valid_size(plot->subblocks_per_block);
        JSON_EACH (lot, json_get(item, "lots")) {
            long long host = most(json_int(lot, "1", 0), 0);

            add_lot(plot, json_int(lot, "0", 0), host, least(json_int(lot, "2", 0), FLOOR_MAX_HOSTS - host));
        }
        *last = plot;
        last = &plot->next;
    }
    return plots;
}

cJSON *plots_write(const struct plot *plots)
{
    cJSON *json = json_new_array();

    for (const struct plot *plot = plots; plot != NULL; plot = plot->next) {
        cJSON *lots = json_new_array();

        for (size_t i = 0; i < plot->lot_count; i++) {
            struct lot lot = plot->lots[i];

            json_append(lots, json_build("[%d, %d, %d]", lot.first, lot.hosts.first, lot.hosts.count));
        }
        json_append(json, fields_printed(plot_fields, plot, json_build("{lots: %p}", lots)));
    }
    return json;
}

bool pool_has_cliques(const struct pool *pool)
{
    const struct gpu_model *device = pool_accelerator(pool)->device;

    return device != NULL && json_bool(device->facts, "clique");
}

const cJSON *places_facts(const struct pool *pool)
{
    const struct gpu_model *device = pool_accelerator(pool)->device;

    if (pool_has_cliques(pool))
        return fixture("places/nvlink_rack");
    return device != NULL ? json_member(fixture("places/devices"), device->id) : NULL;
}

/* The sizes and the free hosts. Each is from the last scenario entry that gives it, or else a default. */
static cJSON *settings_of(const struct call *call, const struct pool *pool, const char *zone)
{
    cJSON *settings = json_copy(fixture("places/default"));

    json_assign(settings, places_facts(pool));
    JSON_EACH (entry, call != NULL ? conditions_get(call->emulator, "places") : NULL) {
        if (condition_covers(entry, "cloud", pool->cloud) && condition_covers(entry, "tenant", pool->tenant) &&
            condition_covers(entry, "region", pool->region) && condition_covers(entry, "zone", zone) &&
            condition_covers(entry, "machine", pool->machine) &&
            (pool_accelerator(pool)->kind != ACCELERATOR_NONE || !json_bool(entry, "accelerators")))
            json_assign(settings, entry);
    }
    return settings;
}

static const char *group_of(const struct pool *pool)
{
    return pool->reach == REACH_ANY ? NULL : text_or(pool->placement_group, pool->id);
}

/* Without a call it has the default sizes. */
static struct plot *new_plot(const struct call *call, const struct pool *pool, const char *zone)
{
    const cJSON *settings = settings_of(call, pool, zone);
    struct plot *plot = NEW(struct plot);

    *plot = (struct plot){zone, pool->machine, group_of(pool), valid_size(json_int(settings, "nodes_per_subblock", 1)),
                          valid_size(json_int(settings, "subblocks_per_block", 1))};
    return plot;
}

/* Nodes that have changed their machine type or their group cannot stay where they were. */
static bool is_current(const struct pool *pool, const struct plot *plot)
{
    return text_equal(text_lower(plot->machine), text_lower(pool->machine)) && text_equal(plot->group, group_of(pool));
}

static struct plot *find_plot(const struct pool *pool, const char *zone)
{
    struct plot *plot = pool->plots;

    while (plot != NULL && !text_equal(plot->zone, zone))
        plot = plot->next;
    return plot;
}

static const char *floor_id(const struct pool *pool, const struct plot *plot)
{
    return text_printf("%s/%s/%s/%s/%dx%d", pool->cloud, text_or(pool->region, ""), plot->zone,
                       text_lower(text_or(plot->machine, "")), plot->nodes_per_subblock, plot->subblocks_per_block);
}

struct floor_plan plot_floor(const struct call *call, const struct pool *pool, const struct plot *plot)
{
    return (struct floor_plan){floor_id(pool, plot), plot->nodes_per_subblock,
                               plot->nodes_per_subblock * plot->subblocks_per_block,
                               json_get(settings_of(call, pool, plot->zone), "free")};
}

static long long end_of(struct lot lot)
{
    return (long long)lot.first + lot.hosts.count;
}

static int host_of(const struct plot *plot, int ordinal)
{
    size_t low = 0;

    for (size_t high = plot->lot_count; low < high;) {
        size_t middle = (low + high) / 2;

        if (end_of(plot->lots[middle]) <= ordinal)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == plot->lot_count || plot->lots[low].first > ordinal)
        return 0;
    return plot->lots[low].hosts.first + (ordinal - plot->lots[low].first);
}

struct position place_of(const struct pool *pool, const struct instance *instance)
{
    const struct plot *plot = find_plot(pool, instance->zone);

    plot = plot != NULL ? plot : new_plot(NULL, pool, text_or(instance->zone, ""));

    int host = host_of(plot, instance->ordinal);
    int subblock = host / plot->nodes_per_subblock;
    return (struct position){pool, plot, subblock / plot->subblocks_per_block, subblock,
                             host % plot->nodes_per_subblock};
}

static struct random *random_at(struct position position, const char *what)
{
    return random_from(text_printf("%s %s %s", position.pool->tenant, floor_id(position.pool, position.plot), what));
}

const char *place_id(struct position position, enum level level)
{
    const struct pool *pool = position.pool;

    if (level == LEVEL_ZONE)
        return random_text(random_from(text_printf("%s %s", pool->tenant, position.plot->zone)), RANDOM_HEX, 32);

    const char *what = text_printf("%d %d %d", position.block, level >= LEVEL_SUBBLOCK ? position.subblock : -1,
                                   level == LEVEL_HOST ? position.slot : -1);
    return random_text(random_at(position, what), RANDOM_HEX, 32);
}

const char *place_part_id(struct position position, int hosts)
{
    const char *what = text_printf("part %d %d %d", position.subblock, hosts, position.slot / hosts);

    return random_text(random_at(position, what), RANDOM_HEX, 32);
}

const char *place_clique(const struct pool *pool, const struct instance *instance)
{
    if (!pool_has_cliques(pool))
        return NULL;

    struct position position = place_of(pool, instance);
    return text_printf("%s.%d", random_uuid(random_at(position, text_printf("clique %d", position.subblock))),
                       json_int(places_facts(pool), "clique_id", 0));
}

/* A plot held against the pool's instances. In `homeless` only the ordinals and counts matter. */
struct survey {
    struct plot kept;
    struct plot lost;
    struct plot homeless;
    int homeless_count;
};

static void add_part(struct plot *plot, struct lot lot, long long from, long long to)
{
    from = most(from, lot.first);
    add_lot(plot, from, lot.hosts.first + (from - lot.first), least(to, end_of(lot)) - from);
}

static void add_homeless(struct survey *survey, long long from, long long to)
{
    long long count = least(to - from, POOL_MAX_INSTANCES - survey->homeless_count);

    add_lot(&survey->homeless, from, 0, count);
    survey->homeless_count += (int)most(count, 0);
}

/* Runs and lots are both in order of their ordinals. A NULL pool has no instances. */
static struct survey take_survey(const struct pool *pool, const struct plot *plot)
{
    struct survey survey = {0};
    long long seen = 0;
    size_t next = 0;

    for (size_t i = 0; pool != NULL && i < pool->run_count; i++) {
        const struct run *run = &pool->runs[i];
        long long end = (long long)run->first + run->count;
        long long at = run->first;

        if (!text_equal(run->zone, plot->zone) || run->count <= 0)
            continue;
        for (; next < plot->lot_count && plot->lots[next].first < end; next++) {
            struct lot lot = plot->lots[next];

            add_part(&survey.lost, lot, seen, run->first);
            add_part(&survey.kept, lot, run->first, end);
            add_homeless(&survey, at, lot.first);
            at = most(at, end_of(lot));
            if (end_of(lot) > end)
                break;
        }
        add_homeless(&survey, at, end);
        seen = end;
    }
    for (; next < plot->lot_count; next++)
        add_part(&survey.lost, plot->lots[next], seen, end_of(plot->lots[next]));
    return survey;
}

static struct floor *open_floor(struct call *call, const struct pool *pool, const struct plot *plot,
                                const struct survey *survey, struct wish wish)
{
    struct floor_plan plan = plot_floor(call, pool, plot);

    wish.group = plot->group;
    wish.reach = pool->reach;
    wish.slice = (int)least(topology_hosts(pool->topology, pool_accelerator(pool)->count), FLOOR_MAX_HOSTS);
    if (wish.reach == REACH_SLICE && (wish.slice < 1 || wish.slice > plan.block))
        wish.reach = REACH_NEAR;

    struct floor *floor = floor_open(call, plan, wish);
    for (size_t i = 0; i < survey->lost.lot_count; i++)
        floor_release(floor, survey->lost.lots[i].hosts);
    return floor;
}

int places_available(struct call *call, const struct pool *pool, const char *zone, int wanted)
{
    if (pool->reach == REACH_ANY && conditions_get(call->emulator, "places") == NULL)
        return wanted;

    const struct plot *plot = find_plot(pool, zone);
    plot = plot != NULL && is_current(pool, plot) ? plot : new_plot(call, pool, zone);

    /* The spare nodes of an upgrade may wait outside a full rack, and move in later. */
    struct survey survey = take_survey(pool, plot);
    struct wish wish = {(int)least((long long)survey.homeless_count + wanted, FLOOR_MAX_HOSTS),
                        .may_stray = survey.kept.lot_count > 0 && wanted > instances_missing(pool)};
    int granted = stretches_size(floor_take(open_floor(call, pool, plot, &survey, wish), wish.count));
    return (int)most(granted - survey.homeless_count, 0);
}

static int compare_lots(const void *a, const void *b)
{
    int left = ((const struct lot *)a)->first;
    int right = ((const struct lot *)b)->first;

    return (left > right) - (left < right);
}

static void house(struct plot *plot, const struct plot *homeless, struct stretches hosts)
{
    size_t next = 0;

    for (size_t i = 0; i < homeless->lot_count; i++) {
        long long end = end_of(homeless->lots[i]);

        for (long long at = homeless->lots[i].first; at < end && next < hosts.count;) {
            struct stretch *offer = &hosts.items[next];
            int count = (int)least(end - at, offer->count);

            add_lot(plot, at, offer->first, count);
            *offer = (struct stretch){offer->first + count, offer->count - count};
            next += offer->count == 0;
            at += count;
        }
    }
    if (plot->lots != NULL)
        qsort(plot->lots, plot->lot_count, sizeof(*plot->lots), compare_lots);
}

/* `stay` is false if all its nodes leave the plot. */
static void settle_plot(struct call *call, const struct pool *pool, struct plot *plot, bool stay)
{
    struct survey survey = take_survey(stay ? pool : NULL, plot);

    if (survey.lost.lot_count == 0 && survey.homeless_count == 0)
        return;

    struct floor *floor = open_floor(call, pool, plot, &survey, (struct wish){survey.homeless_count, .must = true});
    bool gathers = pool->reach > REACH_NEAR && survey.lost.lot_count > 0;
    plot->lots = NULL;
    plot->lot_count = 0;
    for (size_t i = 0; i < survey.kept.lot_count; i++) {
        struct lot lot = survey.kept.lots[i];

        if (gathers && !floor_is_home(floor, lot.hosts.first)) {
            floor_release(floor, lot.hosts);
            add_homeless(&survey, lot.first, end_of(lot));
        } else {
            add_lot(plot, lot.first, lot.hosts.first, lot.hosts.count);
        }
    }
    house(plot, &survey.homeless, floor_take(floor, survey.homeless_count));
    floor_save(call, floor);
}

void places_settle(struct call *call, struct pool *pool)
{
    struct plot **link = &pool->plots;

    while (*link != NULL) {
        settle_plot(call, pool, *link, is_current(pool, *link));
        if ((*link)->lot_count == 0)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
    for (size_t i = 0; i < pool->run_count; i++) {
        const char *zone = text_or(pool->runs[i].zone, "");

        if (find_plot(pool, zone) == NULL) {
            *link = new_plot(call, pool, zone);
            settle_plot(call, pool, *link, true);
            link = &(*link)->next;
        }
    }
}

void places_forget(struct call *call, struct pool *pool)
{
    for (struct plot *plot = pool->plots; plot != NULL; plot = plot->next)
        settle_plot(call, pool, plot, false);
}
