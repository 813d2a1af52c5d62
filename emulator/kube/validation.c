#include "kube/validation.h"

#include <string.h>

#include "base/map.h"
#include "base/regex.h"
#include "kube/fields.h"
#include "kube/members.h"
#include "pools/kubernetes.h"
#include "serve/rules.h"
#include "wire/fixture.h"

enum {
    /* The API server's own limit. Patches could otherwise grow an object without end. */
    LARGEST_OBJECT = 3 * 1024 * 1024,
};

struct checked {
    struct site *site;
    const struct kind *kind;
    cJSON *object;
};

static enum result demand(struct checked checked, bool holds, const char *field, const char *value, const char *need)
{
    if (holds)
        return OK;

    const char *name = text_cut(object_name(checked.object), 300);
    const char *cause = text_printf("Invalid value: \"%s\": %s", text_cut(text_or(value, ""), 300), need);
    checked.site->details =
        json_build("{name: %s, group: %s, kind: %s, causes: [{reason: 'FieldValueInvalid', message: %s, field: %s}]}",
                   name, text_or(checked.kind->group, NULL), checked.kind->name, cause, field);
    return reject(checked.site->call, "kube.object.invalid", checked.kind->name, name, field, cause);
}

static enum result check_name(struct checked checked)
{
    const char *name = json_string(checked.object, "metadata.name");
    const char *syntax = text_or(json_string(checked.kind->facts, "name_pattern"), "subdomain");
    const char *pattern = json_string(fixture("kubernetes/api/name_patterns"), syntax);

    /* A node's name is its cloud's, and cannot change. */
    return demand(checked, kind_is(checked.kind, "nodes") || regex_matches(name, pattern), "metadata.name", name,
                  text_printf("a name must match %s", pattern));
}

static enum result check_label(struct checked checked, const char *field, const char *key, const char *value)
{
    TRY(demand(checked, kubernetes_is_key(key), field, key,
               "a key is a name of up to 63 characters, with an optional DNS prefix"));
    return demand(checked, text_blank(value) || kubernetes_is_name(value), field, value,
                  "a value is up to 63 letters, digits, '-', '_' or '.', and starts and ends with a letter or digit");
}

static enum result check_taints(struct checked checked)
{
    struct map seen = {0};

    JSON_EACH (taint, json_get(checked.object, "spec.taints")) {
        const char *effect = json_string(taint, "effect");

        TRY(check_label(checked, "spec.taints", text_or(json_string(taint, "key"), ""), json_string(taint, "value")));
        TRY(demand(checked, text_among(effect, "NoSchedule|PreferNoSchedule|NoExecute"), "spec.taints", effect,
                   "an effect is NoSchedule, PreferNoSchedule or NoExecute"));
        TRY(demand(checked, map_add(&seen, taint_identity(taint)), "spec.taints", json_string(taint, "key"),
                   "taints must be unique by key and effect"));
    }
    return OK;
}

static enum result check_definition(struct checked checked)
{
    const cJSON *spec = json_get(checked.object, "spec");
    const char *name = json_string(checked.object, "metadata.name");
    const char *group = text_or(json_string(spec, "group"), "");
    const char *plural = text_or(json_string(spec, "names.plural"), "");

    TRY(demand(checked, text_contains(group, "."), "spec.group", group, "a group is a domain with a dot"));
    TRY(demand(checked, text_equal(name, text_printf("%s.%s", plural, group)) && !text_contains(plural, "."),
               "metadata.name", name, "the name must be spec.names.plural, a dot and spec.group"));
    TRY(demand(checked, json_member(fixture("kubernetes/api/resources"), name) == NULL, "metadata.name", name,
               "this resource is built in"));
    return demand(checked, !text_blank(json_string(spec, "names.kind")), "spec.names.kind", "", "a kind is required");
}

static enum result check_size(struct checked checked)
{
    const char *text = json_print(checked.object);
    const char *fault = "it is larger than 3 MiB";

    if (strlen(text) <= LARGEST_OBJECT && json_parse(text, strlen(text), &fault) != NULL)
        return OK;
    return reject(checked.site->call, "kube.request.invalid", text_printf("the object cannot be stored: %s", fault));
}

enum result validate_object(struct site *site, const struct kind *kind, cJSON *object, const cJSON *old)
{
    struct checked checked = {site, kind, object};

    TRY(check_size(checked));
    if (kind->type != NULL)
        TRY(call_check_schema(site->call, KUBERNETES_SCHEMA, kind->type, object));
    else if (json_has(object, "metadata"))
        TRY(call_check_schema(site->call, KUBERNETES_SCHEMA, "meta.ObjectMeta", json_get(object, "metadata")));
    TRY(fields_check(site, kind, object, old));
    TRY(check_name(checked));
    JSON_EACH (label, json_get(object, "metadata.labels"))
        TRY(check_label(checked, "metadata.labels", label->string, cJSON_GetStringValue(label)));
    if (kind_is(kind, "nodes"))
        return check_taints(checked);
    return kind_is(kind, DEFINITIONS) ? check_definition(checked) : OK;
}
