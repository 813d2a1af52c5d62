/* An object's place in its collection. Entries are cheap; the objects that they stand for may not be. */
#pragma once

#include "kube/cohort.h"

struct entry {
    const char *key;   /* "name", or "namespace/name". */
    long long born;    /* The resource version at which it appeared. */
    long long version; /* And that of its last change. */
    /* What is stored: {born, version, applied} with `object`, or a node's `edits`. May be NULL. */
    cJSON *record;

    /* Only for nodes. */
    const struct cohort *cohort;
    int ordinal;
};

/* Sorted by key. */
struct entries {
    struct entry *items;
    size_t count;
};

void entries_sort(struct entries entries);

/* NULL if there is none. */
struct entry *entries_find(struct entries entries, const char *key);
