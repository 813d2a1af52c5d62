#include "control/routes.h"

const struct route control_scenario_routes[] = {{0}};
