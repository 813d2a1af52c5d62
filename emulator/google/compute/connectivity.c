/* Firewalls, routers with their NAT, and addresses. They are stored; no traffic is modelled. */
#include "base/cidr.h"
#include "base/spans.h"
#include "google/compute/collections.h"
#include "serve/rules.h"
#include "wire/fixture.h"

/* Reserved for documentation, so an address from here leads nowhere. */
#define EXTERNAL_BLOCK "203.0.113.0/24"
#define PEERING_BLOCK "10.64.0.0/10"

static enum result check_firewall(struct call *call, UNUSED const char *path, cJSON *firewall, UNUSED const cJSON *old)
{
    bool has_source = false;

    JSON_EACH (member, firewall) {
        if (cJSON_IsArray(member) && json_first(member) == NULL)
            json_detach(firewall, member);
        else
            has_source |= text_among(member->string, "sourceRanges|sourceTags|sourceServiceAccounts");
    }
    if (json_has(firewall, "allowed") == json_has(firewall, "denied"))
        TRY(violate(call, "compute.firewall.one-action"));
    if (json_is(firewall, "direction", "EGRESS"))
        json_fill(firewall, json_build("{destinationRanges: ['0.0.0.0/0']}"));
    else if (!has_source)
        json_set(firewall, "sourceRanges", json_build("['0.0.0.0/0']"));
    return OK;
}

static enum result check_router(UNUSED struct call *call, UNUSED const char *path, cJSON *router,
                                UNUSED const cJSON *old)
{
    JSON_EACH (nat, json_get(router, "nats")) {
        json_drop_nulls(nat);
        json_fill(nat, fixture("google/compute/nat_defaults"));
    }
    return OK;
}

static long long size_of(const cJSON *address)
{
    int prefix = json_int(address, "prefixLength", 32);

    return (long long)cidr_size((struct cidr){0, prefix > 0 && prefix < 32 ? prefix : 32});
}

/* The start of the first free range of `size` addresses in the block; NULL if there is none. */
static const char *free_address(struct call *call, const char *block_text, long long size)
{
    struct spans taken = {0};
    struct cidr block;

    if (!cidr_parse(block_text, &block))
        return NULL;
    JSON_EACH (address, collection_stored(call, &compute_addresses)) {
        struct cidr used;

        if (cidr_parse(json_string(address, "address"), &used))
            spans_add(&taken, (struct span){used.address, used.address + size_of(address)});
    }

    /* A subnetwork keeps two addresses at each end for itself. */
    long long from = block.address + (size > 1 ? 0LL : 2LL);
    uint64_t offset = (uint64_t)(spans_gap(&taken, from, size, size).first - block.address);
    return offset + 2 < cidr_size(block) ? cidr_host(block, (uint32_t)offset) : NULL;
}

static enum result check_address(struct call *call, UNUSED const char *path, cJSON *address, const cJSON *old)
{
    const cJSON *subnetwork = compute_find(call, compute_path_of_link(json_string(address, "subnetwork")));
    const char *range = json_string(subnetwork, "ipCidrRange");
    const char *chosen = json_string(address, "address");
    bool internal = json_is(address, "addressType", "INTERNAL");

    if (old != NULL)
        return OK;
    if (internal)
        json_fill(address, json_build("{purpose: 'GCE_ENDPOINT'}"));
    if (!text_blank(chosen)) {
        if (internal && range != NULL && !text_contains(chosen, ":") && !cidr_contains(range, chosen))
            return violate(call, "compute.address.outside-subnetwork", chosen, range);
        return OK;
    }

    const char *block = internal ? text_or(range, PEERING_BLOCK) : EXTERNAL_BLOCK;
    chosen = free_address(call, block, size_of(address));
    if (chosen == NULL)
        return reject(call, "compute.address.exhausted", block);
    json_set_string(address, "address", chosen);
    return OK;
}

static void show_address(struct call *call, const char *path, cJSON *address)
{
    struct strings users = resource_users(call, path);

    json_set_string(address, "status", users.count > 0 ? "IN_USE" : "RESERVED");
    json_remove(address, "users");
    STRINGS_EACH (user, users)
        json_append(json_array_at(address, "users"), json_new_string(compute_link(user)));
}

const struct collection compute_firewalls = {"firewalls", .check = check_firewall};
const struct collection compute_routers = {"routers", .check = check_router};
const struct collection compute_addresses = {"addresses", .check = check_address, .show = show_address};
