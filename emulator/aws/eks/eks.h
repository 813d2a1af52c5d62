/* What EKS gives to the rest of AWS. */
#pragma once

#include "pools/node.h"

extern const struct service eks_service;
extern const struct service ssm_service;
extern const struct operation_kind eks_operation_kinds[];

/* See pools/driver.h. */
void eks_describe_node(struct call *call, const struct pool *pool, const struct instance *instance, struct node *node);
void eks_resize_pool(struct call *call, struct pool *pool, int count);
void eks_remove_pool(struct call *call, struct pool *pool);
void eks_recover_pool(struct call *call, struct pool *pool);

/* The node groups and self-managed groups of the call's account and region. */
struct pool *eks_pools(struct call *call);
