/* A cluster's objects of any kind. Nodes are passed on to kube/nodes.h; all others are stored whole. */
#pragma once

#include "kube/entry.h"
#include "kube/kinds.h"

/* A NULL namespace means every one. */
struct entries objects_entries(struct site *site, const struct kind *kind, const char *namespace);

/* The same as they were left, for the controller that keeps them in step. */
struct entries objects_stored_entries(struct site *site, const struct kind *kind, const char *namespace);

/* NULL if there is none. */
struct entry *objects_find(struct site *site, const struct kind *kind, const char *namespace, const char *name);

/* A new tree, all in the current arena. */
NEVER_NULL cJSON *objects_read(const struct site *site, const struct kind *kind, const struct entry *entry);

/*
 * Stores a valid object with its defaults and status, in place of `entry` or, with NULL, as a new one. A write that
 * changes nothing keeps the resource version. `applied` is NULL, or what each field manager last applied.
 */
NEVER_NULL struct entry *objects_write(struct site *site, const struct kind *kind, struct entry *entry, cJSON *object,
                                       const cJSON *applied);

/* Stores a copy of a valid object of a built-in resource, unless one of that name exists. */
void objects_ensure(struct site *site, const char *resource, const cJSON *object);

/* At once, with what a namespace holds, a definition defines or a Deployment owns. Finalizers hold nothing back. */
void objects_remove(struct site *site, const struct kind *kind, const struct entry *entry);
