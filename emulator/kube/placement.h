/* Whether a pod belongs on a node, whatever room there is. */
#pragma once

#include "wire/json.h"

struct placement {
    const char *name;
    const cJSON *labels;
    const cJSON *taints;
};

struct placement placement_of(const cJSON *node);

/* By the pod's node selector, required node affinity and tolerations. */
bool placement_admits(struct placement node, const cJSON *pod_spec);

/* The first of the node's taints that keeps the pod off it, as "key=value:effect"; or NULL. */
const char *placement_untolerated_taint(struct placement node, const cJSON *pod_spec);
