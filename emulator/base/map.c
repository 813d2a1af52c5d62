#include "base/map.h"

#include <string.h>

#include "base/arena.h"
#include "base/random.h"

struct map_slot {
    const char *key;
    void *value;
};

static struct map_slot *find_slot(const struct map *map, const char *key)
{
    size_t mask = map->capacity - 1;
    size_t index = random_hash(key) & mask;

    while (map->slots[index].key != NULL && strcmp(map->slots[index].key, key) != 0)
        index = (index + 1) & mask;
    return &map->slots[index];
}

static void grow(struct map *map)
{
    struct map old = *map;

    map->capacity = old.capacity > 0 ? old.capacity * 4 : 16;
    map->slots = arena_array(map->capacity, sizeof(*map->slots));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].key != NULL)
            *find_slot(map, old.slots[i].key) = old.slots[i];
    }
}

void *map_get(const struct map *map, const char *key)
{
    return map->count > 0 && key != NULL ? find_slot(map, key)->value : NULL;
}

void map_put(struct map *map, const char *key, void *value)
{
    if (map->count * 2 >= map->capacity)
        grow(map);

    struct map_slot *slot = find_slot(map, key);
    map->count += slot->key == NULL;
    *slot = (struct map_slot){key, value};
}

bool map_add(struct map *map, const char *key)
{
    if (map_get(map, key) != NULL)
        return false;
    map_put(map, key, (void *)key);
    return true;
}
