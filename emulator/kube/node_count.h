#pragma once

#include "base/map.h"
#include "pools/pool.h"

/* How many Nodes the pool has. `known` starts empty, and saves reading a cluster again for each of its pools. */
int node_count(struct emulator *emulator, const struct pool *pool, struct map *known);
