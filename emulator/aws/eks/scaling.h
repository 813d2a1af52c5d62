/* The Auto Scaling group under a node group: launching instances, and the health that follows from it. */
#pragma once

#include "aws/eks/view.h"

/* Launches or ends instances until there are pool->count. Returns why EC2 would not, or NULL. */
struct problem *scaling_launch(struct call *call, struct pool *pool);

/* Why no instance of a launch (see view_of_launch()) can become a node, or NULL. */
struct problem *scaling_boot_failure(struct call *call, const struct pool *pool, const cJSON *launch);

/* That, if EKS would notice: some instances wait to join, and it checks on them. */
struct problem *scaling_join_failure(struct call *call, const struct pool *pool);

/* Launches, and makes the new instances nodes. Returns the first thing that went wrong, or NULL. */
struct problem *scaling_launch_and_join(struct call *call, struct pool *pool);

/* Why one more instance could not be launched, or NULL. Changes nothing. */
struct problem *scaling_surge_failure(struct call *call, const struct pool *pool);

/* Notes a scaling activity, and returns it. `failure` may be NULL. */
const cJSON *scaling_note(struct call *call, struct pool *pool, const char *description, const struct problem *failure);

/* Sets the group's status and health, and stores both it and its view. `issue` may be NULL. */
void group_store(struct call *call, cJSON *document, struct pool *pool, const char *status,
                 const struct problem *issue);

/* Brings a live group to pool->count nodes, and stores it as ACTIVE or DEGRADED. Returns the issue, or NULL. */
struct problem *group_converge(struct call *call, cJSON *document, struct pool *pool);

/* Removes a group with all that belongs to it. */
void group_forget(struct call *call, const char *id);
