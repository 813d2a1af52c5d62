/* Merge patches, plain and strategic. */
#include "kube/patch.h"

#include "base/map.h"
#include "kube/kinds.h"
#include "wire/schema.h"

/* With the key "", items are indexed by their own value. */
static const char *key_of(const cJSON *item, const char *key)
{
    return text_or(json_as_text(json_get(item, key)), "");
}

static struct map index_items(const cJSON *list, const char *key)
{
    struct map index = {0};

    JSON_EACH (item, list)
        map_put(&index, key_of(item, key), item);
    return index;
}

static struct map index_members(const cJSON *object)
{
    struct map index = {0};

    JSON_EACH (member, object)
        map_put(&index, member->string, member);
    return index;
}

cJSON *patch_between(const cJSON *from, const cJSON *to)
{
    struct map before = index_members(from);
    struct map after = index_members(to);
    cJSON *patch = json_new_object();

    JSON_EACH (member, from) {
        if (map_get(&after, member->string) == NULL)
            json_add(patch, member->string, cJSON_CreateNull());
    }
    JSON_EACH (member, to) {
        const cJSON *old = map_get(&before, member->string);

        if (!json_equal(old, member))
            json_add(patch, member->string,
                     cJSON_IsObject(old) && cJSON_IsObject(member) ? patch_between(old, member) : member);
    }
    return patch;
}

static void merge_items(cJSON *list, const cJSON *patch, const char *key, const char *type)
{
    JSON_EACH (old, json_find(patch, "$patch", "replace") != NULL ? list : NULL)
        json_detach(list, old);

    struct map index = index_items(list, key);
    JSON_EACH (item, patch) {
        const char *name = key_of(item, key);
        cJSON *old = map_get(&index, name);

        if (json_is(item, "$patch", "replace"))
            continue;
        if (json_is(item, "$patch", "delete")) {
            json_detach(list, old);
            map_put(&index, name, NULL);
            continue;
        }
        if (old == NULL) {
            old = json_append(list, cJSON_IsObject(item) ? json_new_object() : item);
            map_put(&index, name, old);
        }
        patch_strategically(old, item, type);
    }
}

/* Each item that `names` names is removed, and put at the end again if `reorder`. */
static void take_out(cJSON *list, const cJSON *names, const char *key, bool reorder)
{
    struct map index = index_items(cJSON_IsArray(list) && names != NULL ? list : NULL, key);

    JSON_EACH (name, names) {
        cJSON *item = map_get(&index, key_of(name, key));

        json_detach(list, item);
        map_put(&index, key_of(name, key), NULL);
        if (reorder)
            json_append(list, item);
    }
}

/* Applies what needs the schema, and takes it out of `rest`. */
static void patch_field(cJSON *target, cJSON *rest, const cJSON *field)
{
    const char *name = field->string;
    const char *type = json_string(field, "type");
    const char *key = json_string(field, "merge_key");
    const cJSON *patch = json_member(rest, name);

    if (cJSON_IsObject(patch) && json_is(patch, "$patch", "delete")) {
        json_remove(target, name);
        json_remove(rest, name);
    } else if (cJSON_IsObject(patch)) {
        patch_strategically(json_object_at(target, name), patch, json_bool(field, "map") ? "" : type);
        json_remove(rest, name);
    } else if (cJSON_IsArray(patch) && key != NULL) {
        merge_items(json_array_at(target, name), patch, key, type);
        json_remove(rest, name);
    }
    if (key != NULL) {
        take_out(json_member(target, name), json_member(rest, text_printf("$deleteFromPrimitiveList/%s", name)), "",
                 false);
        take_out(json_member(target, name), json_member(rest, text_printf("$setElementOrder/%s", name)), key, true);
    }
}

void patch_strategically(cJSON *target, const cJSON *patch, const char *type)
{
    if (!cJSON_IsObject(target) || !cJSON_IsObject(patch))
        return;

    cJSON *rest = json_copy(patch);
    bool replaces = json_is(patch, "$patch", "replace");
    const cJSON *retained = json_member(patch, "$retainKeys");
    struct map keys = index_items(retained, "");
    JSON_EACH (member, replaces || retained != NULL ? target : NULL) {
        if (replaces || map_get(&keys, member->string) == NULL)
            json_detach(target, member);
    }
    JSON_EACH (field, type != NULL ? json_get(schema_type(KUBERNETES_SCHEMA, type), "fields") : NULL)
        patch_field(target, rest, field);
    JSON_EACH (member, type != NULL ? rest : NULL) {
        if (member->string[0] == '$')
            json_detach(rest, member);
    }
    json_merge(target, rest);
}

static void withdraw_items(cJSON *list, const cJSON *before, const cJSON *after, const cJSON *field)
{
    const char *key = json_string(field, "merge_key");
    struct map present = index_items(list, key);
    struct map kept = index_items(after, key);

    JSON_EACH (item, before) {
        const char *name = key_of(item, key);

        if (map_get(&kept, name) != NULL) {
            patch_withdraw(map_get(&present, name), item, map_get(&kept, name), json_string(field, "type"));
        } else {
            json_detach(list, map_get(&present, name));
            map_put(&present, name, NULL);
        }
    }
}

void patch_withdraw(cJSON *target, const cJSON *before, const cJSON *after, const char *type)
{
    if (!cJSON_IsObject(target) || !cJSON_IsObject(before))
        return;

    const cJSON *fields = type != NULL ? json_get(schema_type(KUBERNETES_SCHEMA, type), "fields") : NULL;
    struct map present = index_members(target);
    struct map kept = index_members(cJSON_IsObject(after) ? after : NULL);
    JSON_EACH (member, before) {
        const cJSON *field = json_member(fields, member->string);
        cJSON *value = map_get(&present, member->string);
        const cJSON *stated = map_get(&kept, member->string);

        if (cJSON_IsObject(member))
            patch_withdraw(value, member, stated, json_string(field, "type"));
        else if (cJSON_IsArray(value) && json_has(field, "merge_key"))
            withdraw_items(value, member, stated, field);
        else if (stated == NULL)
            json_detach(target, value);
    }
}
