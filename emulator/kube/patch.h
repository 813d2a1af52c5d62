/* Kubernetes' kinds of patch, beside json_merge(). */
#pragma once

#include "wire/json.h"

/* The merge patch that turns the object `from` into the object `to`. */
NEVER_NULL cJSON *patch_between(const cJSON *from, const cJSON *to);

/* A strategic merge patch. `type` is the schema's; with NULL it is a plain merge patch. */
void patch_strategically(cJSON *target, const cJSON *patch, const char *type);

/* Removes from `target` what `before` stated and `after` no longer does. `type` as above. */
void patch_withdraw(cJSON *target, const cJSON *before, const cJSON *after, const char *type);

/* RFC 6902. On failure `target` may be half changed, and `*fault` names the cause. */
MUST_CHECK enum result patch_by_operations(cJSON *target, const cJSON *operations, const char **fault);
