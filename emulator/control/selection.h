/* The pools and clusters that a request to the control API means. */
#pragma once

#include "pools/cluster.h"
#include "pools/pool.h"
#include "serve/operations.h"

/* The parameters that control_pools() reads. */
#define POOL_FILTERS "tenant|id|cloud|cluster|pool|machine|accelerator"

enum trait {
    TRAIT_CLOUD,
    TRAIT_CLUSTER,
    TRAIT_NAME,
    TRAIT_MACHINE,
    TRAIT_ACCELERATOR,
    TRAIT_STATE,
    TRAIT_COUNT,
};

/* As much of a pool as filters look at. */
struct pool_brief {
    const char *tenant;
    const char *id;
    const char *traits[TRAIT_COUNT]; /* In lower case. */
    long long order;
};

/* `running` are the operations of its tenant. */
struct pool_brief pool_brief(const struct pool *pool, const struct operation *running);

/* What a request asks of pools. */
struct pool_filter {
    const char *id;
    struct trait_pattern {
        enum trait trait;
        const char *pattern;
    } * patterns;
    size_t count;
};

/* From those of the request's parameters that are among the `|`-separated `names`. */
struct pool_filter pool_filter_of(const struct call *call, const char *names);
bool pool_filter_passes(const struct pool_filter *filter, const struct pool_brief *pool);

/* Oldest first. */
struct pool *control_pools(const struct call *call);

/* Finds one pool by its tenant and id, and makes a call on that tenant's behalf. */
MUST_CHECK enum result control_find_pool(struct call *call, const char *id, struct pool **pool, struct call **owner);

/* Those whose name or id is the parameter `cluster`, of which there must be one; without it, all. */
MUST_CHECK enum result control_find_clusters(struct call *call, struct cluster **clusters);

/* The same on every cloud where the table of models has the accelerator; "none" for a pool without one. */
NEVER_NULL const char *control_accelerator_name(const struct pool *pool);
