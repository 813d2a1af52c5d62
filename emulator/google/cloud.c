#include "google/cloud.h"

#include "google/api.h"
#include "google/gke/gke.h"
#include "google/gke/life.h"
#include "google/gke/queue.h"
#include "google/neighbours.h"
#include "pools/driver.h"
#include "wire/path.h"

#define NEIGHBOURS                                                                                   \
    &artifact_registry_service, &cloud_billing_service, &compute_service, &google_iam_service,       \
        &google_projects_service, &google_sign_in_service, &service_usage_service, &storage_service, \
        &google_kms_service, &pubsub_service, &secret_manager_service, &iam_credentials_service

static const struct service *const neighbours[] = {NEIGHBOURS};

static const struct service other = {
    .name = "google",
    .cloud = &google_cloud,
    .routes = no_routes,
    .dialect = google_dialect,
    .render_problem = google_render_problem,
};

static bool has_route(const struct service *service, const struct request *request)
{
    for (const struct route *const *table = service->routes; *table != NULL; table++) {
        for (const struct route *route = *table; route->operation != NULL; route++) {
            if (text_equal(route->method, request->method) && path_matches(route->path, request->segments, false, NULL))
                return true;
        }
    }
    return false;
}

/* NULL for a request that is for none of them. */
static const struct service *select_neighbour(const struct request *request, bool by_host)
{
    const char *label = text_head(request->host, '.');
    bool shared_host = !by_host || text_among(label, "www|accounts|openidconnect");

    if (shared_host && text_equal(strings_at(request->segments, 0), "compute"))
        return &compute_service;

    if (by_host && text_equal(label, "storage") &&
        !text_among(strings_at(request->segments, 0), "storage|upload|download"))
        return &storage_xml_service;

    /* Artifact Registry's operations have the same paths as GKE's, and only their names differ. */
    if (shared_host && text_equal(strings_at(request->segments, 5), "operations") &&
        !text_starts(strings_at(request->segments, 6), "ar-"))
        return NULL;
    for (size_t i = 0; i < COUNT(neighbours); i++) {
        if (shared_host ? has_route(neighbours[i], request) : text_equal(label, neighbours[i]->name))
            return neighbours[i];
    }
    return NULL;
}

static const struct service *select_service(const struct request *request, bool by_host)
{
    const struct service *neighbour = select_neighbour(request, by_host);

    if (neighbour != NULL)
        return neighbour;
    if (by_host ? text_matches(request->host, "container.*googleapis.com") : gke_owns_path(request))
        return &gke_service;
    return by_host ? &other : NULL;
}

static const struct pool_driver pools = {
    .describe_node = gke_describe_node,
    .address_range = gke_address_range,
    .resize = gke_resize_pool,
    .remove = gke_remove_pool,
    .recover = gke_recover_pool,
    .before_store = gke_lease_all,
    .life_facts = gke_life_facts,
    .announce = gke_announce,
    .lose = gke_lose,
    .renew = gke_renew,
    .befall = gke_befall,
    .enqueue = gke_enqueue,
    .dequeue = gke_dequeue,
};

const struct cloud google_cloud = {
    .name = "gke",
    .domains = (const char *const[]){"googleapis.com", "accounts.google.com", "gke.goog", NULL},
    .services = (const struct service *const[]){&gke_service, NEIGHBOURS, &storage_xml_service, &other, NULL},
    .operation_kinds = (const struct operation_kind *const[]){gke_operation_kinds, compute_operation_kinds, NULL},
    .select = select_service,
    .pools = &pools,
};
