/*
 * Checks JSON against an API's types, which are data: the table "types" of fixtures/schemas/API.json.
 *
 *     "Pool":   {"fields": {"count": {"type": "int32"},
 *                           "zones": {"type": "string", "list": true},
 *                           "tags":  {"type": "string", "map": true},
 *                           "id":    {"type": "string", "read_only": true}}}
 *     "OSType": {"enum": ["Linux", "Windows"]}
 *
 * A field's type is another row, or one of string, bool, int32, int64, double and any. A protocol may keep further
 * facts, such as wire names and enum numbers, beside these.
 */
#pragma once

#include "wire/json.h"

struct schema_fault {
    const char *path;     /* "properties.zones[2]"; empty for the value itself. */
    const char *expected; /* "a string" */
};

/* The row of a type, or NULL for a scalar's name. */
const cJSON *schema_type(const char *api, const char *type);

/*
 * Unknown fields, `null` members and unknown enum names pass, because clients may be newer than drypool. Read-only
 * fields are removed from `value`, as the clouds ignore them.
 */
MUST_CHECK enum result schema_check(const char *api, const char *type, cJSON *value, struct schema_fault *fault);
