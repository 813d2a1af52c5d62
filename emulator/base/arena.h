/*
 * Memory that is released all at once.
 *
 * One thread runs everything, so there is one current arena, and all text, JSON and lists come from it. The front door
 * enters a fresh arena for each request; outside any, the permanent one is current. Whatever must outlive a request
 * goes into the store, or is copied while its owner's arena is current.
 */
#pragma once

#include "base/base.h"

/* All zeros is an empty arena. */
struct arena {
    struct arena_block *blocks;
    char *next;
    size_t room;
};

/* Makes `arena` current and returns the one that was, to be entered again afterwards. */
struct arena *arena_enter(struct arena *arena);

/* Lives as long as the process. For caches whose size the program bounds, not the input. */
struct arena *arena_permanent(void);

/* Zeroed memory from the current arena. Aborts rather than fail. */
NEVER_NULL void *arena_alloc(size_t size);
NEVER_NULL void *arena_array(size_t count, size_t size);

/* Returns `items`, or a larger copy, with room for one more. Start with NULL and add one at a time. */
NEVER_NULL void *arena_grow(void *items, size_t count, size_t size);

/* Frees all that the arena holds and leaves it empty. */
void arena_release(struct arena *arena);

#define NEW(type) ((type *)arena_alloc(sizeof(type)))
