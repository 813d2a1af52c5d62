/*
 * Which nodes a cluster has, and since which resource version.
 *
 * Nodes are derived, so nothing tells when one changes. Instead each look at the cluster renders one sample of every
 * cohort and compares its hash with that of the last look. The hashes are all that is stored, which is why an idle pool
 * costs the same at any size.
 */
#pragma once

#include "kube/entry.h"
#include "kube/site.h"

struct cohorts roster_cohorts(struct site *site);

/* Without users' edits. */
struct entries roster_entries(struct site *site);
