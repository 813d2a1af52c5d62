#include "sync/mirror.h"

#include "base/codec.h"
#include "base/map.h"
#include "base/moment.h"
#include "base/text.h"
#include "kube/members.h"
#include "sync/writes.h"

#define NODES "/api/v1/nodes"
#define LEASES "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"

/* A controller manager takes a node for lost after 40 s or more. */
#define LEASE_INTERVAL (10 * SECOND)

static const char *path_of(const char *collection, const cJSON *object)
{
    return text_printf("%s/%s", collection, percent_encode(object_name(object)));
}

static bool is_own(const struct mirror *mirror, const cJSON *node)
{
    return text_equal(writes_source_of(node), mirror->source);
}

cJSON *mirror_submit(struct mirror *mirror, const char *method, const char *path, const char *type, const cJSON *body)
{
    cJSON *answer = remote_send(mirror->remote, method, path, type, body);

    if (answer == NULL && mirror->remote->status != 404 && mirror->remote->status != 409)
        mirror->fault = text_or(mirror->fault, mirror->remote->fault);
    return answer;
}

static cJSON *list(struct mirror *mirror, const char *path)
{
    cJSON *items = remote_list(mirror->remote, path);

    if (items == NULL)
        mirror->fault = text_or(mirror->fault, mirror->remote->fault);
    return items;
}

/* At once, and only if it is still the object that was read. */
static void discard(struct mirror *mirror, const char *path, const cJSON *object)
{
    mirror_submit(mirror, "DELETE", path, NULL,
                  json_build("{gracePeriodSeconds: 0, preconditions: {uid: %s}}", json_string(object, "metadata.uid")));
}

/* The status goes first: the annotation that says all is written comes with the second patch. */
static void update_node(struct mirror *mirror, const cJSON *real, const cJSON *wanted)
{
    const char *path = path_of(NODES, real);
    const cJSON *status = writes_status_patch(real, wanted);

    if (status != NULL)
        real = mirror_submit(mirror, "PATCH", text_printf("%s/status", path), STRATEGIC_PATCH, status);

    const cJSON *patch = real != NULL ? writes_node_patch(real, wanted) : NULL;
    if (patch != NULL)
        mirror_submit(mirror, "PATCH", path, MERGE_PATCH, patch);
}

static void renew_lease(struct mirror *mirror, const cJSON *node)
{
    mirror_submit(mirror, "PATCH", text_printf("%s?fieldManager=drypool&force=true", path_of(LEASES, node)),
                  APPLY_PATCH, writes_lease(node, moment_now()));
}

/* Both map names to nodes: the mirror's, and those of them that have just gone. */
static void tend_pods(struct mirror *mirror, const struct map *own, const struct map *leaving)
{
    JSON_EACH (pod, own->count > 0 ? list(mirror, "/api/v1/pods?fieldSelector=spec.nodeName!%3D") : NULL) {
        const char *node_name = text_or(json_string(pod, "spec.nodeName"), "");
        const cJSON *node = map_get(own, node_name);
        const char *namespace = percent_encode(text_or(json_string(pod, "metadata.namespace"), ""));
        const char *path = path_of(text_printf("/api/v1/namespaces/%s/pods", namespace), pod);

        if (node == NULL)
            continue;
        if (json_has(pod, "metadata.deletionTimestamp") || map_get(leaving, node_name) != NULL)
            discard(mirror, path, pod);
        else if (json_is(pod, "status.phase", "Pending") && node_is_ready(node))
            mirror_submit(mirror, "PATCH", text_printf("%s/status", path), STRATEGIC_PATCH,
                          writes_running_pod(pod, moment_now()));
    }
}

/* Returns the node as it is wanted after what others did to its mirror, or NULL if they deleted that. */
static const cJSON *tell_origin(struct mirror *mirror, const cJSON *real, const cJSON *wanted)
{
    const char *uid = text_or(json_string(wanted, "metadata.uid"), "");
    const cJSON *labels = real != NULL ? writes_labels_of_others(real) : NULL;

    if (real == NULL && map_get(&mirror->mirrored, uid) != NULL) {
        remote_send(mirror->origin, "DELETE", path_of(NODES, wanted), NULL, NULL);
        return NULL;
    }
    if (json_first(labels) == NULL)
        return wanted;
    return remote_send(mirror->origin, "PATCH", path_of(NODES, wanted), MERGE_PATCH,
                       json_build("{metadata: {labels: %p}}", labels));
}

static void note_mirrored(struct mirror *mirror, struct strings uids)
{
    arena_release(&mirror->arena);
    mirror->mirrored = (struct map){0};

    struct arena *outer = arena_enter(&mirror->arena);
    STRINGS_EACH (uid, uids)
        map_add(&mirror->mirrored, text_copy(uid));
    arena_enter(outer);
}

/* Returns whether it has a mirror now. */
static bool keep_node(struct mirror *mirror, const cJSON *real, const cJSON *wanted, bool renews)
{
    if (real != NULL && !is_own(mirror, real)) {
        mirror->fault =
            text_or(mirror->fault,
                    text_printf("the node %s exists and is not this sync's, so it is left alone", object_name(real)));
        return false;
    }
    if (mirror->origin != NULL && (wanted = tell_origin(mirror, real, wanted)) == NULL)
        return false;
    if (real == NULL) {
        real = mirror_submit(mirror, "POST", NODES, NULL, writes_new_node(wanted, mirror->source));
        renews = true;
    }
    if (real == NULL)
        return false;
    update_node(mirror, real, wanted);
    if (renews)
        renew_lease(mirror, real);
    return true;
}

enum result mirror_round(struct mirror *mirror, const cJSON *wanted)
{
    struct map wanted_by_name = {0};
    struct map real_by_name = {0};
    struct map own = {0};
    struct map leaving = {0};
    struct strings kept = {0};
    bool renews = moment_monotonic() - mirror->leases_renewed >= LEASE_INTERVAL;

    mirror->fault = NULL;

    const cJSON *reals = list(mirror, NODES "?");
    if (reals == NULL)
        return FAILED;
    JSON_EACH (node, wanted)
        map_put(&wanted_by_name, object_name(node), node);
    JSON_EACH (real, reals) {
        map_put(&real_by_name, object_name(real), real);
        if (is_own(mirror, real))
            map_put(&own, object_name(real), real);
        if (is_own(mirror, real) && !writes_mirrors(real, map_get(&wanted_by_name, object_name(real))))
            map_put(&leaving, object_name(real), real);
    }
    mirror->leases_renewed = renews ? moment_monotonic() : mirror->leases_renewed;
    JSON_EACH (real, reals) {
        if (map_get(&leaving, object_name(real)) != NULL) {
            discard(mirror, path_of(NODES, real), real);
            mirror_submit(mirror, "DELETE", path_of(LEASES, real), NULL, NULL);
        }
    }

    /* After the nodes have gone, so that nothing new is bound to them. */
    tend_pods(mirror, &own, &leaving);
    JSON_EACH (node, wanted) {
        if (map_get(&leaving, object_name(node)) == NULL && mirror->remote->status != 0 &&
            keep_node(mirror, map_get(&real_by_name, object_name(node)), node, renews))
            strings_add(&kept, json_string(node, "metadata.uid"));
    }
    mirror->nodes = (int)kept.count;
    if (mirror->origin != NULL)
        note_mirrored(mirror, kept);
    return mirror->fault == NULL ? OK : FAILED;
}

enum result mirror_find_strangers(struct mirror *mirror, struct strings *names)
{
    const cJSON *reals = list(mirror, NODES "?");

    JSON_EACH (real, reals) {
        if (!is_own(mirror, real))
            strings_add(names, object_name(real));
    }
    return reals != NULL ? OK : FAILED;
}
