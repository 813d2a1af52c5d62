/* What the handlers of the EKS API share. */
#pragma once

#include "aws/request.h"
#include "serve/operations.h"
#include "serve/rules.h"

/*
 * One sort of document. Each is stored as the API shows it. A cluster's id is "REGION/NAME"; that of anything in it
 * adds a slash and its own name.
 */
struct eks_kind {
    const char *stored_as;
    const char *member;    /* Holds it in an answer. */
    const char *parameter; /* Names it in a path. */
    const char *missing;   /* The rule for one that does not exist. It takes the name. */
    const char *arn_type;
    const char *arn_member;
};

extern const struct eks_kind eks_clusters, eks_nodegroups, eks_addons, eks_access_entries, eks_pod_identities;

extern const struct route eks_cluster_routes[], eks_cluster_update_routes[], eks_version_routes[],
    eks_nodegroup_routes[], eks_nodegroup_update_routes[], eks_update_routes[], eks_tag_routes[], eks_addon_routes[],
    eks_access_routes[], eks_pod_identity_routes[];

/* A member of fixtures/catalog/eks-service.json, and one of its limits. */
const cJSON *eks_fact(const char *name);
int eks_limit(const char *name);

/* Of the cluster that the path names, and of something in it. */
NEVER_NULL const char *eks_cluster_id(const struct call *call);
NEVER_NULL const char *eks_child_id(const struct call *call, const char *name);

/* Of what the path names. */
NEVER_NULL const char *eks_id(const struct call *call, const struct eks_kind *kind);

/* What the path names; or NULL, after refusing because it or its cluster does not exist. */
cJSON *eks_load(struct call *call, const struct eks_kind *kind);

/* Stores a document, and answers with it. */
enum result eks_save(struct call *call, const struct eks_kind *kind, const char *id, const cJSON *document);

/* The handler of a plain read, whose route's data is the kind. */
enum result eks_describe(struct call *call);

/* The sorted names of the cluster's documents of a kind, or of the region's clusters. */
NEVER_NULL cJSON *eks_names(struct call *call, const struct eks_kind *kind);

/* Answers with the page of `items` that the query asks for. */
MUST_CHECK enum result eks_reply_page(struct call *call, const char *member, cJSON *items);

/* The tenant's time in seconds. eks_stamp() sets a new document's createdAt and modifiedAt to it. */
double eks_now(struct call *call);
void eks_stamp(struct call *call, cJSON *document);

/* Starts an operation on the cluster or something in it. Unless given, the id is new and the duration usual. */
NEVER_NULL struct operation *eks_start(struct call *call, struct operation plan);
long long eks_duration(const char *name);

/* For work without a request: sets call->region to that of an id. */
void eks_enter_region(struct call *call, const char *id);

/* Ends what runs on `target` or in it, and marks its updates as cancelled. */
void eks_cancel_operations(struct call *call, const char *target);

/* Refuses by eks.limit.NAME if the documents whose ids have the prefix are as many as that limit. */
MUST_CHECK enum result eks_check_quota(struct call *call, const struct eks_kind *kind, const char *prefix,
                                       const char *name);

/* Refuses a role of another account or that does not exist; and by `rule` one that distrusts `service`, if given. */
MUST_CHECK enum result eks_check_role(struct call *call, const char *arn, const char *service, const char *rule);

/* Checks the request's tags and gives them to a new document. */
MUST_CHECK enum result eks_take_tags(struct call *call, cJSON *document);

/* Removes tags or labels, in linear time. */
void eks_remove_keys(cJSON *object, struct strings keys);

/*
 * The handler of a write that takes a clientRequestToken: a repeat gets the first answer. Its route's data is ONCE(the
 * true handler).
 */
enum result eks_once(struct call *call);

struct eks_write {
    enum result (*handle)(struct call *call);
};

#define ONCE(handler) (&(const struct eks_write){handler})
