#include "control/routes.h"

const struct route control_cost_routes[] = {{0}};
