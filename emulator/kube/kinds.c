#include "kube/kinds.h"

#include <string.h>

#include "serve/clock.h"
#include "wire/fixture.h"

const char *kind_schema_type(const char *group, const char *name)
{
    return text_printf("%s.%s", text_head(text_or(group, "core"), '.'), name);
}

static struct kind *make_kind(const char *resource, const cJSON *facts)
{
    struct kind *kind = NEW(struct kind);
    const char *dot = strchr(resource, '.');

    *kind = (struct kind){
        .resource = resource,
        .plural = text_head(resource, '.'),
        .group = dot != NULL ? dot + 1 : "",
        .version = text_or(json_string(facts, "version"), "v1"),
        .name = text_or(json_string(facts, "kind"), ""),
        .namespaced = json_bool(facts, "namespaced"),
        .facts = facts,
    };
    kind->api_version = dot != NULL ? text_printf("%s/%s", kind->group, kind->version) : kind->version;
    kind->type = json_bool(facts, "custom") ? NULL : kind_schema_type(kind->group, kind->name);
    return kind;
}

const struct kind *kind_built_in(const char *resource)
{
    return make_kind(resource, json_member(fixture("kubernetes/api/resources"), resource));
}

/* Returns the list's new end. */
static struct kind **add_custom_kinds(struct kind **end, const cJSON *stored)
{
    const cJSON *spec = json_get(stored, "object.spec");

    JSON_EACH (version, json_get(spec, "versions")) {
        if (!json_bool(version, "served"))
            continue;
        *end = make_kind(text_or(json_string(stored, "object.metadata.name"), ""),
                         json_build("{kind: %s, version: %s, namespaced: %i, short: %p, custom: true, status: %i}",
                                    json_string(spec, "names.kind"), json_string(version, "name"),
                                    json_is(spec, "scope", "Namespaced"), json_get(spec, "names.shortNames"),
                                    json_has(version, "subresources.status")));
        end = &(*end)->next;
    }
    return end;
}

struct kind *kinds_list(const struct site *site)
{
    struct kind head = {0};
    struct kind **end = &head.next;

    JSON_EACH (facts, fixture("kubernetes/api/resources")) {
        *end = make_kind(facts->string, facts);
        end = &(*end)->next;
    }
    JSON_EACH (stored, site_list(site, DEFINITIONS, ""))
        end = add_custom_kinds(end, stored);
    return head.next;
}

const struct kind *kind_find(const struct site *site, const char *group, const char *version, const char *plural)
{
    const char *resource = *group != '\0' ? text_printf("%s.%s", plural, group) : plural;
    const cJSON *facts = json_member(fixture("kubernetes/api/resources"), resource);
    struct kind *candidates = facts != NULL ? make_kind(resource, facts) : NULL;

    if (candidates == NULL)
        add_custom_kinds(&candidates, site_get(site, DEFINITIONS, resource));
    KINDS_EACH (kind, candidates) {
        if (text_equal(kind->version, version) && text_equal(kind->plural, plural))
            return kind;
    }
    return NULL;
}

const cJSON *kind_custom_schema(const struct site *site, const struct kind *kind)
{
    const cJSON *stored = site_get(site, DEFINITIONS, kind->resource);

    return json_get(json_find(json_get(stored, "object.spec.versions"), "name", kind->version),
                    "schema.openAPIV3Schema");
}

bool kind_has_status(const struct kind *kind)
{
    return kind->type != NULL || json_bool(kind->facts, "status");
}

long long kind_now(const struct kind *kind, struct call *call)
{
    return kind_is(kind, "nodes") ? clock_now(call) : site_now(call);
}

const struct kind *kind_copy(const struct kind *kind)
{
    return make_kind(text_copy(kind->resource), json_copy(kind->facts));
}

bool kind_is(const struct kind *kind, const char *resource)
{
    return text_equal(kind->resource, resource);
}
