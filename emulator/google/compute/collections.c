/* The store of Compute's resources, and the references between them. */
#include "google/compute/collections.h"

#include "base/map.h"
#include "google/offers.h"
#include "serve/rules.h"
#include "wire/fixture.h"

#define REMOVED_KIND "compute.removed"

static const struct collection *const collections[] = {
    &compute_addresses,   &compute_firewalls,      &compute_instance_templates,
    &compute_networks,    &compute_reservations,   &compute_resource_policies,
    &compute_routers,     &compute_subnetworks,    &compute_disks,
    &compute_node_groups, &compute_node_templates,
};

const struct collection *collection_at(const char *path)
{
    const char *name = compute_collection_of(path);

    for (size_t i = 0; i < COUNT(collections); i++) {
        if (text_equal(collections[i]->name, name))
            return collections[i];
    }
    return NULL;
}

const cJSON *collection_facts(const struct collection *collection)
{
    return fixture("google/compute/collections/%s", collection->name);
}

static const char *stored_kind(const struct collection *collection)
{
    return text_printf("compute.%s", collection->name);
}

const char *resource_path(const cJSON *resource)
{
    return text_after(json_string(resource, "selfLink"), COMPUTE_V1_LINKS);
}

cJSON *compute_find(struct call *call, const char *path)
{
    const struct collection *collection = collection_at(path);

    if (collection == NULL || compute_is_foreign(call, path))
        return NULL;

    cJSON *resource = document_get(call, stored_kind(collection), path);
    if (resource == NULL && collection->implied_at != NULL && document_text(call, REMOVED_KIND, path) == NULL)
        return collection->implied_at(call, path);
    return resource;
}

enum result compute_reject_missing(struct call *call, const char *path)
{
    return reject(call, "compute.resource.not-found", path);
}

cJSON *collection_stored(struct call *call, const struct collection *collection)
{
    return document_list(call, stored_kind(collection), "");
}

cJSON *collection_list(struct call *call, const struct collection *collection, const char *scope)
{
    const char *prefix = scope != NULL ? text_printf("projects/%s/%s/", call->tenant, scope) : "";
    cJSON *resources = document_list(call, stored_kind(collection), prefix);

    JSON_EACH (resource, collection->implied != NULL ? collection->implied(call) : NULL) {
        const char *path = resource_path(resource);

        if (text_starts(path, prefix) && document_text(call, stored_kind(collection), path) == NULL &&
            document_text(call, REMOVED_KIND, path) == NULL)
            json_append(resources, resource);
    }
    return resources;
}

/* Rewrites each reference at `steps` below `value` as a URL, and collects its path. */
static void link_references(struct call *call, const char *scope, const char *collection, cJSON *value,
                            struct strings steps, struct strings *paths)
{
    struct strings rest = {steps.items + 1, steps.count - 1};

    JSON_EACH (child, value) {
        const char *reference = json_string(child, "");

        if (!text_equal(steps.items[0], "*") && !text_equal(steps.items[0], child->string))
            continue;
        if (rest.count > 0) {
            link_references(call, scope, collection, child, rest, paths);
        } else if (!text_blank(reference)) {
            const char *path = compute_path(call, scope, collection, reference);

            /* In a global template, a subnetwork's bare name means that of whichever region it is used in. */
            if (text_equal(collection, "subnetworks") && text_equal(compute_scope_of(path), "global"))
                continue;
            json_replace(value, child, json_new_string(compute_link(path)));
            strings_add(paths, path);
        }
    }
}

/* Where the resource at `path` looks for a bare name in a collection. */
static const char *scope_seen_from(const char *path, const char *collection)
{
    const cJSON *facts = fixture("google/compute/collections/%s", collection);
    const char *scope = compute_scope_of(path);

    if (json_is(facts, "lies_in", "region") && text_starts(scope, "zones/"))
        return text_printf("regions/%s", google_region_of(text_tail(scope, '/')));
    return json_is(facts, "lies_in", "global") ? "global" : scope;
}

static struct strings references(struct call *call, const char *path, cJSON *resource)
{
    struct strings paths = {0};

    JSON_EACH (field, json_get(collection_facts(collection_at(path)), "references")) {
        link_references(call, scope_seen_from(path, field->valuestring), field->valuestring, resource,
                        strings_split(field->string, '.'), &paths);
    }
    return paths;
}

enum result resource_resolve_references(struct call *call, const char *path, cJSON *resource)
{
    struct strings paths = references(call, path, resource);
    struct map seen = {0};

    STRINGS_EACH (wanted, paths) {
        if (map_add(&seen, wanted) && !compute_is_foreign(call, wanted) && compute_find(call, wanted) == NULL)
            TRY(violate(call, "compute.reference.not-found", wanted));
    }
    return OK;
}

void resource_store(struct call *call, const char *path, cJSON *resource)
{
    const struct collection *collection = collection_at(path);

    compute_hold(call, path, references(call, path, resource));
    document_put(call, stored_kind(collection), path, resource);
    if (collection->changed != NULL)
        collection->changed(call, path, resource);
}

void resource_remove(struct call *call, const char *path)
{
    const struct collection *collection = collection_at(path);

    compute_release(call, path);
    document_delete(call, stored_kind(collection), path);
    if (collection->changed != NULL)
        collection->changed(call, path, NULL);
    if (collection == &compute_networks && compute_find(call, path) != NULL)
        document_put(call, REMOVED_KIND, path, json_new_object());
}
