/* The server that clients are graded against: ephemeral, and in a process of its own. */
#pragma once

#include <sys/types.h>

#include "net/client.h"

struct bed_server {
    pid_t process;
    struct client client;
};

/* Says on stderr why it fails. */
MUST_CHECK enum result bed_server_start(long long seed, struct bed_server *server);
void bed_server_stop(const struct bed_server *server);

/* As NAME=value, all that `drypool exec` would give a child that acts as `identity`. Empty on failure. */
struct strings bed_server_environment(struct client *client, const cJSON *identity, const char *folder);
