#include "control/routes.h"

const struct route control_quota_routes[] = {{0}};
