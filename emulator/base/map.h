/* A hash map from strings to pointers, in the current arena. Keys are not copied. All zeros is empty. */
#pragma once

#include "base/base.h"

struct map {
    struct map_slot *slots;
    size_t capacity;
    size_t count;
};

/* NULL if the key is absent. */
void *map_get(const struct map *map, const char *key);
void map_put(struct map *map, const char *key, void *value);

/* For use as a set: adds the key, and says whether it was new. */
bool map_add(struct map *map, const char *key);
