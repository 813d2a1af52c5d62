/*
 * What clusters and pools have of EC2's: the resources that they hold, and their instances' addresses.
 *
 * An address names a node, so it is unique in its cluster and stays with its instance. A pool keeps one lease, {first,
 * count, address}, for each run of instances. Addresses are numbers here.
 */
#include "aws/ec2/resources.h"
#include "base/cidr.h"
#include "base/spans.h"

#define HOLD_KIND "ec2.hold"
#define LEASES_KIND "ec2.leases"

enum {
    /* AWS keeps the first addresses of a subnet for itself. */
    FIRST_HOST = 4,
};

void ec2_hold(struct call *call, const char *holder, struct strings ids)
{
    document_put(call, HOLD_KIND, holder, json_build("{ids: %p}", json_new_strings(ids)));
}

void ec2_release(struct call *call, const char *holder)
{
    document_delete(call, HOLD_KIND, holder);
    document_delete(call, LEASES_KIND, holder);
}

bool ec2_is_held(struct call *call, const char *id)
{
    JSON_EACH (hold, document_list(call, HOLD_KIND, "")) {
        if (strings_has(json_strings(hold, "ids"), id))
            return true;
    }
    return false;
}

const cJSON *ec2_subnet_of_zone(struct call *call, const struct pool *pool, const char *zone)
{
    JSON_EACH (id, json_get(pool->details, "ec2.SubnetIds")) {
        const cJSON *subnet = ec2_get(call, "subnet", id->valuestring);

        if (json_is(subnet, "AvailabilityZone", zone))
            return subnet;
    }
    return NULL;
}

static long long first_host(const cJSON *subnet)
{
    struct cidr block = {0};

    cidr_parse(text_or(json_string(subnet, "CidrBlock"), "10.0.0.0/16"), &block);
    return (long long)block.address + FIRST_HOST;
}

/* -1 if no lease has the instance. */
static long long leased_address(const cJSON *document, int ordinal)
{
    JSON_EACH (lease, json_get(document, "leases")) {
        long long place = ordinal - (long long)json_int(lease, "first", 0);

        if (place >= 0 && place < json_int(lease, "count", 0))
            return json_long(lease, "address", 0) + place;
    }
    return -1;
}

const char *ec2_private_address(struct call *call, const struct pool *pool, const cJSON *subnet, int ordinal)
{
    long long address = leased_address(document_get(call, LEASES_KIND, pool->id), ordinal);

    return cidr_host((struct cidr){(uint32_t)(address >= 0 ? address : first_host(subnet) + ordinal), 32}, 0);
}

static void take(struct spans *taken, long long first, int count)
{
    spans_add(taken, (struct span){first, first + count});
}

/* The cluster's leases, with `own` in place of the pool's stored ones. */
static struct spans leased_spans(struct call *call, const struct pool *pool, const cJSON *own)
{
    struct records rows =
        store_list(call->emulator->store, call->tenant, LEASES_KIND, text_printf("%s/", pool->cluster_id));
    struct spans taken = {0};

    for (size_t i = 0; i < rows.count; i++) {
        const cJSON *document = text_equal(rows.items[i].id, pool->id) ? own : json_parse_own(rows.items[i].text);

        JSON_EACH (lease, json_get(document, "leases"))
            take(&taken, json_long(lease, "address", 0), json_int(lease, "count", 0));
    }
    return taken;
}

int ec2_address_room(struct call *call, const struct pool *pool, const char *zone, const char **subnet_id)
{
    const cJSON *subnet = ec2_subnet_of_zone(call, pool, zone);
    struct cidr block;

    /* Auto Scaling would go on to a further subnet of the zone, and so nothing is known against such a group. */
    if (!cidr_parse(json_string(subnet, "CidrBlock"), &block) ||
        json_count(json_get(pool->details, "ec2.SubnetIds")) > json_count(json_get(pool->details, "launch.zones")))
        return POOL_MAX_INSTANCES;

    struct spans taken = leased_spans(call, pool, NULL);
    long long end = (long long)block.address + (long long)cidr_size(block) - 1;
    long long room = end - first_host(subnet);
    for (size_t i = 0; i < taken.count; i++)
        room -= most(least(taken.items[i].end, end) - most(taken.items[i].first, first_host(subnet)), 0);
    *subnet_id = json_string(subnet, "SubnetId");
    return (int)least(most(room, 0), POOL_MAX_INSTANCES);
}

/* Takes the first gap for `count` addresses. In a subnet that is full, it lies past the end. */
static long long take_gap(struct spans *taken, long long address, int count)
{
    address = spans_gap(taken, address, count, 1).first;
    take(taken, address, count);
    return address;
}

static void add_lease(cJSON *document, const struct run *run, long long address)
{
    json_append(json_get(document, "leases"),
                json_build("{first: %d, count: %d, address: %lld}", run->first, run->count, address));
}

void ec2_assign_addresses(struct call *call, const struct pool *pool)
{
    const cJSON *old = document_get(call, LEASES_KIND, pool->id);
    cJSON *kept = json_build("{leases: []}");

    /* A run only shrinks or splits, so its first instance shows whether it has a lease. */
    for (size_t i = 0; i < pool->run_count; i++) {
        long long address = leased_address(old, pool->runs[i].first);

        if (address >= 0)
            add_lease(kept, &pool->runs[i], address);
    }

    bool has_new = (size_t)json_count(json_get(kept, "leases")) < pool->run_count;
    struct spans taken = has_new ? leased_spans(call, pool, kept) : (struct spans){0};
    for (size_t i = 0; i < pool->run_count; i++) {
        const struct run *run = &pool->runs[i];

        if (leased_address(old, run->first) < 0)
            add_lease(kept, run, take_gap(&taken, first_host(ec2_subnet_of_zone(call, pool, run->zone)), run->count));
    }
    if (has_new || (old != NULL && !json_equal(old, kept)))
        document_put(call, LEASES_KIND, pool->id, kept);
}
