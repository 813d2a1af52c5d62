/* A pool as a request wants it, on its way through defaults and rules. */
#pragma once

#include "google/offers.h"
#include "pools/pool.h"

struct plan {
    struct call *call;
    const cJSON *cluster;
    cJSON *pool;
    const cJSON *before;           /* The stored pool; NULL for a new one. */
    const struct machine *machine; /* NULL if the catalog lacks it. */
    const cJSON *policy;           /* The resource policy that it names, if there is one. */
    bool beside_cpu_pool;          /* For a new pool: the cluster has one without GPUs. */
    struct problem *late_failure;  /* With which the operation that creates it will end. */
};

NEVER_NULL struct plan *gke_plan(struct call *call, const cJSON *cluster, cJSON *pool, const cJSON *before);

/* Whether the pool is new, or the request changes what is at `path`. */
bool gke_changes(const struct plan *plan, const char *path);

bool gke_has_gpus(const struct call *call, const cJSON *pool);
bool gke_has_tpus(const struct plan *plan);
bool gke_names_reservation(const cJSON *pool);

/* Whether the machine type is well formed, and of a series that the catalog lacks. */
bool gke_may_be_new_machine(const struct plan *plan);

/* Reserved accelerators are also sold in zones that no public list names. */
enum offer gke_weigh_offer(const struct plan *plan, enum offer offer);

/* The local SSDs that come with a GPU machine, which may be NULL. */
int gke_bundled_ssds(const struct machine *machine);

/* A GPU's type without "-vws": the catalog does not list virtual workstations apart. */
const char *gke_plain_gpu_type(const char *type);

/* The path of the policy that the pool names, or NULL. */
const char *gke_policy_path(const struct plan *plan);

/* The pool's own topology, or else its workload policy's; or NULL. */
const char *gke_topology(const struct plan *plan);

/* The nodes of a multi-host TPU slice; 0 for any other pool. */
int gke_slice_size(const struct plan *plan);

/* The pool's subnetwork or else the cluster's, and the block that nodes have their addresses in. `pool` may be NULL. */
const char *gke_subnetwork(const cJSON *cluster, const cJSON *pool);
const char *gke_node_range(struct call *call, const cJSON *cluster, const cJSON *pool);

/* Rules that other requests share. `view` is derived from `pool`. */
MUST_CHECK enum result gke_check_compact_size(struct call *call, int count);
MUST_CHECK enum result gke_check_reservation(struct call *call, const cJSON *pool, const struct pool *view);

/* Fills in the defaults and applies every rule. Afterwards plan->pool is as GKE would store it. */
MUST_CHECK enum result gke_judge_pool(struct plan *plan);

/* The parts of gke_judge_pool(), in its order. */
void gke_fill_pool(struct plan *plan);
MUST_CHECK enum result gke_check_gpu_zones(struct plan *plan);
MUST_CHECK enum result gke_check_gpus(struct plan *plan);
MUST_CHECK enum result gke_check_placement(struct plan *plan);
void gke_add_accelerator_settings(struct plan *plan);
