/* Access entries and their policies. They are stored, and decide nothing at the cluster's endpoint. */
#pragma once

#include "aws/eks/api.h"

/* Whether the cluster's authentication mode allows any. */
bool access_has_entries(const cJSON *cluster);

/* Makes the caller an administrator of a new cluster. */
void access_admit_creator(struct call *call, const char *cluster_id, const char *cluster_name);

/* Forgets the policies of the entries whose ids have the prefix. */
void access_forget_policies(struct call *call, const char *prefix);
