/* What the journal says of each event, without its secrets. */
#pragma once

#include "serve/call.h"

/* An entry before it is printed. Every request makes one, so its usual members are no tree. */
struct draft {
    long long seq;
    const char *type, *time, *virtual_time, *cloud, *tenant;
    const char *service, *operation, *intent, *resource, *region, *method, *host, *path, *actor;
    cJSON *more;
};

/*
 * Answers to reads would crowd the journal, but a cluster's first after an operation may hold new ids that an exported
 * case must follow. It is kept if `*awaits_cluster_read`, which is then cleared.
 */
NEVER_NULL struct draft *draft_of_request(struct call *call, const char *body, bool *awaits_cluster_read);

NEVER_NULL struct draft *draft_of_operation(struct call *call, const struct operation *operation, const char *outcome);
NEVER_NULL struct draft *draft_of_refused_host(const char *authority);
NEVER_NULL struct draft *draft_of_failed_handshake(const char *host, const char *stage);

/* A line of the tally: only `tenant` is set, and `more`, which is `row`. */
NEVER_NULL struct draft *draft_of_note(struct call *call, cJSON *row);

NEVER_NULL const char *draft_print(const struct draft *draft);
