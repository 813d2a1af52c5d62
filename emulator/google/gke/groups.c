#include "google/gke/groups.h"

const struct route gke_group_routes[] = {
    {0},
};
