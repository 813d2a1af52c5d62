/* Instance profiles. Each keeps the RoleName of its one role. */
#include "aws/iam/entities.h"

static cJSON *show_role(struct call *call, cJSON *profile)
{
    json_append(json_array_at(profile, "Roles"), iam_get(call, &iam_role_kind, json_string(profile, "RoleName")));
    return profile;
}

static enum result create_profile(struct call *call)
{
    cJSON *profile = iam_new_requested(call, &iam_profile_kind);

    if (profile == NULL)
        return FAILED;
    iam_save(call, &iam_profile_kind, profile);
    return iam_reply(call, "InstanceProfile", show_role(call, profile));
}

static enum result get_profile(struct call *call)
{
    cJSON *profile = iam_target(call, &iam_profile_kind);

    return profile != NULL ? iam_reply(call, "InstanceProfile", show_role(call, profile)) : FAILED;
}

static enum result list_profiles(struct call *call)
{
    bool of_all = !json_has(call->body, "RoleName");
    const cJSON *role = of_all ? NULL : iam_target(call, &iam_role_kind);
    cJSON *profiles = json_new_array();

    if (!of_all && role == NULL)
        return FAILED;
    JSON_EACH (profile, iam_list(call, &iam_profile_kind)) {
        if (of_all || json_is(profile, "RoleName", json_string(role, "RoleName")))
            json_append(profiles, show_role(call, profile));
    }
    return iam_reply_page(call, "InstanceProfiles", profiles);
}

static enum result delete_profile(struct call *call)
{
    const cJSON *profile = iam_target(call, &iam_profile_kind);

    if (profile == NULL)
        return FAILED;
    if (json_has(profile, "RoleName"))
        TRY(violate(call, "iam.entity.in-use", "remove roles from instance profile"));
    return iam_delete(call, &iam_profile_kind, profile);
}

static enum result change_role(struct call *call)
{
    const char *name = json_string(iam_target(call, &iam_role_kind), "RoleName");
    cJSON *profile = name != NULL ? iam_target(call, &iam_profile_kind) : NULL;
    bool adds = text_starts(call->action, "Add");

    if (profile == NULL)
        return FAILED;
    if (adds && json_has(profile, "RoleName"))
        TRY(violate(call, "iam.instance-profile.full"));
    if (!adds && !json_is(profile, "RoleName", name))
        return reject(call, "iam.entity.not-found", "instance profile's role", name);
    json_set_string(profile, "RoleName", adds ? name : NULL);
    return iam_save(call, &iam_profile_kind, profile);
}

const struct route iam_profile_routes[] = {
    {"CreateInstanceProfile", "POST", NULL, create_profile},
    {"GetInstanceProfile", "POST", NULL, get_profile, ROUTE_READ},
    {"ListInstanceProfiles", "POST", NULL, list_profiles, ROUTE_READ},
    {"ListInstanceProfilesForRole", "POST", NULL, list_profiles, ROUTE_READ},
    {"DeleteInstanceProfile", "POST", NULL, delete_profile, ROUTE_RULES},
    {"AddRoleToInstanceProfile", "POST", NULL, change_role, ROUTE_RULES},
    {"RemoveRoleFromInstanceProfile", "POST", NULL, change_role},
    {"TagInstanceProfile", "POST", NULL, iam_tag, .data = &iam_profile_kind},
    {"UntagInstanceProfile", "POST", NULL, iam_untag, .data = &iam_profile_kind},
    {"ListInstanceProfileTags", "POST", NULL, iam_list_tags, ROUTE_READ, .data = &iam_profile_kind},
    {0},
};
