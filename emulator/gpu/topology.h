/* The arithmetic of accelerator topologies such as "2x2x4". Pure functions. */
#pragma once

#include "base/base.h"

enum {
    TOPOLOGY_MAX_SIDES = 3,
    TOPOLOGY_MAX_SIDE = 9999,
    TOPOLOGY_CUBE_SIDE = 4,
};

struct topology {
    int side_count;
    int sides[TOPOLOGY_MAX_SIDES];
};

/* Reads two or three positive sides. For anything else, NULL included, it is false and gives no sides. */
bool topology_parse(const char *text, struct topology *topology);

/* 0 for text that is no topology. */
long long topology_chips(const char *text);

/* The machines that the chips fill exactly; 0 if they do not. */
long long topology_hosts(const char *text, int chips_per_host);

/* Whether it is made of whole 4x4x4 cubes, has its sides in rising order, and has at most `max_chips`. */
bool topology_is_cubes(const char *text, int max_chips);

/* Steps through all such topologies in order of their sides. Start with zeros; false after the last. */
bool topology_next_cubes(struct topology *topology, int max_chips);
