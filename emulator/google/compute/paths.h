/* Taking the paths of Compute's resources apart, and putting them together from a request. */
#pragma once

#include "google/api.h"
#include "google/compute/compute.h"

#define COMPUTE_V1_LINKS GOOGLE_COMPUTE_LINKS "v1/"

/* Of "projects/P/regions/R/routers/N": "regions/R" and "routers". NULL for what is no resource's path. */
const char *compute_scope_of(const char *path);
const char *compute_collection_of(const char *path);

/* The path in a URL or a partial URL that names the project; else NULL. */
const char *compute_path_of_link(const char *link);

/* The scope that the route names. */
NEVER_NULL const char *compute_call_scope(const struct call *call);

/* The v1 URL of something in the call's project: compute_project_link(call, "zones/%s", zone). */
NEVER_NULL PRINTF(2) const char *compute_project_link(const struct call *call, const char *format, ...);

/* Sets `region` or `zone` to the URL of the scope in which `path` lies. */
void compute_set_location(const struct call *call, cJSON *document, const char *path);

/* An id of 19 digits that fits an int64. */
NEVER_NULL const char *compute_new_id(struct random *random);

/* The members that all of Compute's fixed things have, such as zones. Their ids need no storing. */
NEVER_NULL cJSON *compute_fixed_resource(const char *kind, const char *link);
