/* One cluster as its Kubernetes API sees it: its documents, and the counter behind resource versions. */
#pragma once

#include "kube/cohort.h"
#include "pools/cluster.h"

struct site {
    struct call *call; /* For the cluster's tenant. */
    const struct cluster *cluster;
    cJSON *ledger;
    cJSON *details;        /* For the Status, if the request is refused. */
    struct entries *nodes; /* Private to kube/pods.c. */
    struct roster *roster; /* Private to kube/roster.c. */
};

NEVER_NULL struct site *site_open(struct call *call, const struct cluster *cluster);

/* For a stream, inside its own transaction. site_reopen() settles first, and gives NULL if the cluster has gone. */
void site_settle(struct emulator *emulator, const char *tenant);
struct site *site_reopen(struct emulator *emulator, const char *tenant, const char *cluster_id);

/* The newest resource version, and the next. No two changes have the same. */
long long site_version(const struct site *site);
long long site_advance(struct site *site);

/* Takes the next `count` versions and returns the first. They, and removals, are stored only by site_save(). */
long long site_take_versions(struct site *site, long long count);
void site_save(struct site *site);

/* The objects that were born at the `count` versions from `born` on have gone. Only the time of the last is stored. */
void site_note_removal(struct site *site, const char *resource, long long born, long long count);
long long site_last_removal(const struct site *site, const char *resource);

/* The id of a CLUSTER_OBJECT_KIND document. `resource` is a plural with its group, or starts with "_". */
NEVER_NULL const char *site_document_id(const struct site *site, const char *resource, const char *key);
bool site_has(const struct site *site, const char *resource, const char *key);
cJSON *site_get(const struct site *site, const char *resource, const char *key);
NEVER_NULL cJSON *site_list(const struct site *site, const char *resource, const char *key_prefix);
void site_put(const struct site *site, const char *resource, const char *key, const cJSON *document);
void site_delete(const struct site *site, const char *resource, const char *key);

struct pool *site_pools(const struct site *site);

/* The wall clock, but under --seed the tenant's, so that timestamps repeat; and that as Kubernetes prints it. */
long long site_now(struct call *call);
NEVER_NULL const char *site_time(const struct site *site);
