/* Compute's views of node pools: managed instance groups, their instances and their templates. */
#pragma once

#include "pools/pool.h"

/* Compute's service lists these. */
extern const struct route gke_group_routes[];

/* An array of the templates of all the tenant's groups. In group_members.c, as is what follows. */
NEVER_NULL cJSON *gke_group_templates(struct call *call);

/* A pool has one group in each of its zones. */
struct group {
    struct pool *view;
    const char *zone;
    struct group *next; /* In a list. */
};

/* The tenant's groups in a zone, or with NULL in all. */
struct group *gke_groups(struct call *call, const char *zone);

/* Add the group's members to the array `items`: as ManagedInstances, those that wait included; as Instances. */
void gke_add_managed_instances(struct call *call, const struct group *group, cJSON *items);
void gke_add_instances(struct call *call, const struct group *group, cJSON *items);

/* The group that the path names; the 404 names it as one of `collection`. */
MUST_CHECK enum result gke_load_group(struct call *call, const char *collection, struct group **group);

/* For the names that clients give to instances and resize requests. */
MUST_CHECK enum result gke_check_compute_name(struct call *call, const char *field, const char *name);

MUST_CHECK enum result gke_check_group_size(struct call *call, const struct group *group, long long size);
