/* GKE's operations: how they start, conflict and are shown. Their effects are in effects.c. */
#pragma once

#include "serve/operations.h"

#define GKE_CREATE "gke.create"
#define GKE_DELETE "gke.delete"
#define GKE_MANAGE "gke.manage"
#define GKE_RESIZE "gke.resize"
#define GKE_UPDATE "gke.update"

/* Refuses if a running operation keeps `target`, the cluster's id or one of its pools', from changing. */
MUST_CHECK enum result gke_check_idle(struct call *call, const cJSON *cluster, const char *target);

/* The same for a change of a pool's management, which only creations and deletions keep waiting. */
MUST_CHECK enum result gke_check_lasting(struct call *call, const cJSON *cluster, const char *target);

/* Starts an operation of the API's `type` on plan.target, and answers with it. */
enum result gke_start_operation(struct call *call, const cJSON *cluster, const char *type, struct operation plan);

NEVER_NULL const char *gke_new_operation_id(struct call *call);

/* A StatusCondition. */
NEVER_NULL cJSON *gke_condition(const struct problem *problem);

enum result gke_get_operation(struct call *call);
enum result gke_list_operations(struct call *call);
enum result gke_cancel_operation(struct call *call);

/* How long an operation of that operationType takes. */
long long gke_duration(const char *type);
