/* The route tables that make up Compute's service. */
#pragma once

#include "google/compute/compute.h"

#define COMPUTE_GLOBAL COMPUTE_ROOT "/global"
#define COMPUTE_REGION COMPUTE_ROOT "/regions/{region}"
#define COMPUTE_ZONE COMPUTE_ROOT "/zones/{zone}"
#define COMPUTE_AGGREGATED COMPUTE_ROOT "/aggregated"

extern const struct route compute_offer_routes[];
extern const struct route compute_operation_routes[];
extern const struct route compute_resource_routes[];
