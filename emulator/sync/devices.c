#include "sync/devices.h"

#include "base/codec.h"
#include "base/map.h"
#include "base/random.h"
#include "base/text.h"
#include "kube/members.h"
#include "sync/writes.h"

#define API "/apis/resource.k8s.io/v1/"
#define SPEC_HASH "drypool/spec-hash"

/* Without its owner, whose uid is another in the real server. */
static cJSON *to_write(const struct mirror *mirror, const cJSON *wanted, const cJSON *real)
{
    const cJSON *spec = json_get(wanted, "spec");
    cJSON *object = json_build(
        "{metadata: {name: %s, resourceVersion: %s, labels: %p, annotations: {%s: %s}}, spec: %p}", object_name(wanted),
        json_string(real, "metadata.resourceVersion"), json_get(wanted, "metadata.labels"), SPEC_HASH,
        text_printf("%llx", (unsigned long long)random_hash(json_print(spec))), (const void *)spec);

    writes_mark(object, mirror->source);
    return object;
}

/* What is there already and is not the mirror's is left alone. */
static void keep_collection(struct mirror *mirror, const char *collection, const cJSON *wanted)
{
    const cJSON *reals = remote_list(mirror->remote, text_printf("%s?", collection));
    struct map wanted_by_name = {0};
    struct map real_names = {0};

    if (reals == NULL) {
        bool is_denied = mirror->remote->status == 404 || mirror->remote->status == 403;

        /* A server without DRA, or an account without the right to it, will do while there are no devices. */
        if (!is_denied || (json_first(wanted) != NULL && mirror->remote->status == 403))
            mirror->fault = text_or(mirror->fault, mirror->remote->fault);
        else if (json_first(wanted) != NULL)
            mirror->fault = text_or(
                mirror->fault,
                "the API server has no resource.k8s.io/v1, which DRA devices need: it came with Kubernetes 1.34");
        return;
    }
    JSON_EACH (object, wanted)
        map_put(&wanted_by_name, object_name(object), object);
    JSON_EACH (real, reals) {
        const cJSON *object = map_get(&wanted_by_name, object_name(real));
        const char *path = text_printf("%s/%s", collection, percent_encode(object_name(real)));

        map_add(&real_names, object_name(real));
        if (!text_equal(writes_source_of(real), mirror->source))
            continue;

        const cJSON *update = object != NULL ? to_write(mirror, object, real) : NULL;
        if (update == NULL)
            mirror_submit(mirror, "DELETE", path, NULL, NULL);
        else if (!text_equal(object_annotation(real, SPEC_HASH), object_annotation(update, SPEC_HASH)))
            mirror_submit(mirror, "PUT", path, NULL, update);
    }
    JSON_EACH (object, wanted) {
        if (map_get(&real_names, object_name(object)) == NULL)
            mirror_submit(mirror, "POST", collection, NULL, to_write(mirror, object, NULL));
    }
}

enum result devices_mirror(struct mirror *mirror, const cJSON *wanted, const cJSON *nodes)
{
    cJSON *slices = json_get(wanted, "slices");
    struct map node_names = {0};

    JSON_EACH (node, nodes)
        map_add(&node_names, object_name(node));
    JSON_EACH (slice, slices) {
        if (map_get(&node_names, text_or(json_string(slice, "spec.nodeName"), "")) == NULL)
            json_detach(slices, slice);
    }

    /* The first round also looks for what a sync that was killed has left. */
    if (mirror->is_without_devices && json_first(slices) == NULL)
        return OK;
    mirror->fault = NULL;
    keep_collection(mirror, API "deviceclasses", json_first(slices) != NULL ? json_get(wanted, "classes") : NULL);
    keep_collection(mirror, API "resourceslices", slices);
    mirror->is_without_devices = json_first(slices) == NULL && mirror->fault == NULL;
    return mirror->fault == NULL ? OK : FAILED;
}
