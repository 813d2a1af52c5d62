/* The handlers for node pools. */
#pragma once

#include "pools/pool.h"

enum result gke_create_pool(struct call *call);
enum result gke_get_pool(struct call *call);
enum result gke_list_node_pools(struct call *call);
enum result gke_delete_pool(struct call *call);
enum result gke_set_pool_size(struct call *call);

/* In pool_updates.c. */
enum result gke_update_pool(struct call *call);
enum result gke_set_pool_autoscaling(struct call *call);
enum result gke_set_pool_management(struct call *call);
enum result gke_roll_back_pool(struct call *call);
enum result gke_complete_upgrade(struct call *call);
enum result gke_fetch_upgrade_info(struct call *call);

MUST_CHECK enum result gke_check_new_pool_name(struct call *call, const cJSON *cluster, const cJSON *pool);

/*
 * Judges a new pool whose name has passed, stores it and launches its nodes. The caller starts the operation. A GPU
 * pool is tainted only `beside_cpu_pool`.
 */
MUST_CHECK enum result gke_add_pool(struct call *call, const cJSON *cluster, cJSON *pool, bool beside_cpu_pool);

/* Judges `pool`, a changed copy of a stored pool, and fills in what follows from the change. */
MUST_CHECK enum result gke_judge_change(struct call *call, const cJSON *cluster, cJSON *pool);
