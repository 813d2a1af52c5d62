/* The one Node model: a pool's neutral view and its cloud's description of a node, as a Kubernetes Node. */
#pragma once

#include "kube/cohort.h"

/* `label_edits` is a merge patch or NULL. It is not applied, but decides where device plugins run. */
NEVER_NULL cJSON *node_object(struct call *call, const struct cohort *cohort, int ordinal, const cJSON *label_edits);

/* The pool's Nodes, oldest first, without users' edits. `call` must be for the pool's tenant. */
NEVER_NULL cJSON *node_objects_of_pool(struct call *call, const struct pool *pool);
