/*
 * The generic store: any resource type, at any api-version. It keeps what it is given. What a type needs beyond that is
 * a row of fixtures/azure/arm.json.
 */
#pragma once

#include "azure/resource_path.h"

#define ARM_SETTING_KIND "arm.setting"

/* Checks and completes `resource`, and stores it with its children. */
MUST_CHECK enum result resource_save(struct call *call, const struct resource_path *path, cJSON *resource);
/* With all below it. Refuses while a pool uses any of that. */
MUST_CHECK enum result resource_delete(struct call *call, const struct resource_path *path);

/* Of the stored resources of a type below `scope`, in order of creation. */
struct strings resource_keys(struct call *call, const char *scope, const char *type);
/* Adds the children that its type shows inside it, as a network does its subnets, and returns `resource`. */
cJSON *resource_present(struct call *call, const struct resource_path *path, cJSON *resource);
/* For the {names} in its type's row. */
NEVER_NULL cJSON *resource_values(struct call *call, const struct resource_path *path);
