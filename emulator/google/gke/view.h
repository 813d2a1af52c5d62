/* Derives a pool's neutral view from its document. */
#pragma once

#include "google/gke/plan.h"

/* Fills in all but the state and the instances. A zone that is new to the pool gets the size of the others. */
void gke_derive_view(const struct plan *plan, struct pool *view);

/* Google's name for something in the view's spelling, by a table of `spellings` in fixtures/gke.json; or NULL. */
const char *gke_translate(const char *table, const char *name);

/* "standard", "spot", "preemptible" or "flex-start". */
NEVER_NULL const char *gke_provisioning(const cJSON *pool);
