/*
 * The environment that points every client at drypool and keeps real credentials away. See fixtures/environment.json.
 */
#pragma once

#include "net/client.h"

#define GIT_HOST "github.com"

/* As shells have them. */
enum {
    EXIT_CANNOT_RUN = 126,
    EXIT_NOT_FOUND = 127,
};

struct environment_plan {
    struct strings cloud_domains;
    const char *folder;       /* Absolute; the private settings files go here. */
    const cJSON *identity;    /* Overrides for the fixture's, such as {"account": ...}, to act as another tenant. */
    const char *tf_workspace; /* NULL leaves it to the command if that is confined, and is otherwise drypool's own. */
    struct strings aws_profiles;
    struct strings kept_variables;
    bool confined;
    bool bars_git_push; /* To the download host that would take one. */
    bool has_gate;      /* Its proxy passes downloads on, so they need not go around it. */
};

struct environment {
    struct pairs set;
    struct strings unset; /* Those of this process's variables that must go. */
};

/* The subscription, account and project of a tenant. `name` is each one whose form it has; the rest follow from it. */
NEVER_NULL cJSON *environment_identity(const char *name);

/* Asks the server for its CA and clock, and writes the settings files. Says on stderr why it fails. */
MUST_CHECK enum result environment_prepare(struct client *client, const struct environment_plan *plan,
                                           struct environment *environment);

/* Brings the settings files in line with a server that has just started, for shells that already use them. */
MUST_CHECK enum result environment_refresh(struct client *client, const struct environment_plan *plan);

/* For when there is no server: no credentials, settings that cannot be read, and a proxy that cannot be reached. */
struct environment environment_disarmed(void);

/* Changes this process's variables. */
void environment_apply(const struct environment *environment);

/* Replaces this process with `program`, with default signals. For after a fork. */
_Noreturn void environment_exec(char **program);

/* The user's NO_PROXY without what would let a cloud's host past the proxy, plus loopback and `own_host`. */
NEVER_NULL const char *environment_no_proxy(const struct environment_plan *plan, const char *inherited,
                                            const char *own_host);
