#include "control/routes.h"

const struct route control_snapshot_routes[] = {{0}};
