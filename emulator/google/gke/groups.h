/* Compute's views of node pools: managed instance groups, their instances and their templates. */
#pragma once

#include "core/service.h"

/* Compute's service lists these. */
extern const struct route gke_group_routes[];
