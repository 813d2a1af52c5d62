/* A cluster's Nodes with what users did to them. Only the difference from the derived Node is stored. */
#pragma once

#include "kube/devices.h"
#include "kube/entry.h"
#include "kube/site.h"

struct entries nodes_entries(struct site *site);
NEVER_NULL cJSON *nodes_object(const struct site *site, const struct entry *entry);
NEVER_NULL struct equipment *nodes_equipment(const struct site *site, const struct entry *entry);
bool nodes_any_edited(const struct site *site);
bool nodes_any_removed(struct call *call, const char *cluster_id);

/* Makes the Node read as `wanted`, while what was not changed goes on following the pool. */
void nodes_edit(struct site *site, struct entry *entry, const cJSON *wanted, const cJSON *applied);

/* The instance stays, as on a real cluster, where a kubelet registers only when it starts. */
void nodes_remove(struct site *site, const struct entry *entry);
