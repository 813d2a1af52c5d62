#include "control/routes.h"

const struct route control_dashboard_routes[] = {{0}};
