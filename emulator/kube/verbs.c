#include "kube/verbs.h"

#include "kube/feed.h"
#include "kube/listing.h"
#include "kube/members.h"
#include "kube/objects.h"
#include "kube/patch.h"
#include "kube/table.h"
#include "kube/validation.h"
#include "kube/watch.h"
#include "serve/rules.h"
#include "wire/fixture.h"

/* One request to one object or collection. */
struct act {
    struct call *call;
    struct site *site;
    struct query query;
    struct entry *entry; /* NULL if the query names nothing that exists. */
    const cJSON *applied;
};

static enum result allow(const struct act *act, bool allowed)
{
    return allowed ? OK : reject(act->call, "kube.verb.unsupported");
}

static enum result begin(struct call *call, struct act *act)
{
    *act = (struct act){call, call->context};
    TRY(query_read(act->site, &act->query));
    call->resource = text_or(act->query.name, act->query.kind->plural);
    TRY(allow(act, !json_has(act->query.kind->facts, "review") || text_equal(call->request->method, "POST")));
    if (act->query.name != NULL)
        act->entry = objects_find(act->site, act->query.kind, act->query.namespace, act->query.name);
    return OK;
}

static enum result demand_entry(const struct act *act)
{
    TRY(allow(act, act->query.name != NULL));
    return act->entry != NULL ? OK : query_reject(act->site, "kube.object.not-found", act->query.kind, act->query.name);
}

static cJSON *current(const struct act *act)
{
    return objects_read(act->site, act->query.kind, act->entry);
}

static enum result finish(const struct act *act, int status, const cJSON *reply)
{
    if (call_query(act->call, "dryRun") != NULL || json_first(json_get(act->call->body, "dryRun")) != NULL)
        store_undo(act->call->emulator->store);
    return call_reply(act->call, status, reply);
}

static enum result list(const struct act *act)
{
    struct call *call = act->call;
    struct cluster only = *act->site->cluster;

    if (text_equal(call_query(call, "resourceVersionMatch"), "Exact")) {
        const char *version = call_query(call, "resourceVersion");

        /* Changes to nodes get their versions only when they are looked at. */
        query_entries(act->site, &act->query);
        if (!text_equal(version, text_int(site_version(act->site))))
            return reject(call, "kube.version.past", text_or(version, ""), text_int(site_version(act->site)));
    }
    only.next = NULL;
    TRY(listing_reply(call, &only, &act->query));
    feed_expect_watch(call, &only, act->query.kind);
    return OK;
}

enum result verb_read(struct call *call)
{
    struct act act;

    TRY(begin(call, &act));
    if (act.query.watch)
        return watch_reply(act.site, &act.query);
    if (act.query.name == NULL)
        return list(&act);
    TRY(demand_entry(&act));
    return call_reply(call, 200, table_or_object(&act.query, current(&act), call));
}

static enum result match_url(const struct act *act, const cJSON *object, const char *path, const char *expected)
{
    const char *given = text_or(json_string(object, path), NULL);

    if (given == NULL || expected == NULL || text_equal(given, expected))
        return OK;
    return reject(act->call, "kube.request.invalid",
                  text_printf("the object's %s is '%s', but the URL's is '%s'", path, text_cut(given, 300), expected));
}

/* Makes the object the one that the URL names, and checks it. */
static enum result admit_object(const struct act *act, cJSON *object, const cJSON *old)
{
    const struct query *query = &act->query;

    TRY(match_url(act, object, "kind", query->kind->name));
    TRY(match_url(act, object, "apiVersion", query->kind->api_version));
    TRY(match_url(act, object, "metadata.name", query->name));
    TRY(match_url(act, object, "metadata.namespace", query->namespace));
    json_set_string(json_object_at(object, "metadata"), "name", query->name);
    json_set_string(object, "metadata.namespace", query->namespace);
    return validate_object(act->site, query->kind, object, old);
}

static enum result create(struct act *act, cJSON *object)
{
    const struct query *query = &act->query;
    const struct kind *namespaces = kind_built_in("namespaces");

    TRY(allow(act, !kind_is(query->kind, "nodes") && query->kind->namespaced == (query->namespace != NULL)));
    TRY(admit_object(act, object, NULL));
    if (query->namespace != NULL && objects_find(act->site, namespaces, NULL, query->namespace) == NULL)
        return query_reject(act->site, "kube.object.not-found", namespaces, query->namespace);
    if (objects_find(act->site, query->kind, query->namespace, query->name) != NULL)
        return query_reject(act->site, "kube.object.exists", query->kind, query->name);
    if (kind_has_status(query->kind))
        json_remove(object, "status");
    act->entry = objects_write(act->site, query->kind, NULL, object, act->applied);
    return finish(act, 201, current(act));
}

enum result verb_create(struct call *call)
{
    const char *stem = text_or(json_string(call->body, "metadata.generateName"), NULL);
    struct act act;

    TRY(begin(call, &act));
    TRY(allow(&act, act.query.name == NULL));
    if (json_has(act.query.kind->facts, "review")) {
        json_assign(call->body, json_build("{kind: %s, apiVersion: %s, status: %p}", act.query.kind->name,
                                           act.query.kind->api_version, json_get(act.query.kind->facts, "review")));
        return call_reply(call, 201, call->body);
    }
    act.query.name = text_or(json_string(call->body, "metadata.name"), "");
    if (*act.query.name == '\0' && stem != NULL)
        act.query.name =
            text_printf("%s%s", text_cut(stem, 58), random_text(call_random(call), NAME_SUFFIX_ALPHABET, 5));
    call->resource = act.query.name;
    return create(&act, call->body);
}

static bool contradicts(const cJSON *stated, const cJSON *object, const char *member)
{
    const char *value = text_or(json_string(stated, member), NULL);

    return value != NULL && !json_is(json_get(object, "metadata"), member, value);
}

static enum result check_preconditions(const struct act *act, const cJSON *stated, const cJSON *object)
{
    if (contradicts(stated, object, "resourceVersion") || contradicts(stated, object, "uid"))
        return query_reject(act->site, "kube.object.conflict", act->query.kind, act->query.name);
    return OK;
}

/* The status is written only through its subresource, which of a built-in kind also takes labels and annotations. */
static enum result update(struct act *act, cJSON *object)
{
    cJSON *old = current(act);

    TRY(admit_object(act, object, old));
    TRY(check_preconditions(act, json_get(object, "metadata"), old));
    if (act->query.subresource != NULL) {
        json_set(old, "status", json_get(object, "status"));
        if (act->query.kind->type != NULL) {
            json_set(old, "metadata.labels", json_get(object, "metadata.labels"));
            json_set(old, "metadata.annotations", json_get(object, "metadata.annotations"));
        }
        object = old;
    } else if (kind_has_status(act->query.kind)) {
        json_set(object, "status", json_get(old, "status"));
    }
    act->entry = objects_write(act->site, act->query.kind, act->entry, object, act->applied);
    return finish(act, 200, current(act));
}

enum result verb_replace(struct call *call)
{
    struct act act;

    TRY(begin(call, &act));
    if (act.entry == NULL && act.query.name != NULL && act.query.subresource == NULL &&
        json_bool(act.query.kind->facts, "put_creates"))
        return create(&act, call->body);
    TRY(demand_entry(&act));
    return update(&act, call->body);
}

/* Server-side apply: what the manager applied before, and no manager applies now, is removed. There are no conflicts.
 */
static enum result apply(struct act *act)
{
    const char *manager = text_or(call_query(act->call, "fieldManager"), "unknown");
    const cJSON *before = act->entry != NULL ? json_get(act->entry->record, "applied") : NULL;
    cJSON *applied = before != NULL ? json_copy(before) : json_new_object();

    json_put(applied, manager, json_copy(act->call->body));
    act->applied = applied;
    if (act->entry == NULL && act->query.subresource == NULL)
        return create(act, act->call->body);
    TRY(demand_entry(act));

    cJSON *object = current(act);
    cJSON *wanted = json_new_object();
    JSON_EACH (configuration, applied)
        patch_strategically(wanted, configuration, act->query.kind->type);
    patch_withdraw(object, json_member(before, manager), wanted, act->query.kind->type);
    patch_strategically(object, act->call->body, act->query.kind->type);
    return update(act, object);
}

enum result verb_patch(struct call *call)
{
    const char *type = text_head(text_or(call_header(call, "Content-Type"), ""), ';');
    const char *fault;
    struct act act;

    TRY(begin(call, &act));
    if (act.query.name != NULL && text_equal(type, "application/apply-patch+yaml"))
        return apply(&act);
    TRY(demand_entry(&act));

    cJSON *object = current(&act);
    if (text_equal(type, "application/merge-patch+json"))
        json_merge(object, call->body);
    else if (text_equal(type, "application/strategic-merge-patch+json"))
        patch_strategically(object, call->body, act.query.kind->type);
    else if (!text_equal(type, "application/json-patch+json"))
        return reject(call, "kube.media-type.unsupported", type);
    else if (patch_by_operations(object, json_get(call->body, "operations"), &fault) != OK)
        return reject(call, "kube.patch.invalid", fault);
    return update(&act, object);
}

static enum result delete_collection(const struct act *act)
{
    const struct kind *kind = act->query.kind;

    TRY(allow(act, !kind_is(kind, "namespaces") && kind->namespaced == (act->query.namespace != NULL)));

    struct entries entries = query_entries(act->site, &act->query);
    cJSON *items = json_new_array();
    for (size_t i = 0; i < entries.count; i++) {
        struct arena scratch = {0};
        struct arena *outer = arena_enter(&scratch);
        const cJSON *object = objects_read(act->site, kind, &entries.items[i]);
        bool selected = query_selects(&act->query, object);

        arena_enter(outer);
        if (selected) {
            json_append(items, json_copy(object));
            objects_remove(act->site, kind, &entries.items[i]);
        }
        arena_release(&scratch);
    }
    return finish(act, 200,
                  json_build("{kind: %s, apiVersion: %s, metadata: {}, items: %p}", text_printf("%sList", kind->name),
                             kind->api_version, items));
}

enum result verb_delete(struct call *call)
{
    struct act act;

    TRY(begin(call, &act));
    if (act.query.name == NULL)
        return delete_collection(&act);
    TRY(allow(&act, act.query.subresource == NULL));
    TRY(demand_entry(&act));

    const cJSON *object = current(&act);
    TRY(check_preconditions(&act, json_get(call->body, "preconditions"), object));
    if (kind_is(act.query.kind, "namespaces") &&
        json_find(fixture("kubernetes/api/protected_namespaces"), "", act.query.name) != NULL)
        return query_reject(act.site, "kube.namespace.protected", act.query.kind, act.query.name);
    objects_remove(act.site, act.query.kind, act.entry);
    if (json_bool(act.query.kind->facts, "delete_shows"))
        return finish(&act, 200, object);
    return finish(
        &act, 200,
        json_build(
            "{kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', details: {name: %s, group: %s, kind: %s, uid: %s}}",
            act.query.name, text_or(act.query.kind->group, NULL), act.query.kind->plural,
            json_string(object, "metadata.uid")));
}
