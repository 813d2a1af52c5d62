#include "google/neighbours/stored.h"

#include "base/codec.h"
#include "base/keys.h"
#include "base/regex.h"
#include "google/answers.h"
#include "google/api.h"
#include "google/iam_policies.h"
#include "serve/clock.h"
#include "serve/objects.h"
#include "serve/rules.h"
#include "wire/fixture.h"

/* A document's alias is its path, since that of a bucket or tag names no project. */
#define KIND "google.stored"
#define PRIVATE_KIND "private.google-stored"

static const cJSON *row_of(const struct call *call)
{
    return fixture("google/neighbours/types/%s", (const char *)call->route->data);
}

static const char *kind_of(const struct call *call)
{
    return json_bool(row_of(call), "private") ? PRIVATE_KIND : KIND;
}

/* With the project's id for its number, and without a custom method or a bucket's /iam. */
static const char *path_of(struct call *call)
{
    const char *path = regex_capture(request_path(call->request), "^(?:/storage)?/v[^/]+/(.*)");
    const char *rest = regex_capture(path, "^projects/[^/]+(/.*)");
    const char *owner = regex_capture(call_parameter(call, "account"), "@(.+)\\.iam\\.gserviceaccount\\.com$");

    if (text_equal(call_parameter(call, "project"), "-"))
        call->tenant = text_or(owner, NO_TENANT);
    if (rest != NULL)
        path = text_printf("projects/%s%s", call->tenant, rest);
    if (text_contains(call->route->path, "}:") || text_ends(call->route->path, "/iam"))
        return regex_capture(path, "^(.*)[:/]");
    return path;
}

/* Also makes its owner the call's tenant. */
static cJSON *find(struct call *call, const char *kind, const char *path)
{
    struct records found = store_find(call->emulator->store, kind, path);

    if (found.count == 0)
        return NULL;
    call->tenant = found.items[0].tenant;
    return json_parse_own(found.items[0].text);
}

static enum result load(struct call *call, const char **path, cJSON **resource)
{
    *path = path_of(call);
    if (json_is(row_of(call), "id", "<count>") && text_ends(*path, "/latest")) {
        const char *collection = regex_capture(*path, "^(.*/)");

        *path = text_printf("%s%d", collection, document_count(call, kind_of(call), collection));
    }
    *resource = find(call, kind_of(call), *path);
    return *resource != NULL ? OK : reject(call, "google.resource.not-found", *path);
}

static void save(struct call *call, const char *path, const cJSON *resource)
{
    store_put(call->emulator->store, (struct record){call->tenant, kind_of(call), path, path, json_print(resource)});
}

static cJSON *shown(const struct call *call, const cJSON *resource)
{
    cJSON *copy = json_copy(resource);

    JSON_EACH (member, json_get(row_of(call), "apart"))
        json_remove(copy, member->valuestring);
    return copy;
}

/* Changes are done at once, also where the API answers with an operation. */
static enum result reply_changed(struct call *call, const cJSON *resource)
{
    const char *type = json_string(row_of(call), "operation");
    const char *name = text_printf("operations/%s", random_text(random_from(call->resource), RANDOM_DIGITS, 18));

    return call_reply(call, 200, type != NULL ? google_done_operation(name, type, resource) : resource);
}

static cJSON *template_values(struct call *call, const char *path, const cJSON *resource, const cJSON *parent)
{
    const char *number = google_project_number(call);
    const char *below = text_after(path, text_printf("projects/%s/", call->tenant));
    cJSON *values = json_build("{path: %s, numbered_path: %s, id: %s, project: %s, number: %s, now: %s, account: %s, "
                               "short_name: %s, namespace: %s}",
                               path, text_printf("projects/%s/%s", number, text_or(below, "")), text_tail(path, '/'),
                               call->tenant, number, moment_format(clock_now(call), 3), call_parameter(call, "account"),
                               json_string(resource, "shortName"),
                               text_or(json_string(parent, "namespacedName"),
                                       text_or(call->tenant, text_tail(json_string(resource, "parent"), '/'))));

    if (json_has(row_of(call), "key_file")) {
        json_set_string(values, "key", key_from(path));
        json_set_string(values, "certificate", base64_encode(certificate_from(path, "drypool")));
        json_set_string(values, "key_file",
                        base64_encode(json_print(json_expand(json_get(row_of(call), "key_file"), values))));
    }
    return values;
}

/* The part of the request that is the resource. */
static cJSON *given(const struct call *call)
{
    const cJSON *wrapped = json_member(call->body, json_string(row_of(call), "wrapped_in"));

    return cJSON_IsObject(wrapped) ? json_copy(wrapped) : json_copy(call->body);
}

static const char *new_id(struct call *call, const char *collection)
{
    const char *source = json_string(row_of(call), "id");

    if (text_equal(source, "<count>"))
        return text_int(1 + document_count(call, kind_of(call), text_printf("%s/", collection)));
    if (text_equal(source, "<digits>"))
        return text_printf("2%s", random_text(call_random(call), RANDOM_DIGITS, 14));
    if (text_equal(source, "<hex>"))
        return random_text(call_random(call), RANDOM_HEX, 40);
    return text_or(call_parameter(call, source), text_or(call_query(call, source), json_string(call->body, source)));
}

/* The path of the collection that a create or list is for, and its parent if that must exist. Sets the tenant. */
static enum result locate_collection(struct call *call, const char **collection, cJSON **parent)
{
    const char *path = path_of(call);
    const char *named = text_or(call_query(call, "parent"), json_string(call->body, "parent"));
    const char *project = text_or(call_query(call, "project"), text_after(named, "projects/"));

    if (project != NULL && call_parameter(call, "project") == NULL)
        call->tenant = google_project_id(call, project);
    if (text_ends(call->route->path, ":addVersion"))
        path = text_printf("%s/versions", path);
    *collection = text_equal(call->request->method, "PUT") ? regex_capture(path, "^(.*)/") : path;
    *parent = NULL;
    if (!json_bool(row_of(call), "has_parent"))
        return OK;
    named = text_or(regex_capture(*collection, "^(.*)/"), text_or(named, ""));
    *parent = find(call, KIND, named);
    return *parent != NULL ? OK : reject(call, "google.resource.not-found", named);
}

enum result google_stored_create(struct call *call)
{
    const cJSON *row = row_of(call);
    const char *collection;
    cJSON *parent;

    TRY(call_decode_json(call));
    TRY(locate_collection(call, &collection, &parent));
    call->resource = new_id(call, collection);
    if (!regex_matches(call->resource, "^[^/:]{1,255}$"))
        return reject(call, "google.resource.bad-id", json_string(row, "id"));

    const char *path = text_printf("%s/%s", collection, call->resource);
    if (store_find(call->emulator->store, kind_of(call), path).count > 0)
        return reject(call, "google.resource.exists", path);

    cJSON *resource = given(call);
    const cJSON *values = template_values(call, path, resource, parent);
    json_drop_nulls(resource);
    json_set_string(resource, "name", json_expand_text(text_or(json_string(row, "name"), "{path}"), values));
    json_fill(resource, json_expand(json_get(row, "defaults"), values));
    JSON_EACH (member, json_get(row, "upper_case"))
        json_set_string(resource, member->valuestring, text_upper(json_string(resource, member->valuestring)));
    save(call, path, resource);

    resource = shown(call, resource);
    json_assign(resource, json_expand(json_get(row, "shown_once"), values));
    return reply_changed(call, resource);
}

enum result google_stored_list(struct call *call)
{
    const char *parent_name = call_query(call, "parent");
    cJSON *items = json_new_array();
    const char *collection;
    cJSON *parent;

    TRY(locate_collection(call, &collection, &parent));

    const char *prefix = text_printf("%s/", collection);
    struct records records = store_list(call->emulator->store, call->tenant, kind_of(call), prefix);
    for (size_t i = 0; i < records.count; i++) {
        const cJSON *resource = json_parse_own(records.items[i].text);

        if (!text_contains(text_after(records.items[i].id, prefix), "/") &&
            (parent == NULL || parent_name == NULL || json_is(resource, "parent", parent_name)))
            json_append(items, shown(call, resource));
    }
    return google_reply_page(call, text_or(json_string(row_of(call), "list"), text_tail(collection, '/')), items);
}

enum result google_stored_get(struct call *call)
{
    const char *path;
    cJSON *resource;

    TRY(load(call, &path, &resource));
    return call_reply(call, 200, shown(call, resource));
}

enum result google_stored_patch(struct call *call)
{
    const char *path;
    cJSON *resource;

    TRY(call_decode_json(call));
    TRY(load(call, &path, &resource));

    const char *name = json_string(resource, "name");
    const char *mask = text_or(call_query(call, "updateMask"), json_string(call->body, "updateMask"));
    if (mask != NULL)
        google_apply_mask(resource, given(call), mask);
    else
        json_merge(resource, given(call));
    json_drop_nulls(resource);
    json_set_string(resource, "name", name);
    save(call, path, resource);
    return reply_changed(call, shown(call, resource));
}

enum result google_stored_delete(struct call *call)
{
    const char *bucket = call_parameter(call, "bucket");
    const char *path;
    cJSON *resource;

    TRY(load(call, &path, &resource));
    if (bucket != NULL && json_first(objects_list(call, (struct object_name){OBJECTS_GCS, bucket}, NULL)) != NULL)
        TRY(violate(call, "storage.bucket.not-empty"));
    document_delete(call, kind_of(call), path);
    document_delete_prefix(call, KIND, text_printf("%s/", path));
    document_delete_prefix(call, PRIVATE_KIND, text_printf("%s/", path));
    iam_policy_delete(call, path);
    return bucket != NULL ? call_reply(call, 204, NULL) : reply_changed(call, json_new_object());
}

enum result google_stored_verb(struct call *call)
{
    const cJSON *verb = json_member(json_get(row_of(call), "verbs"), text_tail(call->route->operation, '.'));
    const char *path;
    cJSON *resource;

    TRY(load(call, &path, &resource));
    if (json_has(verb, "in_state") && !json_is(resource, "state", json_string(verb, "in_state")))
        TRY(violate(call, "google.resource.wrong-state", path, json_string(resource, "state")));
    if (json_has(verb, "shows")) {
        const char *member = json_string(verb, "shows");

        return call_reply(
            call, 200,
            json_build("{name: %p, %s: %p}", json_get(resource, "name"), member, json_get(resource, member)));
    }
    json_merge(resource, json_get(verb, "sets"));
    save(call, path, resource);
    return call_reply(call, 200, shown(call, resource));
}

enum result google_stored_policy(struct call *call)
{
    const char *path;
    cJSON *resource;

    TRY(load(call, &path, &resource));
    if (text_ends(call->route->operation, "getIamPolicy"))
        return iam_policy_get(call, path);

    /* Cloud Storage sends the policy bare. */
    TRY(call_decode_json(call));
    if (text_equal(call->request->method, "PUT"))
        call->body = json_build("{policy: %p}", call->body);
    return iam_policy_set(call, path);
}
