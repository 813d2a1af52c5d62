/* What `nodes` and `sync` share: the options that choose nodes. */
#pragma once

#include "cli/command.h"

extern const struct option node_options[];

/* The control API's path for the chosen nodes, with a query that may be added to. */
NEVER_NULL const char *node_options_path(const struct arguments *arguments);
