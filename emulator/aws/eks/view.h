/*
 * A group's neutral view. Its `details` hold
 *     group      {name, uuid, tags, activities} of the Auto Scaling group
 *     ec2        what aws/ec2/ec2.h asks for
 *     launch     what was read from the image and the template: see view_of_launch()
 *     plugin     {built_in, broken, renames_shared} of NVIDIA's device plugin
 */
#pragma once

#include "aws/eks/user_data.h"

/* Sizes, labels and taints: all that UpdateNodegroupConfig can change. */
void view_set_settings(struct pool *pool, const cJSON *document);

/* All that follows from the image and the launch template, as JSON, so that an update can carry it. */
NEVER_NULL cJSON *view_of_launch(struct call *call, const struct group *group, struct user_data user_data);
void view_set_launch(struct call *call, struct pool *pool, const cJSON *launch);

/* Makes the view that of one of the group's instance types. */
void view_set_machine(struct call *call, struct pool *pool, const char *name);

/* Warns of what will not work on any of the launch's instance types. */
void view_warn(struct call *call, const cJSON *launch);

/* accelerators.c: sets the driver, MIG and sharing, and warns of what is amiss with them. */
void view_set_accelerator(struct call *call, struct pool *pool, const struct machine *machine);
