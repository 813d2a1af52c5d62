/* Networks and subnetworks. Every project starts with `default`, and an auto-mode network implies its subnets. */
#include <stdlib.h>

#include "base/cidr.h"
#include "google/compute/collections.h"
#include "google/offers.h"
#include "serve/rules.h"
#include "wire/fixture.h"

#define AUTOMATIC_BLOCK "10.128.0.0/9"

struct range {
    const char *text;
    struct cidr block;
    const cJSON *subnetwork;
    const char *field; /* NULL for another subnetwork's. */
};

struct ranges {
    struct range *items;
    size_t count;
};

static cJSON *implied_resource(const struct collection *collection, const char *path)
{
    const cJSON *facts = collection_facts(collection);
    cJSON *resource = compute_fixed_resource(json_string(facts, "kind"), compute_link(path));

    json_fill(resource, json_get(facts, "defaults"));
    return resource;
}

static cJSON *default_network_at(struct call *call, const char *path)
{
    if (!text_equal(path, compute_path(call, "global", "networks", "default")))
        return NULL;

    cJSON *network = implied_resource(&compute_networks, path);
    json_assign(network, json_build("{description: 'Default network for the project', autoCreateSubnetworks: true}"));
    return network;
}

static cJSON *default_networks(struct call *call)
{
    return json_build("[%p]", default_network_at(call, compute_path(call, "global", "networks", "default")));
}

const char *compute_automatic_subnetwork(struct call *call, const char *network, const char *region)
{
    if (!google_is_region(region) || !json_bool(compute_find(call, network), "autoCreateSubnetworks"))
        return NULL;
    return compute_path(call, text_printf("regions/%s", region), "subnetworks", text_tail(network, '/'));
}

/* A region that the fixture lacks gets a range with an odd second byte, which none of the known ones has. */
static const char *automatic_range(const char *region)
{
    const char *known = json_string(fixture("google/compute/automatic_ranges"), region);

    if (known != NULL)
        return known;

    int index = strings_index(fixture_keys("catalog/gke/regions"), region, 0);
    return text_printf("10.%d.%d.0/20", 129 + index % 64 * 2, index / 64 * 16);
}

static void set_gateway(cJSON *subnetwork)
{
    struct cidr block;

    if (cidr_parse(json_string(subnetwork, "ipCidrRange"), &block))
        json_set_string(subnetwork, "gatewayAddress", cidr_host(block, 1));
}

static cJSON *automatic_subnetwork_at(struct call *call, const char *path)
{
    const char *network = compute_path(call, "global", "networks", text_tail(path, '/'));
    const char *region = text_after(compute_scope_of(path), "regions/");

    if (compute_automatic_subnetwork(call, network, region) == NULL)
        return NULL;

    cJSON *subnetwork = implied_resource(&compute_subnetworks, path);
    json_assign(subnetwork, json_build("{network: %s, ipCidrRange: %s, fingerprint: 'AAAAAAAAAAA='}",
                                       compute_link(network), automatic_range(region)));
    compute_set_location(call, subnetwork, path);
    set_gateway(subnetwork);
    return subnetwork;
}

static struct strings automatic_paths(struct call *call, const cJSON *network)
{
    struct strings regions = fixture_keys("catalog/gke/regions");
    struct strings paths = {0};

    if (json_bool(network, "autoCreateSubnetworks")) {
        STRINGS_EACH (region, regions)
            strings_add(&paths, text_printf("projects/%s/regions/%s/subnetworks/%s", call->tenant, region,
                                            json_string(network, "name")));
    }
    return paths;
}

static cJSON *automatic_subnetworks(struct call *call)
{
    cJSON *subnetworks = json_new_array();

    JSON_EACH (network, collection_list(call, &compute_networks, NULL)) {
        struct strings paths = automatic_paths(call, network);

        STRINGS_EACH (path, paths)
            json_append(subnetworks, automatic_subnetwork_at(call, path));
    }
    return subnetworks;
}

static enum result check_network(UNUSED struct call *call, UNUSED const char *path, cJSON *network, const cJSON *old)
{
    /* The mode is fixed, and the list of subnetworks is made for each answer. */
    if (old != NULL)
        json_set_bool(network, "autoCreateSubnetworks", json_bool(old, "autoCreateSubnetworks"));
    json_remove(network, "subnetworks");
    return OK;
}

static void show_network(struct call *call, const char *path, cJSON *network)
{
    struct strings members = automatic_paths(call, network);
    struct strings users = resource_users(call, path);

    STRINGS_EACH (user, users) {
        if (collection_at(user) == &compute_subnetworks)
            strings_add(&members, user);
    }
    STRINGS_EACH (member, members)
        json_append(json_array_at(network, "subnetworks"), json_new_string(compute_link(member)));
}

static enum result check_network_delete(struct call *call, const char *path)
{
    struct strings subnetworks = automatic_paths(call, compute_find(call, path));

    STRINGS_EACH (subnetwork, subnetworks) {
        const char *user = strings_at(resource_users(call, subnetwork), 0);

        if (user != NULL)
            return violate(call, "compute.resource.in-use", "subnetwork", subnetwork, user);
    }
    return OK;
}

/* Automatic subnetworks that were changed, and so stored, go with their network. */
static void network_changed(struct call *call, const char *path, const cJSON *network)
{
    JSON_EACH (subnetwork, network == NULL ? collection_stored(call, &compute_subnetworks) : NULL) {
        if (json_is(subnetwork, "network", compute_link(path)))
            resource_remove(call, resource_path(subnetwork));
    }
}

static enum result add_range(struct call *call, struct ranges *ranges, const cJSON *subnetwork, const cJSON *holder,
                             const char *field)
{
    struct range range = {json_string(holder, "ipCidrRange"), .subnetwork = subnetwork, .field = field};

    /* A range may also come from a reserved one, or be of IPv6. */
    if (text_blank(range.text) || text_contains(range.text, ":"))
        return OK;
    if (!cidr_parse(range.text, &range.block) || !text_equal(cidr_format(range.block), range.text))
        return field != NULL ? violate(call, "compute.subnetwork.invalid-range", field, range.text) : OK;
    ranges->items = arena_grow(ranges->items, ranges->count, sizeof(range));
    ranges->items[ranges->count++] = range;
    return OK;
}

static enum result add_ranges(struct call *call, struct ranges *ranges, const cJSON *subnetwork, bool own)
{
    int index = 0;

    TRY(add_range(call, ranges, subnetwork, subnetwork, own ? "ipCidrRange" : NULL));
    JSON_EACH (secondary, json_get(subnetwork, "secondaryIpRanges"))
        TRY(add_range(call, ranges, subnetwork, secondary,
                      own ? text_printf("secondaryIpRanges[%d].ipCidrRange", index++) : NULL));
    return OK;
}

static int compare_ranges(const void *left, const void *right)
{
    struct cidr a = ((const struct range *)left)->block;
    struct cidr b = ((const struct range *)right)->block;

    return a.address != b.address ? (a.address < b.address ? -1 : 1) : a.prefix - b.prefix;
}

/* Blocks are either apart or nested, so in order each can only overlap the last one that stood alone. */
static enum result check_overlaps(struct call *call, struct ranges ranges)
{
    if (ranges.count == 0)
        return OK;
    qsort(ranges.items, ranges.count, sizeof(*ranges.items), compare_ranges);

    const struct range *outer = ranges.items;
    for (const struct range *range = outer + 1; range < ranges.items + ranges.count; range++) {
        const struct range *own = range->field != NULL ? range : outer;
        const cJSON *other = (own == range ? outer : range)->subnetwork;

        if (!cidr_contains(outer->text, range->text))
            outer = range;
        else if (own->field != NULL)
            return violate(call, "compute.subnetwork.overlap", own->field, own->text, json_string(other, "name"),
                           text_tail(json_string(other, "region"), '/'));
    }
    return OK;
}

static enum result check_subnetwork(struct call *call, const char *path, cJSON *subnetwork, const cJSON *old)
{
    const char *range = json_string(subnetwork, "ipCidrRange");
    const char *network = json_string(subnetwork, "network");
    struct ranges ranges = {0};

    if (text_blank(range) && !json_has(subnetwork, "reservedInternalRange") &&
        !json_is(subnetwork, "stackType", "IPV6_ONLY"))
        TRY(violate(call, "compute.field.required", "ipCidrRange"));
    TRY(add_ranges(call, &ranges, subnetwork, true));
    if (json_has(old, "ipCidrRange") && !cidr_contains(range, json_string(old, "ipCidrRange")))
        TRY(violate(call, "compute.subnetwork.shrunk", range, json_string(old, "ipCidrRange")));
    if (old == NULL && cidr_overlaps(range, AUTOMATIC_BLOCK) &&
        json_bool(compute_find(call, compute_path_of_link(network)), "autoCreateSubnetworks"))
        TRY(violate(call, "compute.subnetwork.automatic-block", range));
    JSON_EACH (other, collection_stored(call, &compute_subnetworks)) {
        if (json_is(other, "network", network) && !text_equal(resource_path(other), path))
            TRY(add_ranges(call, &ranges, other, false));
    }
    set_gateway(subnetwork);
    return check_overlaps(call, ranges);
}

static enum result check_subnetwork_delete(struct call *call, const char *path)
{
    if (automatic_subnetwork_at(call, path) != NULL)
        return reject(call, "compute.subnetwork.automatic");
    return OK;
}

/* An automatic subnetwork is part of its network, and does not hold it. */
static void subnetwork_changed(struct call *call, const char *path, UNUSED const cJSON *subnetwork)
{
    if (automatic_subnetwork_at(call, path) != NULL)
        compute_release(call, path);
}

const struct collection compute_networks = {
    "networks",           .check = check_network,      .check_delete = check_network_delete, .changed = network_changed,
    .show = show_network, .implied = default_networks, .implied_at = default_network_at,
};

const struct collection compute_subnetworks = {
    "subnetworks",
    .check = check_subnetwork,
    .check_delete = check_subnetwork_delete,
    .changed = subnetwork_changed,
    .implied = automatic_subnetworks,
    .implied_at = automatic_subnetwork_at,
};
