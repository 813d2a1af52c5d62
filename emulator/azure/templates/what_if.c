/* What a deployment would change. Only what the template states is compared, so defaults make no noise. */
#include "azure/resource_path.h"
#include "azure/templates/run.h"

static bool has_all(const cJSON *before, const cJSON *after)
{
    const cJSON *element = json_first(before);

    if (cJSON_IsRaw(after) || cJSON_IsNull(after) || (cJSON_IsObject(after) && json_first(after) == NULL))
        return true;
    if (json_first(after) == NULL)
        return json_equal(before, after) || (cJSON_IsArray(after) && before == NULL);

    /* Named items, such as a cluster's pools, may have come from elsewhere too. */
    bool named = cJSON_IsArray(after) && json_string(after->child, "name") != NULL;
    struct map by_name = {0};
    JSON_EACH (item, named ? before : NULL)
        map_put(&by_name, text_or(json_string(item, "name"), ""), item);
    JSON_EACH (item, after) {
        const cJSON *old = named ? map_get(&by_name, json_string(item, "name")) : element;

        if (!has_all(cJSON_IsArray(after) ? old : member(before, item->string), item))
            return false;
        element = element != NULL ? element->next : NULL;
    }
    return named || cJSON_IsObject(after) || element == NULL;
}

static void add_differences(cJSON *delta, const char *path, const cJSON *before, const cJSON *after)
{
    JSON_EACH (item, after) {
        const char *place = text_printf("%s%s", path, item->string);
        const cJSON *old = member(before, item->string);

        if (cJSON_IsObject(item) && cJSON_IsObject(old))
            add_differences(delta, text_printf("%s.", place), old, item);
        else if (!has_all(old, item))
            json_append(delta, json_build("{path: %s, propertyChangeType: %s, before: %p, after: %p}", place,
                                          old != NULL ? "Modify" : "Create", old, item));
    }
}

static cJSON *change_of(struct template *template, const cJSON *resource, bool only_ids)
{
    const char *id = json_string(resource, "id");
    const cJSON *before = template_ask(template, "GET", id, json_string(resource, "apiVersion"), NULL);
    cJSON *after = json_copy(json_get(resource, "body"));
    cJSON *delta = json_new_array();

    if (before == NULL && template->call->problem->status != 404)
        return NULL;
    template->call->problem = NULL;
    if (only_ids)
        return json_build("{resourceId: %s, changeType: %s}", id, before != NULL ? "Deploy" : "Create");
    if (json_string(after, "location") != NULL)
        json_set_string(after, "location", text_lower(text_replace(json_string(after, "location"), " ", "")));
    add_differences(delta, "", before, after);
    json_assign(after, json_build("{id: %s, name: %s, type: %s, apiVersion: %s}", id, text_tail(id, '/'),
                                  json_string(resource, "type"), json_string(resource, "apiVersion")));
    return json_build("{resourceId: %s, changeType: %s, before: %p, after: %p, delta: %p}", id,
                      before == NULL              ? "Create"
                      : json_first(delta) != NULL ? "Modify"
                                                  : "NoChange",
                      before, after, before != NULL ? delta : NULL);
}

cJSON *deployment_changes(const struct preview *preview, bool only_ids)
{
    struct template *template = preview->template;
    struct strings others = unnamed_resources(template, preview->resources);
    cJSON *changes = json_new_array();

    JSON_EACH (resource, preview->resources) {
        if (template_spend(template, 0) != OK || json_append(changes, change_of(template, resource, only_ids)) == NULL)
            return NULL;
    }
    STRINGS_EACH (id, others)
        json_append(changes, json_build("{resourceId: %s, changeType: %s, before: %p}", id,
                                        preview->complete ? "Delete" : "Ignore",
                                        only_ids ? NULL : resource_find(template->call, id)));
    hidden_remove(&template->effort->secrets, changes);
    return changes;
}
