/* drypool conform client: grades a client through its adapter. See docs/grading.md. */
#pragma once

#include "cli/command.h"

extern const struct command conform_client;
