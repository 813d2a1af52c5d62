/* Label and field selectors. */
#pragma once

#include "wire/json.h"

enum requirement_test {
    REQUIRE_IN,
    REQUIRE_NOT_IN,
    REQUIRE_PRESENT,
    REQUIRE_ABSENT,
    REQUIRE_ABOVE,
    REQUIRE_BELOW,
};

struct requirement {
    const char *key;
    enum requirement_test test;
    struct strings values;
};

/* All zeros selects everything. */
struct selector {
    struct requirement *items;
    size_t count;
};

/*
 * Labels: k=v, k==v, k!=v, k, !k, k in (a,b), k notin (a,b), k>1 and k<1. Fields: the first three. Both are joined by
 * commas, and `text` may be NULL. On failure `*fault` names the cause.
 */
MUST_CHECK enum result selector_parse_labels(const char *text, struct selector *selector, const char **fault);
MUST_CHECK enum result selector_parse_fields(const char *text, struct selector *selector, const char **fault);

bool selector_matches_labels(struct selector selector, const cJSON *labels);

/* Keys are paths into `object`. */
bool selector_matches_fields(struct selector selector, const cJSON *object);

/* From {key, operator, values}, as in a node affinity. */
NEVER_NULL struct requirement *requirement_from_json(const cJSON *expression);

/* `value` is NULL if the key is absent. */
bool requirement_holds(const struct requirement *requirement, const char *value);
