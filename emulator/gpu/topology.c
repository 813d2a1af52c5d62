#include "gpu/topology.h"

/* Returns 0 unless a side without leading zeros is at `*at`, which moves past it. */
static int read_side(const char **at)
{
    int side = 0;

    if (**at == '0')
        return 0;
    for (; **at >= '0' && **at <= '9' && side <= TOPOLOGY_MAX_SIDE; (*at)++)
        side = side * 10 + (**at - '0');
    return side <= TOPOLOGY_MAX_SIDE ? side : 0;
}

bool topology_parse(const char *text, struct topology *topology)
{
    struct topology read = {0};

    *topology = read;
    for (; text != NULL && read.side_count < TOPOLOGY_MAX_SIDES; text++) {
        int side = read_side(&text);

        if (side == 0)
            return false;
        read.sides[read.side_count++] = side;
        if (*text == '\0' && read.side_count > 1)
            *topology = read;
        if (*text != 'x')
            break;
    }
    return topology->side_count > 0;
}

static long long product(struct topology topology)
{
    long long chips = topology.side_count > 0;

    for (int i = 0; i < topology.side_count; i++)
        chips *= topology.sides[i];
    return chips;
}

long long topology_chips(const char *text)
{
    struct topology topology;

    return topology_parse(text, &topology) ? product(topology) : 0;
}

long long topology_hosts(const char *text, int chips_per_host)
{
    long long chips = topology_chips(text);

    return chips_per_host > 0 && chips % chips_per_host == 0 ? chips / chips_per_host : 0;
}

bool topology_is_cubes(const char *text, int max_chips)
{
    struct topology topology;

    if (!topology_parse(text, &topology) || topology.side_count != TOPOLOGY_MAX_SIDES)
        return false;
    for (int i = 0; i < topology.side_count; i++) {
        if (topology.sides[i] % TOPOLOGY_CUBE_SIDE != 0 || (i > 0 && topology.sides[i] < topology.sides[i - 1]))
            return false;
    }
    return product(topology) <= max_chips;
}

bool topology_next_cubes(struct topology *topology, int max_chips)
{
    /* Like an odometer: a side grows, and those after it start again from its length. */
    for (int grown = topology->side_count > 0 ? TOPOLOGY_MAX_SIDES - 1 : 0; grown >= 0; grown--) {
        struct topology next = *topology;

        next.side_count = TOPOLOGY_MAX_SIDES;
        for (int i = grown; i < TOPOLOGY_MAX_SIDES; i++)
            next.sides[i] = topology->sides[grown] + TOPOLOGY_CUBE_SIDE;
        if (next.sides[grown] <= TOPOLOGY_MAX_SIDE && product(next) <= max_chips) {
            *topology = next;
            return true;
        }
    }
    return false;
}
