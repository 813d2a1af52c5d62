/* drypool conform cases */
#pragma once

#include "cli/command.h"

extern const struct command conform_cases;
