/* Nodes that were launched together. They start together and differ only in their identity. */
#pragma once

#include "kube/software.h"
#include "pools/instances.h"

/* How far a node has come. Scenarios can time each step, or hold nodes at a stage. */
enum stage {
    STAGE_UNREGISTERED, /* The instance runs, but there is no Node. */
    STAGE_NOT_READY,
    STAGE_NO_DEVICES, /* Ready, but no device plugin has reported. */
    STAGE_STARTED,
};

struct cohort {
    const struct pool *pool;
    const struct run *run;
    const cJSON *conditions; /* The scenarios' `nodes` entries for the pool, merged. */
    const struct software *software;
    enum stage stage;
    long long registered;
    long long ready;

    /* kube/roster.c keeps these. */
    const cJSON *sample; /* A Node that stands for all. */
    const cJSON *memory; /* Of their software; see struct equipment. */
    long long batch;     /* Tells its nodes from earlier ones of the same names. */
    long long born;      /* A node's own resource versions are these plus its ordinal. */
    long long version;
};

struct cohorts {
    struct cohort *items;
    size_t count;
};

/* Adds those of the pool that have Nodes by now. `call` must be for the pool's tenant. */
void cohorts_add_pool(struct cohorts *cohorts, struct call *call, const struct pool *pool,
                      const struct software *installed);
