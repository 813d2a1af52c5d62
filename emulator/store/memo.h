/*
 * Recent answers of the store, in bounded memory. Each request asks for much that one before it asked for or wrote: its
 * tenant's clock, its cluster, whether any operation is running. An answer holds until its subject changes.
 */
#pragma once

#include "store/records.h"

struct memo;

/* One document; without an `id`, all of the kind in every tenant; without a `kind`, everything. */
struct subject {
    const char *tenant;
    const char *kind;
    const char *id;
};

struct question {
    const void *query; /* Known by its address. */
    const char *arguments[4];
};

NEVER_NULL struct memo *memo_new(void);
void memo_free(struct memo *memo);

/* What is recalled is a copy in the current arena. Large answers are not kept. */
bool memo_recall(const struct memo *memo, struct question question, struct records *answer);
void memo_keep(struct memo *memo, struct subject subject, struct question question, struct records answer);

void memo_forget(struct memo *memo, struct subject subject);
