/* The intent: what an adapter is told, and whether a pool's neutral view agrees with it. */
#pragma once

#include "conformance/grader/trial.h"

/* A copy of `pool` in which each path of `changes` is set, or removed if its value is null. */
NEVER_NULL cJSON *intent_change(const cJSON *pool, const cJSON *changes);

/* The adapter's stdin. */
NEVER_NULL cJSON *intent_message(const struct trial *trial, const cJSON *pool);

/*
 * Compares one path of the intent `pool` with a view. Returns NULL if they agree, else what the view has. Labels and
 * taints that the cloud adds do not count.
 */
const char *intent_mismatch(const cJSON *pool, const cJSON *view, const char *path);
