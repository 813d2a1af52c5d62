/* What a sync sends. Pure functions of a node as the API server has it (`real`) and as drypool does (`wanted`). */
#pragma once

#include "wire/json.h"

/* Says which sync made an object; and reads that, or NULL. */
void writes_mark(cJSON *object, const char *source);
const char *writes_source_of(const cJSON *real);

/* Whether `real` was made from `wanted`, which may be NULL, and not from an earlier node of that name. */
bool writes_mirrors(const cJSON *real, const cJSON *wanted);

/* A merge patch of what others have done to the labels since they were last written. */
NEVER_NULL cJSON *writes_labels_of_others(const cJSON *real);

NEVER_NULL cJSON *writes_new_node(const cJSON *wanted, const char *source);

/* A strategic patch for the status, and a merge patch for the rest. Each is NULL if there is nothing to do. */
cJSON *writes_status_patch(const cJSON *real, const cJSON *wanted);
cJSON *writes_node_patch(const cJSON *real, const cJSON *wanted);

NEVER_NULL cJSON *writes_lease(const cJSON *real, long long now);

/* The strategic patch by which a kubelet reports that the pod has started. */
NEVER_NULL cJSON *writes_running_pod(const cJSON *pod, long long now);
