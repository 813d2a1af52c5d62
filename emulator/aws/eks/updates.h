/* Update objects: how EKS shows an operation that changes a cluster, node group or add-on. */
#pragma once

#include "aws/eks/api.h"

/* Appends {type, value} to an update's params, with the value as text. NULL is skipped. */
void update_add_param(cJSON *params, const char *type, const cJSON *value);

/* Starts `plan` on what the path names, and answers with its Update. plan.data must not be NULL. */
enum result update_start(struct call *call, struct operation plan, const char *type, const cJSON *params);

/* Gives the operation's Update, if it has one, its final status. "Failed" adds the operation's failure. */
void update_end(struct call *call, const struct operation *operation, const char *status);

/* Forgets the updates of a node group or add-on; without a kind, all of the cluster `id`. */
void updates_forget(struct call *call, const struct eks_kind *kind, const char *id);
