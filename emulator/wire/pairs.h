/* Ordered names and values, repeats allowed: headers, query parameters and forms. Pointers, not copies. */
#pragma once

#include "base/list.h"

struct pair {
    const char *name;
    const char *value;
};

struct pairs {
    struct pair *items;
    size_t count;
};

/* A NULL value is skipped. */
void pairs_add(struct pairs *pairs, const char *name, const char *value);

/* The first value of that name, or NULL. */
const char *pairs_get(struct pairs pairs, const char *name);
const char *pairs_get_nocase(struct pairs pairs, const char *name);
struct strings pairs_get_all(struct pairs pairs, const char *name);

/* Adds the fields of a form or query. FAILED if one is not UTF-8, or if there are too many to be real. */
MUST_CHECK enum result pairs_parse_form(struct pairs *pairs, const char *text);
NEVER_NULL const char *pairs_print_form(struct pairs pairs);
