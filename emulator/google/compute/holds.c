/* Who uses which resource. Each hold is stored from both ends, so that neither question searches. */
#include "google/compute/collections.h"

#define BY_USER_KIND "compute.hold"
#define BY_RESOURCE_KIND "compute.held"

static const char *held_id(const char *path, const char *user)
{
    return text_printf("%s %s", path, user);
}

static void drop(struct call *call, const cJSON *hold)
{
    const char *user = json_string(hold, "user");

    if (user == NULL)
        return;
    JSON_EACH (path, json_get(hold, "paths"))
        document_delete(call, BY_RESOURCE_KIND, held_id(json_string(path, ""), user));
    document_delete(call, BY_USER_KIND, user);
}

void compute_hold(struct call *call, const char *user, struct strings paths)
{
    drop(call, document_get(call, BY_USER_KIND, user));
    if (paths.count == 0)
        return;
    document_put(call, BY_USER_KIND, user, json_build("{user: %s, paths: %p}", user, json_new_strings(paths)));
    STRINGS_EACH (path, paths)
        document_put(call, BY_RESOURCE_KIND, held_id(path, user), json_build("{user: %s}", user));
}

void compute_release(struct call *call, const char *user)
{
    drop(call, document_get(call, BY_USER_KIND, user));
    JSON_EACH (hold, document_list(call, BY_USER_KIND, text_printf("%s/", user)))
        drop(call, hold);
}

struct strings resource_users(struct call *call, const char *path)
{
    struct strings users = {0};

    JSON_EACH (held, document_list(call, BY_RESOURCE_KIND, held_id(path, "")))
        strings_add(&users, json_string(held, "user"));
    return users;
}
