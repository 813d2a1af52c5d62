/* Reading: does the client cope with what the cloud may answer? */
#include "conformance/grader/evidence.h"

static const char *sorted(struct strings names)
{
    strings_sort(&names);
    return text_cut(json_print(json_new_strings(names)), 1000);
}

static enum result paging(struct trial *trial)
{
    struct step list = {0};

    TRY(stage_impose(trial));
    TRY(perform(trial, "list", trial->pool, &list));
    TRY(require_faults_fired(trial));
    TRY(want_success(trial, &list));

    const char *wanted = sorted(trial->bed_names);
    const char *found = sorted(json_strings(list.answer, "pools"));
    return text_equal(wanted, found) ? OK : fail(trial, wanted, "%s", found);
}

static enum result sparse(struct trial *trial)
{
    struct step apply = {0};

    TRY(stage_impose(trial));
    TRY(perform(trial, "apply", trial->pool, &apply));
    TRY(require_faults_fired(trial));
    return want_success(trial, &apply);
}

static enum result remove_behind_its_back(struct trial *trial)
{
    return stage_control(trial, "POST", "pools/delete", json_build("{id: %s}", json_string(newest_pool(trial), "id")),
                         NULL);
}

static enum result gone(struct trial *trial)
{
    struct step again = {0};
    struct step destroy = {0};

    TRY(establish(trial));
    TRY(remove_behind_its_back(trial));
    TRY(perform(trial, "apply", trial->pool, &again));
    TRY(want_success(trial, &again));
    TRY(want_one_pool(trial));
    TRY(remove_behind_its_back(trial));
    TRY(perform(trial, "destroy", trial->pool, &destroy));
    return want_success(trial, &destroy);
}

const struct judge read_judges[] = {
    {"read.paging", paging},
    {"read.sparse", sparse},
    {"read.gone", gone},
    {0},
};
