/* Lists and tables, in memory that does not grow with their length: a long one is sent piece by piece. */
#pragma once

#include "kube/query.h"

/* Answers with what the query selects in each of a list of clusters. Reads `limit` and `continue` from the URL. */
MUST_CHECK enum result listing_reply(struct call *call, const struct cluster *clusters, const struct query *query);
