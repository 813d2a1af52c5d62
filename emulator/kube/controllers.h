/*
 * What Kubernetes' controllers would leave behind, done at once. Nothing runs: a workload simply reports that it has
 * rolled out, so that clients' waits end.
 */
#pragma once

#include "kube/kinds.h"

/* Before an object is stored: its status, and what the server assigns. `old` is NULL for a new one. */
void controllers_complete(struct site *site, const struct kind *kind, cJSON *object, const cJSON *old);

/* When it is read: the part of its status that follows the nodes. */
void controllers_refresh(struct site *site, const struct kind *kind, cJSON *object);

/* After it is stored, and before it is removed: the objects that come and go with it. */
void controllers_follow(struct site *site, const struct kind *kind, const cJSON *object);
void controllers_release(struct site *site, const struct kind *kind, const cJSON *object);

/* The part of that which an object needs even if it goes with its namespace: its room on a node, or in a queue. */
void controllers_give_back(struct site *site, const char *resource, const cJSON *object);
