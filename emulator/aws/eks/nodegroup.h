/* Managed node groups. */
#pragma once

#include "aws/eks/api.h"
#include "aws/images.h"
#include "pools/pool.h"

/* A group as it is asked for, together with all that it refers to. */
struct group {
    cJSON *document;
    const cJSON *cluster;
    const cJSON *subnets;      /* EC2's documents. Like all below, it lacks what a rule that is off let pass. */
    const cJSON *launch;       /* The launch template's data; NULL without one. */
    const cJSON *placement;    /* EC2's document of the template's placement group. */
    const struct image *image; /* NULL for the user's own. */
    struct strings types;      /* The instance types, from wherever they come. Never empty. */
};

/* Whether the launch template names the image, so that EKS adds nothing to the user data. */
bool group_is_custom(const struct group *group);

/* nodegroup_rules.c: the group's own settings */

MUST_CHECK enum result group_check_constraints(struct call *call, const struct group *group, const cJSON *old);
MUST_CHECK enum result group_check_labels(struct call *call, const cJSON *labels);
MUST_CHECK enum result group_check_taints(struct call *call, const cJSON *taints);
MUST_CHECK enum result group_check_remote_access(struct call *call, const cJSON *access);

/* image_rules.c: versions, AMI types and instance types */

/* Fills in `image` and the document's releaseVersion, and checks them, the version and the instance types. */
MUST_CHECK enum result group_choose_image(struct call *call, struct group *group);

MUST_CHECK enum result group_check_instance_types(struct call *call, const struct group *group);

/* Whether `release` has the form of the AMI type's releases for that version. */
bool release_fits(const char *release, const char *ami_type, const char *version);

/* Whether the catalog lets a zone offer the machine. Also true if it does not know. */
bool zone_offers(const struct call *call, const struct machine *machine, const char *zone);

/* template_rules.c: what EKS asks of a launch template */

/* Fills in `launch` and `placement`, and completes the document's launchTemplate. */
MUST_CHECK enum result group_find_template(struct call *call, struct group *group, const cJSON *reference);
MUST_CHECK enum result group_check_template(struct call *call, const struct group *group, const cJSON *old);

/* The template's security groups, at its top and on its interfaces. */
struct strings launch_security_groups(const cJSON *launch);

/* The size of one of its volumes, or 0. */
int launch_volume_gb(const cJSON *launch, const char *device);

/* NULL if it names none. */
const char *launch_reservation(const cJSON *launch);
const char *launch_placement_group(const cJSON *launch);

/* launch_rules.c: what EC2 objects to */

MUST_CHECK enum result group_check_launch(struct call *call, const struct group *group);
int launch_efa_count(const cJSON *launch);

/* The zones that offer the machine, but for one, as messages list them. */
NEVER_NULL const char *zones_offering(const struct call *call, const struct machine *machine, const char *except);

/* nodegroup.c and nodegroup_update.c */

/* EKS shows no empty list of taints, and no empty value. */
void group_tidy_taints(cJSON *document);

void nodegroup_finish_create(struct call *call, struct operation *operation);
void nodegroup_finish_delete(struct call *call, struct operation *operation);
void nodegroup_finish_update_config(struct call *call, struct operation *operation);
void nodegroup_finish_update_version(struct call *call, struct operation *operation);
