#include "google/cloud.h"

#include "google/api.h"

static const struct service other = {
    .name = "google",
    .cloud = &google_cloud,
    .routes = no_routes,
    .dialect = google_dialect,
    .render_problem = google_render_problem,
};

static const struct service *select_service(UNUSED const struct request *request, bool by_host)
{
    return by_host ? &other : NULL;
}

const struct cloud google_cloud = {
    .name = "gke",
    .domains = (const char *const[]){"googleapis.com", "accounts.google.com", "gke.goog", NULL},
    .services = (const struct service *const[]){&other, NULL},
    .select = select_service,
};
