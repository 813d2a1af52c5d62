#include "control/routes.h"

const struct route control_node_routes[] = {{0}};
