/* Google Kubernetes Engine, as the cloud's tables see it. */
#pragma once

#include "pools/driver.h"

extern const struct service gke_service;
extern const struct operation_kind gke_operation_kinds[];

/* Whether a request to drypool's own address is for GKE. */
bool gke_owns_path(const struct request *request);

struct address_range gke_address_range(const struct pool *view, enum address_use use);
void gke_describe_node(struct call *call, const struct pool *pool, const struct instance *instance, struct node *node);
void gke_resize_pool(struct call *call, struct pool *view, int count);
void gke_remove_pool(struct call *call, struct pool *view);
void gke_recover_pool(struct call *call, struct pool *view);
