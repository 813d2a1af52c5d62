#include "pools/addresses.h"

#include "base/cidr.h"
#include "base/spans.h"
#include "pools/driver.h"

/* For each cluster, {pool's id: [[first, end]]} of the addresses that are taken. */
#define ADDRESSES_KIND "core.addresses"

static long long liked(struct address_range range, int ordinal)
{
    return range.first + (long long)((range.start + (unsigned)ordinal) % (uint64_t)most(range.slots, 1)) * range.width;
}

const char *address_of(struct address_range range, enum address_use use, const struct instance *instance)
{
    long long origin = instance->run != NULL ? instance->run->origins[use] : 0;
    long long address = origin != 0 ? origin + instance->ordinal * range.width : liked(range, instance->ordinal);

    return cidr_host((struct cidr){(uint32_t)address, 32}, 0);
}

/* The first free slots at or after `from`, which starts a slot. Empty if there are none. */
static struct span free_from(struct spans *taken, struct address_range range, long long from)
{
    struct span gap = spans_gap(taken, from, range.width, range.width);

    return (struct span){gap.first, most(gap.first, least(gap.end, range.first + range.slots * range.width))};
}

static struct span span_of(const struct run *run, enum address_use use, struct address_range range)
{
    long long first = run->origins[use] + run->first * range.width;

    return (struct span){first, first + run->count * range.width};
}

static void add_own(struct spans *spans, const struct pool *pool, enum address_use use, struct address_range range)
{
    for (size_t i = 0; i < pool->run_count && range.slots > 0; i++) {
        if (pool->runs[i].origins[use] != 0)
            spans_add(spans, span_of(&pool->runs[i], use, range));
    }
}

static struct spans taken_by_others(const cJSON *cluster, const struct pool *pool)
{
    struct spans taken = {0};

    JSON_EACH (other, cluster) {
        JSON_EACH (pair, text_equal(other->string, pool->id) ? NULL : other)
            spans_add(&taken, (struct span){json_long(json_first(pair), "", 0), json_long(pair, "1", 0)});
    }
    return taken;
}

static struct run *first_new_run(const struct pool *pool, enum address_use use)
{
    for (size_t i = 0; i < pool->run_count; i++) {
        if (pool->runs[i].origins[use] == 0 && pool->runs[i].count > 0)
            return &pool->runs[i];
    }
    return NULL;
}

static void place_new_runs(struct pool *pool, enum address_use use, struct address_range range, struct spans *taken)
{
    add_own(taken, pool, use, range);
    for (struct run *run; range.slots > 0 && (run = first_new_run(pool, use)) != NULL;) {
        struct span gap = free_from(taken, range, liked(range, run->first));
        if (gap.end == gap.first)
            gap = free_from(taken, range, range.first);

        long long room = (gap.end - gap.first) / range.width;
        if (room == 0)
            return;
        if (room < run->count) {
            instances_split(pool, run->first + (int)room);
            continue;
        }

        /* If that is 0 by chance, the next turn finds the run a later gap. */
        run->origins[use] = gap.first - run->first * range.width;
        spans_add(taken, span_of(run, use, range));
    }
}

static void record(struct call *call, const struct pool *pool, cJSON *cluster, struct spans own)
{
    cJSON *pairs = own.count > 0 ? json_new_array() : NULL;

    spans_tidy(&own);
    for (size_t i = 0; i < own.count; i++)
        json_append(pairs, json_build("[%lld, %lld]", own.items[i].first, own.items[i].end));
    if (json_equal(pairs, json_member(cluster, pool->id)))
        return;
    cluster = cluster != NULL ? cluster : json_new_object();
    json_put(cluster, pool->id, pairs);
    if (json_first(cluster) != NULL)
        document_put(call, ADDRESSES_KIND, pool->cluster_id, cluster);
    else
        document_delete(call, ADDRESSES_KIND, pool->cluster_id);
}

static const struct pool_driver *driver_with_ranges(const struct call *call, const struct pool *pool)
{
    const struct cloud *cloud = emulator_cloud(call->emulator, pool->cloud);

    return cloud != NULL && cloud->pools->address_range != NULL && pool->cluster_id != NULL ? cloud->pools : NULL;
}

void addresses_settle(struct call *call, struct pool *pool)
{
    const struct pool_driver *driver = driver_with_ranges(call, pool);

    if (driver == NULL)
        return;

    cJSON *cluster = document_get(call, ADDRESSES_KIND, pool->cluster_id);
    struct spans taken = taken_by_others(cluster, pool);
    struct spans own = {0};

    for (enum address_use use = 0; use < ADDRESS_USES; use++) {
        struct address_range range = driver->address_range(pool, use);

        place_new_runs(pool, use, range, &taken);
        add_own(&own, pool, use, range);
    }
    record(call, pool, cluster, own);
}

void addresses_forget(struct call *call, const struct pool *pool)
{
    if (driver_with_ranges(call, pool) != NULL)
        record(call, pool, document_get(call, ADDRESSES_KIND, pool->cluster_id), (struct spans){0});
}
