/*
 * Nodes' addresses. Each pool counts up from a place of its own in a range that it shares with others, and steps over
 * what they have. So an address is unique in its cluster until the range is full, and stays with its instance.
 */
#pragma once

#include "pools/instances.h"

/* `slots` stretches of `width` addresses each, from `first` on. Addresses are numbers here. */
struct address_range {
    long long first;
    long long slots; /* 0 if the pool's nodes have no such address. */
    long long width;
    uint64_t start; /* Modulo `slots`, the slot that ordinal 0 would like. */
};

/* The first address of the instance's slot. `range` is what the cloud's driver gives for that use. */
NEVER_NULL const char *address_of(struct address_range range, enum address_use use, const struct instance *instance);

/* For pools/pool.c. Settling may split runs. */
void addresses_settle(struct call *call, struct pool *pool);
void addresses_forget(struct call *call, const struct pool *pool);
