/* What a cloud does for its pools when no request of its own API asks for it. A `struct cloud` points to one. */
#pragma once

#include "pools/addresses.h"

struct node;

/* Instances that life has taken from a pool. */
struct loss {
    struct instances replaced; /* The pool keeps its size. */
    struct instances deleted;  /* It shrinks by these. */
};

struct pool_driver {
    /* Fills in what is particular to this cloud about one node. See pools/node.h. */
    void (*describe_node)(struct call *call, const struct pool *pool, const struct instance *instance,
                          struct node *node);

    /* Where its nodes have their addresses. NULL if the cloud hands them out itself. */
    struct address_range (*address_range)(const struct pool *pool, enum address_use use);

    /* Changes behind the client's back, at once and without an operation. `count` is over all zones. */
    void (*resize)(struct call *call, struct pool *pool, int count);
    void (*remove)(struct call *call, struct pool *pool);

    /*
     * Capacity may have come back for a pool that lacks nodes, has not failed, and is held by no operation. NULL if the
     * real cloud would not try again.
     */
    void (*recover)(struct call *call, struct pool *pool);

    /* Before the core saves a pool whose instances it has changed. May be NULL. */
    void (*before_store)(struct call *call, const struct pool *pool);

    /*
     * For pools/life.h: the facts by which the timelines branch, for a course or with NULL for the pool as such. A
     * member `lasts` replaces the length of the course's phase.
     */
    cJSON *(*life_facts)(struct call *call, const struct pool *pool, const cJSON *course);

    /* Leaves the cloud's own trace of a phase that an instance enters. May be NULL. */
    void (*announce)(struct call *call, struct pool *pool, const struct instance *instance, const cJSON *phase);

    /* Brings the pool to its size after a loss, and saves it. */
    void (*lose)(struct call *call, struct pool *pool, struct loss loss);

    /* Begins a roll (pools/roll.h) as the pool's upgrade settings say. False if there is no room for it. */
    bool (*renew)(struct call *call, struct pool *pool);

    /* Any other event `of_pool`. Saves the pool. NULL if the cloud has none. */
    void (*befall)(struct call *call, struct pool *pool, const char *event);

    /* Add to pool->requests, from {name, nodes, run_seconds, label}, or take from them; and save. NULL if the cloud has
     * no such thing. */
    void (*enqueue)(struct call *call, struct pool *pool, const cJSON *request);
    void (*dequeue)(struct call *call, struct pool *pool, const char *name);
};

/* A call on behalf of the pool's tenant, on its cloud. NULL if the pool names a cloud that there is not. */
struct call *pool_owner(struct emulator *emulator, const struct pool *pool);

/* pool_save(), after the core has changed the instances. */
void pool_store(struct call *owner, struct pool *pool);

/* Resizes behind the client's back. False, and nothing changes, if the pool is being deleted. */
bool pool_resize(struct call *owner, struct pool *pool, int count);

/* Gives the clouds another try at each pool that lacks nodes. */
void pools_recover(struct emulator *emulator);
