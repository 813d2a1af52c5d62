#include "sync/writes.h"

#include "base/map.h"
#include "base/moment.h"
#include "base/text.h"
#include "kube/members.h"
#include "kube/patch.h"
#include "kube/pods.h"

#define SOURCE "drypool/source"
#define WRITTEN "drypool/last-written"

/* The API server puts it on every new node, and without a controller manager nothing takes it off. */
#define NOT_READY "node.kubernetes.io/not-ready:NoSchedule"

static cJSON *essence(const cJSON *wanted)
{
    return json_build(
        "{uid: %s, merged: {metadata: {labels: %p, annotations: %p}, spec: {unschedulable: %p}}, taints: %p, status: %p}",
        json_string(wanted, "metadata.uid"), json_get(wanted, "metadata.labels"),
        json_get(wanted, "metadata.annotations"), json_get(wanted, "spec.unschedulable"),
        json_get(wanted, "spec.taints"), json_get(wanted, "status"));
}

static cJSON *last_written(const cJSON *real)
{
    const char *text = text_or(object_annotation(real, WRITTEN), "");
    const char *fault;

    return json_parse(text, text_length(text), &fault);
}

static void annotate(cJSON *node, const char *key, const char *text)
{
    json_put(json_object_at(node, "metadata.annotations"), key, json_new_string(text));
}

void writes_mark(cJSON *object, const char *source)
{
    annotate(object, SOURCE, source);
}

const char *writes_source_of(const cJSON *real)
{
    return object_annotation(real, SOURCE);
}

bool writes_mirrors(const cJSON *real, const cJSON *wanted)
{
    return json_is(last_written(real), "uid", json_string(wanted, "metadata.uid"));
}

cJSON *writes_labels_of_others(const cJSON *real)
{
    return patch_between(json_get(last_written(real), "merged.metadata.labels"), json_get(real, "metadata.labels"));
}

cJSON *writes_new_node(const cJSON *wanted, const char *source)
{
    cJSON *node = json_copy(wanted);

    json_remove(node, "metadata.uid");
    json_remove(node, "metadata.resourceVersion");
    json_remove(node, "metadata.creationTimestamp");
    writes_mark(node, source);
    annotate(node, WRITTEN, json_print(essence(wanted)));
    return node;
}

cJSON *writes_status_patch(const cJSON *real, const cJSON *wanted)
{
    const cJSON *status = json_get(wanted, "status");
    cJSON *changes = patch_between(json_get(last_written(real), "status"), status);

    /* A controller manager may have taken the node for lost. */
    if (node_is_ready(real) != node_is_ready(wanted))
        json_set(changes, "conditions", json_get(status, "conditions"));
    if (json_first(changes) == NULL)
        return NULL;
    return json_build("{metadata: {resourceVersion: %s}, status: %p}", json_string(real, "metadata.resourceVersion"),
                      changes);
}

static struct map index_taints(const cJSON *taints)
{
    struct map index = {0};

    JSON_EACH (taint, taints)
        map_put(&index, taint_identity(taint), taint);
    return index;
}

/* The real ones, changed as drypool's have changed since they were last written. */
static cJSON *merge_taints(const cJSON *real, const cJSON *written, const cJSON *wanted)
{
    struct map before = index_taints(written);
    struct map after = index_taints(wanted);
    cJSON *taints = json_new_array();

    JSON_EACH (taint, real) {
        const cJSON *now = map_get(&after, taint_identity(taint));

        if (json_equal(map_get(&before, taint_identity(taint)), now) &&
            (now != NULL || !text_equal(taint_identity(taint), NOT_READY)))
            json_append(taints, taint);
    }
    JSON_EACH (taint, wanted) {
        if (!json_equal(map_get(&before, taint_identity(taint)), taint))
            json_append(taints, taint);
    }
    return taints;
}

cJSON *writes_node_patch(const cJSON *real, const cJSON *wanted)
{
    const cJSON *written = last_written(real);
    const cJSON *now = essence(wanted);
    const cJSON *real_taints = json_get(real, "spec.taints");
    const cJSON *taints = merge_taints(real_taints, json_get(written, "taints"), json_get(now, "taints"));

    if (json_equal(written, now) && json_count(taints) == json_count(real_taints))
        return NULL;

    /* The version makes it fail if someone has changed the taints meanwhile: a merge patch replaces the list. */
    cJSON *patch = patch_between(json_get(written, "merged"), json_get(now, "merged"));
    json_set_string(patch, "metadata.resourceVersion", json_string(real, "metadata.resourceVersion"));
    json_set(patch, "spec.taints", taints);
    annotate(patch, WRITTEN, json_print(now));
    return patch;
}

cJSON *writes_lease(const cJSON *real, long long now)
{
    const char *name = json_string(real, "metadata.name");

    return json_build("{apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: {name: %s, ownerReferences: "
                      "[{apiVersion: 'v1', kind: 'Node', name: %s, uid: %s}]}, "
                      "spec: {holderIdentity: %s, leaseDurationSeconds: 40, renewTime: %s}}",
                      name, name, json_string(real, "metadata.uid"), name, moment_format(now, 6));
}

cJSON *writes_running_pod(const cJSON *pod, long long now)
{
    return json_build("{metadata: {uid: %s}, status: %p}", json_string(pod, "metadata.uid"),
                      pods_running_status(pod, now));
}
