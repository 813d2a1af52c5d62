/* Aligned columns for the terminal. */
#pragma once

#include "base/list.h"

/* All zeros is an empty table. The first row is usually the heading. */
struct table {
    struct strings *rows;
    size_t count;
};

/* Adds a row of strings; a NULL cell shows as "-". */
#define table_add(table, ...) \
    table_add_row(table, (const char *[]){__VA_ARGS__}, COUNT(((const char *[]){__VA_ARGS__})))

void table_add_row(struct table *table, const char *const *cells, size_t count);
NEVER_NULL const char *table_text(const struct table *table);
