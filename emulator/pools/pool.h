/*
 * The neutral view of a pool, which each cloud derives from its own document. Quota, cost, nodes, the dashboard and the
 * grader read nothing else.
 *
 * A cloud keeps it in step: pool_open(), fill in, pool_scale() (pools/capacity.h), pool_save() and pool_hold()
 * (pools/state.h) when a change starts; pool_open(), pool_join(), pool_set_back() and pool_save() when it ends.
 */
#pragma once

#include "base/map.h"
#include "pools/catalog.h"

enum capacity_type {
    CAPACITY_ON_DEMAND,
    CAPACITY_SPOT,
    CAPACITY_FLEX_START,
    CAPACITY_RESERVED,
};

enum os {
    OS_LINUX,
    OS_WINDOWS,
};

enum pool_placement {
    PLACEMENT_ANY,
    PLACEMENT_COMPACT,
};

/* How close its nodes must stand; see pools/floor.h. */
enum reach {
    REACH_ANY,
    REACH_NEAR, /* In as few blocks as hold them. */
    REACH_BLOCK,
    REACH_SUBBLOCK,
    REACH_SLICE, /* As the TPUs of `topology` are wired. */
};

/* What a change that did not go well has left behind. */
enum setback {
    SETBACK_NONE,
    SETBACK_SHORT,   /* Nodes did not come. It ends by itself once none is missing, as does the next. */
    SETBACK_WAITING, /* The cloud goes on creating the pool, although the operation is over. */
    SETBACK_FAILED,  /* Only a later operation ends this. */
};

/* The values' names, as they are stored and as the control API and scenarios spell them. */
extern const struct strings capacity_type_names, os_names;

/* Where a node is in a rolling upgrade. */
enum turn {
    TURN_NONE, /* It has had its turn, or none is under way. */
    TURN_WAITING,
    TURN_DRAINING,
};

/* See pools/roll.h. */
struct roll {
    int surge; /* Further nodes, for as long as it takes. */
    int batch; /* Nodes in each turn. */
    long long span;
    const char *from; /* The kubelet's version before and after a node's turn. */
    const char *to;
    bool in_place;    /* Nodes keep their identity. */
    bool ends_itself; /* No operation does. */

    int total;
    long long started;
    long long due;
};

enum address_use {
    ADDRESS_NODE,
    ADDRESS_PUBLIC,
    ADDRESS_PODS,
    ADDRESS_USES,
};

/* Instances that were launched together and have fared alike, so that an idle pool costs the same at any size. */
struct run {
    int first; /* The ordinal of the first. Ordinals are never reused, so a node keeps its identity. */
    int count;
    const char *zone; /* "" for a pool without zones. */
    const char *name; /* Only if the client chose it; the count is then 1. */
    long long launched;
    long long joined; /* 0 until the operation that launched them has ended well. */
    cJSON *life;      /* Their courses (pools/life.h), or NULL. */
    enum turn turn;

    /* The addresses that ordinal 0 would have in this run, which no split changes; or 0. See pools/addresses.h. */
    long long origins[ADDRESS_USES];
};

struct pool {
    /* `id` is the cluster's id, a slash, and more. */
    const char *id;
    const char *name;
    const char *cluster_id;
    const char *cluster;
    const char *region;
    struct strings zones;

    const char *machine; /* As the client spelt it. */
    const char *arch;
    int vcpus;
    int memory_mib;
    double usd_per_hour; /* Of one node, on demand; NAN if unknown. */

    int count; /* Wanted, over all zones, as are the bounds. */
    bool autoscaling;
    int min_count;
    int max_count;

    struct gpu_devices devices; /* Of each node; see gpu_resolve(). */
    const char *topology;       /* "2x2x4" */
    enum pool_placement placement;
    const char *policy; /* The placement group or policy. */
    enum reach reach;
    const char *placement_group; /* Pools that name the same one stand together. NULL for a pool on its own. */

    enum os os;
    const char *image;   /* The cloud's own name for the image type. */
    const char *version; /* Of Kubernetes, as the kubelet reports it but without the "v". */
    int disk_gb;
    int max_pods;
    enum capacity_type capacity_type;
    const char *reservation;
    cJSON *labels; /* {key: value} */
    cJSON *taints; /* [{key, value, effect}], with Kubernetes' spelling of effects. */

    bool stopped;
    enum setback setback;
    const char *problem; /* What the cloud said about the setback. */
    /*
     * Nodes that are to come all at once, when there is room: [{name, zone, nodes, run_seconds, label, created, state,
     * ended, reason}], where `state` is creating, accepted, succeeded, failed or cancelled. May be NULL.
     */
    cJSON *requests;
    int queued;       /* The nodes of those that are accepted. */
    cJSON *quota;     /* What one node uses of each quota; see pool_use_quota(). */
    cJSON *addresses; /* {range: {size, per_node}} of the address ranges that it draws on. May be NULL. */
    cJSON *details;   /* The cloud's own, for its nodes and its views of the pool. */

    /* The core keeps these. */
    const char *cloud;
    const char *tenant;
    long long created;
    const char *origin; /* Private to pools/trail.h. */
    struct run *runs;
    size_t run_count;
    int next_ordinal;
    struct plot *plots; /* Where the instances stand; see pools/places.h. */
    struct roll roll;
    cJSON *history;  /* Of its nodes' lives (pools/life.h), oldest first; or NULL. */
    cJSON *schedule; /* See pools/agenda.h. */
    long long due;
    cJSON *counts;     /* The latest values of `count`, oldest first. */
    double node_hours; /* Up to `billed_until`; see pool_node_hours(). */
    long long billed_until;
    int billed_nodes;
    cJSON *counted;    /* Its part in the meters of pools/usage.h. */
    struct pool *next; /* In a list. */
};

#define POOL_KIND "core.pool"

/* The alias of pools that have fewer instances than they want, or have some queued. */
#define POOL_LACKING "lacking"

/* What deleted pools cost: {cloud, cluster, name, machine, capacity_type, usd_per_hour, node_hours}. */
#define POOL_SPENT_KIND "core.spent"

#define POOLS_EACH(item, list) for (struct pool * (item) = (list); (item) != NULL; (item) = (item)->next)

/* A stored `struct pool`; NULL for NULL. */
void *pool_parse(const char *text);

/* The tenant's pool; NULL if there is none. */
struct pool *pool_find(struct call *call, const char *id);

/* The tenant's pool, or a new, empty one that is not yet stored. */
NEVER_NULL struct pool *pool_open(struct call *call, const char *id);

/* Sets the machine with its size and price. `machine` is NULL if the catalog lacks it. */
void pool_set_machine(struct pool *pool, const char *name, const struct machine *machine);

/* For a cloud whose placement groups are compact and nothing more. `group` may be NULL. */
void pool_set_placement(struct pool *pool, const char *group, bool compact);

/* What kind of accelerator the pool has, and which comes first. */
NEVER_NULL const struct accelerator *pool_accelerator(const struct pool *pool);

/* With a NULL `problem` the pool has no setback, whichever is named. */
void pool_set_back(struct pool *pool, enum setback setback, const struct problem *problem);

/* For what goes wrong outside of an operation's end: as SETBACK_SHORT, unless the pool is worse off. */
void pool_fall_short(struct pool *pool, const struct problem *problem);

/* Whether it has all the instances that it wants, and none has failed to join. */
bool pool_is_whole(const struct pool *pool);

void pool_save(struct call *call, struct pool *pool);
void pool_delete(struct call *call, const char *id);

/* The pools whose id has the prefix, oldest first. A NULL tenant means every tenant. */
struct pool *pools_list(struct emulator *emulator, const char *tenant, const char *id_prefix);

/* Time that an operation jumped over. While call->charge is set, saving a pool that owes it pays it. */
struct charge {
    const char *target; /* A pool or a cluster. */
    long long span;
    struct map paid; /* Ids of pools. */
};

bool pool_owes(const struct pool *pool, const struct charge *charge);

/* What the pool has used until now. `call` must be for its tenant. */
double pool_node_hours(struct call *call, const struct pool *pool);

/* As the control API shows it, but for its state. */
NEVER_NULL cJSON *pool_to_json(const struct pool *pool);
