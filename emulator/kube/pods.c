#include "kube/pods.h"

#include <math.h>

#include "kube/members.h"
#include "kube/nodes.h"
#include "kube/placement.h"
#include "kube/provisioning.h"
#include "kube/quantity.h"
#include "pools/node.h"

/* For each node, {pod's uid: {resource: thousandths}}. */
#define USAGE "_node-usage"

static double amount(const cJSON *amounts, const char *resource)
{
    return json_number(json_member(amounts, resource), "", 0);
}

static void default_requests(cJSON *containers)
{
    JSON_EACH (container, containers) {
        if (json_has(container, "resources.limits"))
            json_fill(json_object_at(container, "resources.requests"), json_get(container, "resources.limits"));
    }
}

/* Containers run together, and init containers each alone before them. */
static cJSON *needs_of(const cJSON *pod)
{
    cJSON *needs = json_build("{pods: 1000}");

    JSON_EACH (container, json_get(pod, "spec.containers")) {
        JSON_EACH (request, json_get(container, "resources.requests"))
            json_put(needs, request->string,
                     cJSON_CreateNumber(amount(needs, request->string) + quantity_milli(request)));
    }
    JSON_EACH (container, json_get(pod, "spec.initContainers")) {
        JSON_EACH (request, json_get(container, "resources.requests"))
            json_put(needs, request->string,
                     cJSON_CreateNumber(fmax(amount(needs, request->string), quantity_milli(request))));
    }
    return needs;
}

static cJSON *usage_of(struct site *site, const char *node)
{
    cJSON *usage = site_get(site, USAGE, node);

    return usage != NULL ? usage : json_new_object();
}

/* NULL needs give the room back. */
static void book(struct site *site, const cJSON *pod, const cJSON *needs)
{
    const char *node = text_or(json_string(pod, "spec.nodeName"), NULL);

    if (node == NULL)
        return;

    cJSON *usage = usage_of(site, node);
    json_put(usage, text_or(json_string(pod, "metadata.uid"), ""), needs);
    if (json_first(usage) != NULL)
        site_put(site, USAGE, node, usage);
    else
        site_delete(site, USAGE, node);
}

static bool has_room(const cJSON *node, const cJSON *usage, const cJSON *needs)
{
    JSON_EACH (need, needs) {
        double room = quantity_milli(json_member(json_get(node, "status.allocatable"), need->string));

        JSON_EACH (other, usage)
            room -= amount(other, need->string);
        if (need->valuedouble > fmax(room, 0))
            return false;
    }
    return true;
}

long long pods_that_fit(const cJSON *node, const cJSON *template)
{
    cJSON *pod = json_copy(template);
    double count = POOL_MAX_INSTANCES;

    default_requests(json_get(pod, "spec.containers"));
    default_requests(json_get(pod, "spec.initContainers"));
    JSON_EACH (need, needs_of(pod)) {
        if (need->valuedouble > 0)
            count =
                fmin(count, fmax(quantity_milli(json_member(json_get(node, "status.allocatable"), need->string)), 0) /
                                need->valuedouble);
    }
    return (long long)count;
}

static bool admits(const cJSON *node, const cJSON *spec)
{
    return node_is_ready(node) &&
           (json_is(spec, "nodeName", object_name(node)) ||
            (!json_bool(node, "spec.unschedulable") && placement_admits(placement_of(node), spec)));
}

static bool fits(struct site *site, const struct entry *entry, const cJSON *spec, const cJSON *needs)
{
    struct arena scratch = {0};
    struct arena *outer = arena_enter(&scratch);
    const cJSON *usage = usage_of(site, entry->key);

    /* The sample spares making a node that nobody has edited and that is full. */
    bool promising = entry->record != NULL || has_room(entry->cohort->sample, usage, needs);
    const cJSON *node = promising ? nodes_object(site, entry) : NULL;
    bool result = promising && has_room(node, usage, needs) && admits(node, spec);
    arena_enter(outer);
    arena_release(&scratch);
    return result;
}

static struct entries nodes_of(struct site *site)
{
    if (site->nodes == NULL) {
        site->nodes = NEW(struct entries);
        *site->nodes = nodes_entries(site);
    }
    return *site->nodes;
}

/* NULL if there is none. */
static const char *find_node(struct site *site, const cJSON *spec, const cJSON *needs)
{
    struct entries nodes = nodes_of(site);
    const char *named = text_or(json_string(spec, "nodeName"), NULL);

    for (size_t i = 0; i < nodes.count; i++) {
        if ((named == NULL || text_equal(named, nodes.items[i].key)) && fits(site, &nodes.items[i], spec, needs))
            return nodes.items[i].key;
    }
    return NULL;
}

cJSON *pods_running_status(const cJSON *pod, long long now)
{
    static const char *const reached[] = {"PodScheduled", "Initialized", "ContainersReady", "Ready"};
    const char *time = moment_format(now, 0);
    cJSON *status = json_build("{phase: 'Running', startTime: %s}", time);

    for (size_t i = 0; i < COUNT(reached); i++)
        json_append(json_array_at(status, "conditions"),
                    json_build("{type: %s, status: 'True', lastTransitionTime: %s}", reached[i], time));
    JSON_EACH (container, json_get(pod, "spec.initContainers"))
        json_append(json_array_at(status, "initContainerStatuses"),
                    json_build("{name: %s, image: %s, imageID: '', ready: true, restartCount: 0, "
                               "state: {terminated: {exitCode: 0, reason: 'Completed'}}}",
                               json_string(container, "name"), json_string(container, "image")));
    JSON_EACH (container, json_get(pod, "spec.containers"))
        json_append(json_array_at(status, "containerStatuses"),
                    json_build("{name: %s, image: %s, imageID: '', ready: true, started: true, restartCount: 0, "
                               "state: {running: {startedAt: %s}}}",
                               json_string(container, "name"), json_string(container, "image"), time));
    return status;
}

/* The status of a pod that the scheduler placed and the node's device plugin then refuses; or NULL. */
static cJSON *refusal_of(struct site *site, const cJSON *pod, const char *node)
{
    static const char *const lists[] = {"spec.initContainers", "spec.containers"};
    struct strings limited = nodes_equipment(site, entries_find(nodes_of(site), node))->one_at_most;

    for (size_t i = 0; i < COUNT(lists); i++) {
        JSON_EACH (container, json_get(pod, lists[i])) {
            JSON_EACH (request, json_get(container, "resources.requests")) {
                double count = quantity_milli(request) / 1000;

                if (count > 1 && strings_has(limited, request->string))
                    return json_build("{phase: 'Failed', reason: 'UnexpectedAdmissionError', message: %s}",
                                      text_printf("%s: maximum request size for shared resources is 1; found %.0f",
                                                  request->string, count));
            }
        }
    }
    return NULL;
}

static void place(struct site *site, cJSON *pod)
{
    const cJSON *needs = needs_of(pod);
    const char *node = find_node(site, json_get(pod, "spec"), needs);
    const cJSON *refusal = node != NULL ? refusal_of(site, pod, node) : NULL;

    if (node != NULL)
        json_set_string(pod, "spec.nodeName", node);
    if (refusal != NULL) {
        json_set(pod, "status", refusal);
    } else if (node != NULL) {
        json_set(pod, "status", pods_running_status(pod, site_now(site->call)));
        book(site, pod, needs);

        /* Helm waits until its hooks have ended. */
        if (object_annotation(pod, "helm.sh/hook") != NULL)
            json_set_string(pod, "status.phase", "Succeeded");
    } else if (text_blank(json_string(pod, "spec.nodeName")) && !json_has(pod, "status.conditions")) {
        json_set(pod, "status.conditions",
                 json_build("[{type: 'PodScheduled', status: 'False', reason: 'Unschedulable', lastTransitionTime: %s, "
                            "message: 'drypool finds no node that admits the pod and has room for its requests'}]",
                            site_time(site)));
    }
}

void pods_complete(struct site *site, cJSON *pod, const cJSON *old)
{
    default_requests(json_get(pod, "spec.containers"));
    default_requests(json_get(pod, "spec.initContainers"));
    if (old == NULL)
        provisioning_steer(site, pod);
    if (!text_blank(json_string(old, "spec.nodeName")))
        json_set(pod, "spec.nodeName", json_get(old, "spec.nodeName"));
    if (pods_is_waiting(pod))
        place(site, pod);
    if (text_among(json_string(pod, "status.phase"), "Succeeded|Failed"))
        pods_release(site, pod);
}

bool pods_is_waiting(const cJSON *pod)
{
    return json_is(pod, "status.phase", "Pending") && !json_has(pod, "status.startTime") &&
           !json_has(pod, "spec.schedulingGates") &&
           (json_is(pod, "spec.schedulerName", "default-scheduler") || json_has(pod, "spec.nodeName"));
}

bool pods_lost_node(struct site *site, const cJSON *pod)
{
    const char *node = text_or(json_string(pod, "spec.nodeName"), NULL);

    if (node == NULL || !json_has(pod, "status.startTime"))
        return false;

    const struct entry *entry = entries_find(nodes_of(site), node);
    return entry == NULL || node_evicts(entry->cohort->pool, entry->cohort->run);
}

void pods_release(struct site *site, const cJSON *pod)
{
    book(site, pod, NULL);
}
