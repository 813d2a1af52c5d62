/* The questions of `drypool catalog`. An answer is rows of JSON, in which an unknown value is left out. */
#pragma once

#include "cli/catalog/entries.h"

struct question {
    const char *name;
    const char *columns; /* The members that the table shows, separated by spaces. */
    const char *lack;    /* Completes "the catalog has no ... for NAME". */

    /* Adds the entry's rows, if it has any. */
    void (*answer)(const struct entry *entry, cJSON *rows);
};

/* NULL if there is none of that name. */
const struct question *question_find(const char *name);

/* The rows for all the entries, each once. */
NEVER_NULL cJSON *question_ask(const struct question *question, struct entries entries);

/* The rows under a heading. */
NEVER_NULL const char *question_table(const struct question *question, const cJSON *rows);
