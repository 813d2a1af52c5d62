/* Compute's routes for the resize requests of a pool's instance group. */
#include "google/compute/compute.h"
#include "google/gke/groups.h"
#include "google/gke/names.h"
#include "google/gke/queue.h"
#include "google/gke/sizes.h"
#include "serve/rules.h"
#include "wire/fixture.h"

enum {
    MOST_REQUESTS = 1000, /* Of a pool. */
    LONGEST_RUN_SECONDS = 120 * 24 * 3600,
};

static const char *manager_of(const struct group *group)
{
    return gke_group_path(group->view, group->zone, "instanceGroupManagers");
}

static const char *path_of(const struct group *group, const char *name)
{
    return text_printf("%s/resizeRequests/%s", manager_of(group), name);
}

static cJSON *show(const struct group *group, const cJSON *request)
{
    const char *path = path_of(group, json_string(request, "name"));
    const cJSON *error = json_member(fixture("life/gke/request_errors"), json_string(request, "reason"));
    cJSON *shown = json_build(
        "{kind: 'compute#instanceGroupManagerResizeRequest', id: %s, name: %s, description: %s, creationTimestamp: %s, zone: %s, "
        "resizeBy: %d, state: %s, selfLink: %s}",
        gke_numeric_id(group->view, path), json_string(request, "name"), json_string(request, "description"),
        moment_format(json_long(request, "created", 0), 3),
        compute_link(text_printf("projects/%s/zones/%s", group->view->tenant, group->zone)),
        json_int(request, "nodes", 0), text_upper(json_string(request, "state")), compute_link(path));

    if (json_has(request, "run_seconds"))
        json_set_string(shown, "requestedRunDuration.seconds", text_int(json_long(request, "run_seconds", 0)));
    if (error != NULL)
        json_set(shown, "status.error.errors", json_build("[%p]", (const void *)error));
    return shown;
}

static enum result load(struct call *call, struct group **group, cJSON **request)
{
    TRY(gke_load_group(call, "instanceGroupManagers", group));
    *request = gke_queue_find((*group)->view, (*group)->zone, call_parameter(call, "request"));
    if (*request != NULL)
        return OK;
    TRY(compute_reject_missing(call, path_of(*group, call_parameter(call, "request"))));
    return FAILED;
}

static enum result get_request(struct call *call)
{
    struct group *group;
    cJSON *request;

    TRY(load(call, &group, &request));
    return call_reply(call, 200, show(group, request));
}

static enum result list_requests(struct call *call)
{
    cJSON *items = json_new_array();
    struct group *group;

    TRY(gke_load_group(call, "instanceGroupManagers", &group));
    JSON_EACH (request, group->view->requests) {
        if (json_is(request, "zone", group->zone))
            json_append(items, show(group, request));
    }
    return compute_reply_list(call, "compute#instanceGroupManagerResizeRequestList", items);
}

static enum result check_request(struct call *call, const struct group *group, const char *name, int nodes)
{
    long long seconds = json_long(call->body, "requestedRunDuration.seconds", 0);

    TRY(gke_check_compute_name(call, "resource.name", name));
    if (nodes < 1 || nodes > POOL_MAX_INSTANCES)
        return reject(call, "gke.group.invalid-value", "resource.resizeBy", text_int(nodes),
                      "It must be from 1 to 100,000");
    if (json_has(call->body, "requestedRunDuration") && (seconds < 1 || seconds > LONGEST_RUN_SECONDS))
        return reject(call, "gke.group.invalid-value", "resource.requestedRunDuration", text_int(seconds),
                      "It must be from a second to 120 days");
    if (gke_queue_find(group->view, group->zone, name) != NULL)
        return reject(call, "gke.group.instance-exists", path_of(group, name));
    if (json_count(group->view->requests) >= MOST_REQUESTS)
        return reject(call, "gke.group.invalid-value", "resource.name", name,
                      "drypool keeps 1,000 requests of a pool; delete some");
    return gke_check_group_size(call, group, (long long)gke_target(group->view, group->zone) + nodes);
}

static enum result insert_request(struct call *call)
{
    const char *name = text_or(json_string(call->body, "name"), "");
    int nodes = json_int(call->body, "resizeBy", json_int(call->body, "count", 0));
    struct group *group;

    TRY(gke_load_group(call, "instanceGroupManagers", &group));
    TRY(check_request(call, group, name, nodes));

    cJSON *request = gke_queue_add(call, group->view,
                                   json_build("{name: %s, zone: %s, nodes: %d, description: %s}", name, group->zone,
                                              nodes, text_cut(json_string(call->body, "description"), 2048)));
    if (json_has(call->body, "requestedRunDuration"))
        json_set_int(request, "run_seconds", json_long(call->body, "requestedRunDuration.seconds", 0));
    pool_save(call, group->view);
    return compute_start_operation(
        call, "insert",
        (struct operation){.kind = GKE_QUEUE_INSERT,
                           .target = manager_of(group),
                           .data = json_build("{pool: %s, name: %s, zone: %s}", group->view->id, name, group->zone)});
}

/* Serves cancel, which takes one that waits, and delete, which takes any other. */
static enum result end_request(struct call *call)
{
    const char *verb = text_tail(call->route->operation, '.');
    bool cancels = text_equal(verb, "cancel");
    struct group *group;
    cJSON *request;

    TRY(load(call, &group, &request));

    const char *path = path_of(group, json_string(request, "name"));
    if (text_among(json_string(request, "state"), "creating|accepted") != cancels)
        return reject(call, "gke.resize-request.state", verb, path, text_upper(json_string(request, "state")));
    if (cancels)
        gke_queue_end(call, group->view, request, "cancelled", "RequestWasCancelled");
    else
        json_detach(group->view->requests, request);
    pool_save(call, group->view);
    return compute_start_operation(call, verb, (struct operation){.target = manager_of(group)});
}

#define API "compute.instanceGroupManagerResizeRequests"
#define REQUESTS COMPUTE_ROOT "/zones/{zone}/instanceGroupManagers/{group}/resizeRequests"

const struct route gke_resize_request_routes[] = {
    {API ".insert", "POST", REQUESTS, insert_request, ROUTE_RULES},
    {API ".list", "GET", REQUESTS, list_requests, ROUTE_RULES},
    {API ".get", "GET", REQUESTS "/{request}", get_request, ROUTE_RULES},
    {API ".cancel", "POST", REQUESTS "/{request}/cancel", end_request, ROUTE_RULES},
    {API ".delete", "DELETE", REQUESTS "/{request}", end_request, ROUTE_RULES},
    {0},
};
