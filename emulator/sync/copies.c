#include "sync/copies.h"

#include "base/arena.h"
#include "base/codec.h"
#include "base/map.h"
#include "base/random.h"
#include "base/text.h"
#include "kube/members.h"
#include "wire/fixture.h"

#define COPY_OF "drypool/copy-of"
#define COLLECTIONS fixture("kubernetes/plane/collections")

/* The work on one collection. */
struct pass {
    struct copies *copies;
    const char *path;
    bool unfinished;
};

struct copies copies_new(struct remote *embedded, struct remote *real, const char *identity)
{
    return (struct copies){embedded, real, identity, arena_array((size_t)json_count(COLLECTIONS), sizeof(uint64_t))};
}

static const char *collection_of(const struct pass *pass, const cJSON *object)
{
    const char *namespace = json_string(object, "metadata.namespace");
    const char *plural = text_tail(pass->path, '/');

    if (namespace == NULL)
        return pass->path;
    return text_printf("%.*snamespaces/%s/%s", (int)(plural - pass->path), pass->path, percent_encode(namespace),
                       plural);
}

static const char *path_of(const struct pass *pass, const cJSON *object)
{
    return text_printf("%s/%s", collection_of(pass, object), percent_encode(object_name(object)));
}

/* What the other side refuses for good is reported. A race or an outage is tried again. */
static cJSON *submit(struct pass *pass, struct remote *remote, const char *method, const char *path, const cJSON *body)
{
    cJSON *answer = remote_send(remote, method, path, text_equal(method, "PATCH") ? MERGE_PATCH : NULL, body);

    if (answer == NULL && (remote->status == 400 || remote->status == 422))
        pass->copies->fault = text_or(pass->copies->fault, remote->fault);
    else if (answer == NULL)
        pass->unfinished = true;
    return answer;
}

/* The whole object, without what belongs to the server that it comes from. NULL if it has gone. */
static cJSON *fetch(struct pass *pass, struct remote *remote, const cJSON *listed)
{
    cJSON *object = submit(pass, remote, "GET", path_of(pass, listed), NULL);

    json_set(object, "metadata",
             json_build("{name: %s, namespace: %s, labels: %p, annotations: %p}", json_string(object, "metadata.name"),
                        json_string(object, "metadata.namespace"), json_get(object, "metadata.labels"),
                        json_get(object, "metadata.annotations")));
    json_remove(object, "status");
    json_put(json_get(object, "metadata.annotations"), COPY_OF, NULL);
    return object;
}

static void deliver(struct pass *pass, const cJSON *embedded_items)
{
    struct copies *copies = pass->copies;

    JSON_EACH (item, embedded_items) {
        const cJSON *object = text_starts(object_annotation(item, COPY_OF), copies->identity)
                                  ? NULL
                                  : fetch(pass, copies->embedded, item);

        if (object == NULL)
            continue;
        if (submit(pass, copies->real, "POST", collection_of(pass, item), object) != NULL ||
            copies->real->status == 409)
            submit(pass, copies->embedded, "PATCH", path_of(pass, item),
                   json_build("{metadata: {annotations: {%s: %s}}}", COPY_OF, copies->identity));
    }
}

/* `copy` is what `to` has of it so far, or NULL. A status that `to` gives the copy goes back if `reports`. */
static void copy_one(struct pass *pass, struct remote *from, struct remote *to, const cJSON *item, const cJSON *copy,
                     bool reports)
{
    const char *mark = text_printf("%s/%s", pass->copies->identity, json_string(item, "metadata.resourceVersion"));
    cJSON *object = text_equal(object_annotation(copy, COPY_OF), mark) ? NULL : fetch(pass, from, item);

    if (object == NULL)
        return;
    json_put(json_object_at(object, "metadata.annotations"), COPY_OF, json_new_string(mark));
    json_set(object, "metadata.resourceVersion", json_get(copy, "metadata.resourceVersion"));

    const cJSON *stored = copy != NULL ? submit(pass, to, "PUT", path_of(pass, item), object)
                                       : submit(pass, to, "POST", collection_of(pass, item), object);
    if (reports && json_has(stored, "status"))
        remote_send(from, "PATCH", text_printf("%s/status", path_of(pass, item)), MERGE_PATCH,
                    json_build("{status: %p}", json_get(stored, "status")));
}

static void follow(struct pass *pass, struct remote *from, const cJSON *items, struct remote *to, const cJSON *copies,
                   bool reports)
{
    struct map originals = {0};
    struct map by_path = {0};

    JSON_EACH (item, items)
        map_add(&originals, path_of(pass, item));
    JSON_EACH (copy, copies) {
        map_put(&by_path, path_of(pass, copy), copy);
        if (text_starts(object_annotation(copy, COPY_OF), pass->copies->identity) &&
            map_get(&originals, path_of(pass, copy)) == NULL)
            submit(pass, to, "DELETE", path_of(pass, copy), NULL);
    }
    JSON_EACH (item, items)
        copy_one(pass, from, to, item, map_get(&by_path, path_of(pass, item)), reports);
}

static void copy_collection(struct copies *copies, const cJSON *row, const char *version, uint64_t *settled)
{
    struct pass pass = {copies, json_string(row, "path")};
    bool follows = json_has(row, "original");
    const cJSON *real = follows ? remote_list_metadata(copies->real, pass.path) : json_new_array();
    uint64_t state = random_hash(text_printf("%s %s", version, json_print(real)));
    const cJSON *embedded =
        real != NULL && state != *settled ? remote_list_metadata(copies->embedded, pass.path) : NULL;

    if (embedded == NULL)
        return;
    if (json_is(row, "original", "embedded"))
        follow(&pass, copies->embedded, embedded, copies->real, real, false);
    else
        deliver(&pass, embedded);
    if (json_is(row, "original", "real"))
        follow(&pass, copies->real, real, copies->embedded, embedded, json_bool(row, "reports"));
    *settled = pass.unfinished ? 0 : state;
}

void copies_round(struct copies *copies, const char *version)
{
    uint64_t *settled = copies->settled;

    copies->fault = NULL;
    JSON_EACH (row, COLLECTIONS)
        copy_collection(copies, row, version, settled++);
}
