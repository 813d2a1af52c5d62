#include "conformance/grader/intent.h"

#include "base/moment.h"
#include "conformance/grader/description.h"

cJSON *intent_change(const cJSON *pool, const cJSON *changes)
{
    cJSON *changed = json_copy(pool);

    JSON_EACH (change, changes)
        json_set(changed, change->string, cJSON_IsNull(change) ? NULL : change);
    return changed;
}

/* Whether each path of `when` has a value that matches its pattern. Those values become variables. */
static bool spelling_applies(const cJSON *when, const cJSON *pool, cJSON *variables)
{
    JSON_EACH (pattern, when) {
        const cJSON *value = json_get(pool, pattern->string);

        if (value == NULL || !text_matches(json_as_text(value), pattern->valuestring))
            return false;
        json_put(variables, pattern->string, value);
    }
    return true;
}

static cJSON *native_spellings(const struct trial *trial, const cJSON *pool)
{
    cJSON *native = json_new_object();
    cJSON *variables = json_copy(trial->variables);

    JSON_EACH (spelling, json_get(trial->cloud, "native")) {
        if (spelling_applies(json_get(spelling, "when"), pool, variables))
            json_assign(native, json_expand(json_get(spelling, "set"), variables));
    }
    JSON_EACH (withheld, json_get(trial->check->facts, "withhold"))
        json_remove(native, withheld->valuestring);
    return native;
}

cJSON *intent_message(const struct trial *trial, const cJSON *pool)
{
    return json_build("{protocol: %d, cloud: %s, deadline_s: %lld, cluster: %p, previous: %p, pool: %p, native: %p}",
                      PROTOCOL, trial->check->cloud, trial->bed->patience / SECOND,
                      json_expand(json_get(trial->cloud, "cluster"), trial->variables),
                      trial->previous != NULL ? json_copy(trial->previous) : cJSON_CreateNull(), json_copy(pool),
                      native_spellings(trial, pool));
}

/* The clouds' own label and taint keys all have a prefix, and the checks' have none. */
static cJSON *only_users(const cJSON *all)
{
    cJSON *users = json_copy(all);

    JSON_EACH (item, users) {
        if (text_contains(cJSON_IsArray(users) ? json_string(item, "key") : item->string, "/"))
            json_detach(users, item);
    }
    return users;
}

static cJSON *view_as_intent(const cJSON *view)
{
    static const char *const sources[][2] = {
        {"machine", "machine"},
        {"count", "nodes"},
        {"disk_gb", "disk_gb"},
        {"autoscaling.min", "min_count"},
        {"autoscaling.max", "max_count"},
        {"gpu.driver", "driver"},
        {"gpu.mig", "mig_profile"},
        {"gpu.sharing.strategy", "sharing"},
        {"gpu.sharing.clients", "sharing_clients"},
        {"topology.tpu", "topology"},
        {"topology.policy", "policy"},
        {"capacity.type", "capacity_type"},
        {"capacity.id", "reservation"},
    };
    cJSON *intent = json_build("{labels: %p, taints: %p}", only_users(json_get(view, "labels")),
                               only_users(json_get(view, "taints")));

    for (size_t i = 0; i < COUNT(sources); i++)
        json_set(intent, sources[i][0], json_get(view, sources[i][1]));
    return intent;
}

const char *intent_mismatch(const cJSON *pool, const cJSON *view, const char *path)
{
    const cJSON *wanted = json_get(pool, path);
    const cJSON *found = json_get(view_as_intent(view), path);

    /* Azure ignores letter case, and a resource may be named by its whole path or by the end of it. */
    if (cJSON_IsString(wanted) && cJSON_IsString(found) &&
        text_equal_nocase(text_tail(wanted->valuestring, '/'), text_tail(found->valuestring, '/')))
        return NULL;
    if (found == NULL)
        return "no such setting";
    return json_equal(wanted, found) ? NULL : json_print(found);
}
