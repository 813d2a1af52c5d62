/*
 * Azure Kubernetes Service. A cluster's document has no agentPoolProfiles: each pool is a document of its own, and
 * answers put them together. As on Azure, a write shows in the document at once, while it is being applied.
 */
#pragma once

#include "azure/arm.h"
#include "pools/addresses.h"
#include "pools/capacity.h"
#include "pools/driver.h"
#include "pools/node.h"
#include "pools/state.h"

#define AKS_CLUSTER_KIND "aks.cluster"
#define AKS_POOL_KIND "aks.pool"
#define AKS_FORMER_KIND "aks.former-version" /* Under a pool's key: the version and image that it had before. */

#define AKS_PROVIDER "Microsoft.ContainerService"
#define AKS_CLUSTERS ARM_GROUP "/providers/" AKS_PROVIDER "/managedClusters"
#define AKS_CLUSTER AKS_CLUSTERS "/{cluster}"
#define AKS_POOL AKS_CLUSTER "/agentPools/{pool}"

enum {
    AKS_MOST_INSTANCES = 1000, /* In a scale set. */
};

extern const struct route aks_cluster_routes[];
extern const struct route aks_cluster_action_routes[];
extern const struct route aks_pool_routes[];
extern const struct route aks_pool_action_routes[];
extern const struct route aks_machine_routes[];
extern const struct route aks_history_routes[];
extern const struct route aks_version_routes[];
extern const struct route aks_scale_set_routes[];
extern const struct operation_kind aks_operations[];

/* documents.c */

/* The key of a cluster's or pool's document, which is also the id of its neutral view. */
NEVER_NULL const char *aks_key(const cJSON *document);
NEVER_NULL const char *aks_pool_key(const cJSON *cluster, const char *name);

/* What the path names, or else a 404. aks_find_cluster() gives NULL instead, if the group exists. */
MUST_CHECK enum result aks_find_cluster(struct call *call, cJSON **cluster);
MUST_CHECK enum result aks_load_cluster(struct call *call, cJSON **cluster);
MUST_CHECK enum result aks_load_pool(struct call *call, cJSON **cluster, cJSON **pool);

NEVER_NULL cJSON *aks_list_pools(struct call *call, const cJSON *cluster);

/* The machines that were made one by one in a pool, each as a pool's document with the member `machine`. */
NEVER_NULL cJSON *aks_list_singles(struct call *call, const char *cluster_key, const char *pool);

void aks_save_cluster(struct call *call, const cJSON *cluster);
void aks_cluster_remove(struct call *call, const cJSON *cluster);
void aks_remove_pool(struct call *call, struct pool *view);

/* Honours If-Match and If-None-Match. `etag` is NULL if the resource does not exist. */
MUST_CHECK enum result aks_check_preconditions(struct call *call, const char *etag);

/* A pool's size and node count, which a VirtualMachines pool keeps in a profile of its own. */
bool aks_is_vm_pool(const cJSON *properties);
const char *aks_pool_size(const cJSON *properties);
int aks_pool_count(const cJSON *properties);
void aks_set_pool_count(cJSON *properties, int count);
bool aks_is_stopped(const cJSON *document);
bool aks_is_deleting(const cJSON *document);
bool aks_has_automatic_zones(const cJSON *properties);

/* answers.c: documents as the request's api-version shows them, and a cluster with its pools */

NEVER_NULL cJSON *aks_present_cluster(struct call *call, const cJSON *cluster);
NEVER_NULL cJSON *aks_present_pool(const struct call *call, const cJSON *pool);
bool aks_pool_shows_as_stored(const struct call *call, const char *stored);

/* operations.c */

/* Refuses if an operation is in the way of a write to the pool `pool_key`, or with NULL to the cluster. */
MUST_CHECK enum result aks_check_idle(struct call *call, const cJSON *cluster, const char *pool_key);

struct aks_work {
    const char *verb; /* "create", "update", "delete", "start", "stop" or "abort". */
    const cJSON *cluster;
    cJSON *pool;           /* NULL for an operation on the cluster. */
    const char *provider;  /* Under which the client follows it; by default AKS. */
    struct operation plan; /* The pools that it holds, and a shortage that Azure finds only later. */
};

/*
 * Makes the pool part of the work: stores it in a transient `state`, with a new ETag, and brings its instances in line.
 * Refuses if quota is short.
 */
MUST_CHECK enum result aks_begin_pool_change(struct call *call, struct aks_work *work, cJSON *pool, const char *state);

/* Starts the operation, and adds the headers that link to it. A delete preempts what runs on its target. */
void aks_start(struct call *call, struct aks_work work);
/* Both of these, for work on one pool. */
MUST_CHECK enum result aks_start_on_pool(struct call *call, struct aks_work work, const char *state);

/* Cancels what runs on the cluster or pool, and answers as an abort does. */
MUST_CHECK enum result aks_abort(struct call *call, cJSON *cluster, cJSON *pool);

void aks_resize_pool(struct call *call, struct pool *view, int count);

bool aks_renew(struct call *call, struct pool *view);

/* life.c */

NEVER_NULL cJSON *aks_life_facts(struct call *call, const struct pool *view, const cJSON *course);
void aks_lose(struct call *call, struct pool *view, struct loss loss);
struct roll aks_roll_plan(const struct pool *view, const cJSON *pool, const char *from, long long span);

/* {code, message}: how Azure words a stockout of this pool. */
NEVER_NULL const cJSON *aks_stockout_words(const struct pool *view);

/* After a stockout, each node that is missing is a failed machine in the scale set. NULL leaves none. */
void aks_note_failed_machines(struct pool *view, const struct shortage *stockout);

/* Failed machines use quota as nodes do. */
void aks_charge_failed_machines(struct pool *view);

/* The instances, and then the failed machines, which have no `run`. */
struct instances aks_machines(const struct pool *view);
bool aks_remove_machine(struct pool *view, int ordinal);

/* view.c and nodes.c */

/* The pool's neutral view, updated from the documents but not yet saved. */
NEVER_NULL struct pool *aks_view(struct call *call, const cJSON *cluster, const cJSON *pool);

/* A taint as AKS writes it, "key=value:Effect", as {key, value, effect}; NULL if it is malformed. */
cJSON *aks_parse_taint(const char *text);

NEVER_NULL const char *aks_scale_set_name(const struct pool *view);
NEVER_NULL const char *aks_node_name(const struct pool *view, const struct instance *instance);
struct address_range aks_address_range(const struct pool *view, enum address_use use);
NEVER_NULL const char *aks_node_address(const struct pool *view, const struct instance *instance);
NEVER_NULL const char *aks_machine_id(const struct pool *view, const struct instance *instance);
void aks_describe_node(struct call *call, const struct pool *view, const struct instance *instance, struct node *node);

/* versions.c */

enum aks_support {
    AKS_UNKNOWN_VERSION,
    AKS_LONG_TERM_ONLY,
    AKS_SUPPORTED,
    AKS_NEWER_THAN_CATALOG,
};

enum aks_support aks_version_support(const struct call *call, const char *version);
NEVER_NULL const char *aks_default_version(const struct call *call);

/* The patch that a version stands for. A bare minor keeps `current` if that is of the same minor. */
const char *aks_full_version(const char *version, const char *current);

/* How AKS writes a version that the request left to it: as a bare minor, and formerly with its patch. */
const char *aks_version_as_filled(const struct call *call, const char *version);
