/* Azure Resource Manager: what all of its resource types share. */
#pragma once

#include "serve/operations.h"
#include "serve/rules.h"

/* Documents are keyed by their path in lower case, since Azure ignores case in names. */
#define ARM_GROUP_KIND "arm.group"
#define ARM_RESOURCE_KIND "arm.resource"

#define ARM_SUBSCRIPTION "/subscriptions/{subscription}"
#define ARM_GROUP ARM_SUBSCRIPTION "/resourceGroups/{group}"

extern const struct service arm_service;
extern const struct service login_service;

extern const struct route arm_subscription_routes[];
extern const struct route arm_group_routes[];
extern const struct route arm_operation_routes[];
extern const struct route arm_role_routes[];
extern const struct route arm_sku_routes[];
extern const struct route arm_resource_routes[]; /* Matches any resource path, so it comes last. */
extern const struct operation_kind arm_group_operations[];

/* The key of a resource id as a client spelt it. */
NEVER_NULL const char *arm_key(const char *id);

/* The key of the path's first `segments`. */
NEVER_NULL const char *arm_path_key(const struct call *call, size_t segments);

/* The group that the path names, or else a 404. */
MUST_CHECK enum result arm_load_group(struct call *call, cJSON **group);

/* Makes a group that belongs to another resource, or removes it again with all that it holds. */
void arm_add_managed_group(struct call *call, const char *name, const char *location, const char *owner);
void arm_remove_managed_group(struct call *call, const char *name, const char *owner);

/* Stores a resource that Azure makes along with another, unless it exists. */
void arm_add_resource(struct call *call, const char *id, cJSON *resource);

/* Removes the stored resources at and below `key`. */
void arm_remove_resources(struct call *call, const char *key);

/* Refuses a type that would do more than be stored, and that drypool does not imitate. */
MUST_CHECK enum result arm_check_not_acting(struct call *call, const char *type);

/* Serves the request from the generic store, for a route that finds the resource is not one of its own. */
MUST_CHECK enum result arm_serve_stored(struct call *call);

/* Role definitions are the same at every scope. The one to get is call->resource. */
MUST_CHECK enum result arm_list_role_definitions(struct call *call);
MUST_CHECK enum result arm_get_role_definition(struct call *call);

/* Writes body.location as Azure does ("westeurope"). It is required, and must stay that of `old`, if any. */
MUST_CHECK enum result arm_settle_location(struct call *call, cJSON *body, const cJSON *old);

/* The directory that every subscription belongs to, and a UUID that is always the same for the same text. */
const char *arm_directory(void);
NEVER_NULL const char *arm_stable_uuid(const char *purpose, const char *text);

/* Fills in the ids of a resource's managed identities. */
void arm_fill_identity(cJSON *resource, const cJSON *old, const char *key);

/* Answers {"value": [...]}, in pages if a fault makes them small. */
enum result arm_reply_list(struct call *call, cJSON *items);

/* What a poll of the operation answers. */
NEVER_NULL cJSON *arm_operation_status(const struct operation *operation);

/* Links a status that says Succeeded. */
void arm_link_done(struct call *call);

/* Answers a write that is done. With 202, which some clients insist on, it links a status that says so. */
enum result arm_reply_done(struct call *call, int status, const cJSON *value);

/* Adds the headers by which a client follows the operation. `provider` is a namespace. */
void arm_link_operation(struct call *call, const struct operation *operation, const char *provider,
                        const char *location);

/* Refuses a reference to a resource of this subscription that does not exist, by `rule`, which takes the id. */
MUST_CHECK enum result arm_check_reference(struct call *call, const char *id, const char *rule);
bool arm_is_missing(struct call *call, const char *id);
