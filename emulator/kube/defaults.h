/* What the API server does to any object that it takes in. */
#pragma once

#include "wire/json.h"

/*
 * Fills in fixtures/kubernetes/defaults.json at every depth, turns quantities into strings, and drops `null` and empty
 * lists and maps. `type` is the schema's, or NULL to leave the value alone.
 */
void defaults_fill(const char *type, cJSON *value);
