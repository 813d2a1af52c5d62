#include "google/compute/paths.h"

#include "base/regex.h"

const char *compute_scope_of(const char *path)
{
    return regex_capture(path, "^projects/[^/]+/(global|(?:regions|zones)/[^/]+)/[^/]+/[^/]+$");
}

const char *compute_collection_of(const char *path)
{
    return regex_capture(path, "^projects/[^/]+/(?:global|(?:regions|zones)/[^/]+)/([^/]+)/[^/]+$");
}

const char *compute_path_of_link(const char *link)
{
    return regex_capture(link, "^(?:(?:https?:)?//[^/]+)?/?(?:compute/[^/]+/)?(projects/.*)$");
}

const char *compute_path(const struct call *call, const char *scope, const char *collection, const char *reference)
{
    const char *path = compute_path_of_link(reference);

    if (path == NULL)
        path = text_printf("projects/%s/%s", call->tenant, text_or(reference, ""));
    if (text_equal(compute_collection_of(path), collection))
        return path;
    return text_printf("projects/%s/%s/%s/%s", call->tenant, scope, collection, text_or(reference, ""));
}

bool compute_is_foreign(const struct call *call, const char *path)
{
    return !text_starts(path, text_printf("projects/%s/", call->tenant));
}

const char *compute_link(const char *path)
{
    return text_printf(COMPUTE_V1_LINKS "%s", path);
}

const char *compute_call_scope(const struct call *call)
{
    const char *zone = call_parameter(call, "zone");
    const char *region = call_parameter(call, "region");

    if (zone != NULL)
        return text_printf("zones/%s", zone);
    return region != NULL ? text_printf("regions/%s", region) : "global";
}

const char *compute_project_link(const struct call *call, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const char *rest = text_vprintf(format, args);
    va_end(args);
    return text_printf(COMPUTE_V1_LINKS "projects/%s/%s", call->tenant, rest);
}

void compute_set_location(const struct call *call, cJSON *document, const char *path)
{
    const char *scope = text_or(compute_scope_of(path), "global");
    const char *link = compute_project_link(call, "%s", scope);

    json_set_string(document, "region", text_starts(scope, "regions/") ? link : NULL);
    json_set_string(document, "zone", text_starts(scope, "zones/") ? link : NULL);
}

const char *compute_new_id(struct random *random)
{
    const char *first = random_text(random, "12345678", 1);

    return text_printf("%s%s", first, random_text(random, RANDOM_DIGITS, 18));
}

cJSON *compute_fixed_resource(const char *kind, const char *link)
{
    return json_build("{kind: %s, id: %s, creationTimestamp: '1969-12-31T16:00:00.000-08:00', name: %s, "
                      "selfLink: %s}",
                      kind, compute_new_id(random_from(link)), text_tail(link, '/'), link);
}
