#include "control/routes.h"

const struct route control_fault_routes[] = {{0}};
