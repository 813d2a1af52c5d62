/* The files that the build compiled in. tools/embed.c says how they are named. */
#pragma once

#include <stdint.h>

#include "base/list.h"

/* Offsets into embedded_bytes. Entries are sorted by path, ignoring case first. */
struct embedded_entry {
    uint32_t path;
    uint32_t content;
};

extern const char embedded_bytes[];
extern const struct embedded_entry embedded_entries[];
extern const size_t embedded_count;

/* NULL if there is no such entry. */
const struct embedded_entry *embedded_find(const char *path, bool ignore_case);

/* The content of the entry, or NULL. */
const char *embedded_text(const char *path);

/* What follows `prefix` in each path that starts with it, in order. */
struct strings embedded_list(const char *prefix);
