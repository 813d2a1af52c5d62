#include "google/cloud.h"

#include "google/api.h"
#include "google/neighbours.h"

static const struct service other = {
    .name = "google",
    .cloud = &google_cloud,
    .routes = no_routes,
    .dialect = google_dialect,
    .render_problem = google_render_problem,
};

static const struct service *select_service(const struct request *request, bool by_host)
{
    const struct service *neighbour = google_neighbour_select(request, by_host);

    if (neighbour != NULL)
        return neighbour;
    return by_host ? &other : NULL;
}

const struct cloud google_cloud = {
    .name = "gke",
    .domains = (const char *const[]){"googleapis.com", "accounts.google.com", "gke.goog", NULL},
    .services = (const struct service *const[]){GOOGLE_NEIGHBOUR_SERVICES, &other, NULL},
    .operation_kinds = (const struct operation_kind *const[]){GOOGLE_NEIGHBOUR_OPERATION_KINDS, NULL},
    .select = select_service,
};
