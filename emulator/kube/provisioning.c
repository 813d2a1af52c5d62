#include "kube/provisioning.h"

#include "kube/members.h"
#include "kube/node_object.h"
#include "kube/objects.h"
#include "kube/placement.h"
#include "kube/pods.h"
#include "pools/driver.h"
#include "pools/state.h"
#include "serve/clock.h"
#include "wire/fixture.h"

#define BOOKING (10 * MINUTE)

/* {class, taint, label}, or NULL if the cloud has no queue. */
static const cJSON *queue_of(const struct site *site)
{
    return fixture("life/%s/queue", site->cluster->cloud);
}

static const char *request_name(const char *namespace, const char *name)
{
    return text_printf("%s-%016llx", text_replace(text_cut(text_printf("pr-%s-%s", namespace, name), 44), ".", "-"),
                       (unsigned long long)random_hash(text_printf("%s/%s", namespace, name)));
}

static const char *name_for(const cJSON *object)
{
    return request_name(json_string(object, "metadata.namespace"), json_string(object, "metadata.name"));
}

/* The pool that has the object's request, or NULL. */
static struct pool *find_pool(const struct site *site, const cJSON *object)
{
    POOLS_EACH (pool, site_pools(site)) {
        if (json_find(pool->requests, "name", name_for(object)) != NULL)
            return pool;
    }
    return NULL;
}

/* [{count, pod}]; NULL while a template is missing. */
static cJSON *pod_sets_of(struct site *site, const cJSON *object)
{
    cJSON *sets = json_new_array();

    JSON_EACH (set, json_get(object, "spec.podSets")) {
        const struct entry *template =
            objects_find(site, kind_built_in("podtemplates"), json_string(object, "metadata.namespace"),
                         text_or(json_string(set, "podTemplateRef.name"), ""));

        if (template == NULL)
            return NULL;
        json_append(sets, json_build("{count: %d, pod: %p}", json_int(set, "count", 0),
                                     json_get(template->record, "object.template")));
    }
    return sets;
}

/* A node that the pool would add, without the taints whose tolerations a pod is given on admission. */
static cJSON *future_node(const struct site *site, const struct pool *pool)
{
    struct pool *trial = pool_trial(pool);

    trial->run_count = 0;
    instances_add(site->call, trial, strings_at(pool->zones, 0), 1, NULL);
    trial->runs[0].joined = 1;

    cJSON *node = json_first(node_objects_of_pool(site->call, trial));
    cJSON *taints = json_get(node, "spec.taints");
    JSON_EACH (taint, taints) {
        const char *key = json_string(taint, "key");

        if (json_is(queue_of(site), "taint", key) || json_member(json_get(node, "status.allocatable"), key) != NULL)
            json_detach(taints, taint);
    }
    return node;
}

/* How many more nodes the pool needs for the pods; 0 if they do not belong there, or would pass its maximum. */
static int nodes_needed(const struct site *site, const struct pool *pool, const cJSON *sets)
{
    const cJSON *node = future_node(site, pool);
    long long nodes = 0;

    JSON_EACH (set, sets) {
        long long each = placement_admits(placement_of(node), json_get(set, "pod.spec"))
                             ? pods_that_fit(node, json_get(set, "pod"))
                             : 0;

        if (each == 0)
            return 0;
        nodes += (most(json_int(set, "count", 0), 0) + each - 1) / each;
    }
    return nodes + pool->count + pool->queued <=
                   (pool->autoscaling ? least(pool->max_count, POOL_MAX_INSTANCES) : POOL_MAX_INSTANCES)
               ? (int)nodes
               : 0;
}

/* Returns the pool that took the request, or NULL. */
static struct pool *enqueue(const struct site *site, const cJSON *object, const cJSON *sets)
{
    long long seconds =
        json_long(object, "spec.parameters.maxRunDurationSeconds", json_long(queue_of(site), "run_seconds", 0));

    POOLS_EACH (pool, site_pools(site)) {
        struct call *owner = pool_owner(site->call->emulator, pool);
        bool queues = json_find(pool->taints, "key", json_string(queue_of(site), "taint")) != NULL &&
                      pool_state(owner, pool) != POOL_CREATING && pool_state(owner, pool) != POOL_DELETING;
        int nodes = queues ? nodes_needed(site, pool, sets) : 0;

        if (nodes > 0) {
            owner->cloud->pools->enqueue(
                owner, pool,
                json_build("{name: %s, label: %s, nodes: %d, run_seconds: %lld}", name_for(object), name_for(object),
                           nodes, least(most(seconds, 1), json_long(queue_of(site), "run_seconds", 0))));
            return pool;
        }
    }
    return NULL;
}

static void reach(cJSON *object, const char *type, const char *reason, const char *message, long long time)
{
    cJSON *conditions = json_array_at(object, "status.conditions");

    if (json_find(conditions, "type", type) == NULL)
        json_append(conditions,
                    json_build("{type: %s, status: 'True', reason: %s, message: %s, lastTransitionTime: %s}", type,
                               reason, message, moment_format(time, 0)));
}

static void show_request(struct site *site, cJSON *object, const struct pool *pool)
{
    const cJSON *request = json_find(pool->requests, "name", name_for(object));
    long long ended = json_long(request, "ended", 0);

    json_set(object, "status.provisioningClassDetails",
             json_build("{ResizeRequestName: %s, NodePoolName: %s, SelectedZone: %s}", name_for(object), pool->name,
                        json_string(request, "zone")));
    reach(object, "Accepted", "Accepted", "", json_long(request, "created", 0));
    if (json_has(request, "reason"))
        reach(object, "Failed", json_string(request, "reason"), "", ended);
    if (!json_is(request, "state", "succeeded"))
        return;
    reach(object, "Provisioned", "Provisioned", "", ended);
    if (clock_has_reached(site->call, ended + BOOKING))
        reach(object, "BookingExpired", "BookingExpired", "", ended + BOOKING);
}

void provisioning_complete(struct site *site, cJSON *object, UNUSED const cJSON *old)
{
    const cJSON *conditions = json_get(object, "status.conditions");

    if (queue_of(site) == NULL ||
        !json_is(object, "spec.provisioningClassName", json_string(queue_of(site), "class")) ||
        json_find(conditions, "type", "Failed") != NULL)
        return;

    struct pool *pool = find_pool(site, object);
    bool is_new = pool == NULL && json_find(conditions, "type", "Accepted") == NULL;
    const cJSON *sets = is_new ? pod_sets_of(site, object) : NULL;
    if (sets != NULL)
        pool = enqueue(site, object, sets);
    if (pool != NULL)
        show_request(site, object, pool);
    else if (sets != NULL)
        reach(object, "Failed", "NoPoolFits",
              "drypool finds no pool with queued provisioning that admits the pods and may grow by enough",
              clock_now(site->call));
    else if (!is_new && json_find(conditions, "type", "Provisioned") == NULL)
        reach(object, "Failed", "RequestWasCancelled", "", clock_now(site->call));
}

void provisioning_release(struct site *site, const cJSON *object)
{
    struct pool *pool = queue_of(site) != NULL ? find_pool(site, object) : NULL;

    if (pool != NULL) {
        struct call *owner = pool_owner(site->call->emulator, pool);

        owner->cloud->pools->dequeue(owner, pool, name_for(object));
    }
}

void provisioning_steer(const struct site *site, cJSON *pod)
{
    const char *name = object_annotation(pod, "autoscaling.x-k8s.io/consume-provisioning-request");
    const cJSON *queue = queue_of(site);

    if (name == NULL || queue == NULL ||
        !json_is(queue, "class", object_annotation(pod, "autoscaling.x-k8s.io/provisioning-class-name")))
        return;
    json_append(json_array_at(pod, "spec.tolerations"),
                json_build("{key: %s, operator: 'Exists', effect: 'NoSchedule'}", json_string(queue, "taint")));
    json_put(json_object_at(pod, "spec.nodeSelector"), json_string(queue, "label"),
             json_new_string(request_name(json_string(pod, "metadata.namespace"), name)));
}
