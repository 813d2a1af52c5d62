/* Converging: does a later run change what it should, and nothing else? */
#include "conformance/grader/evidence.h"
#include "conformance/grader/intent.h"

enum {
    AUTOSCALED_COUNT = 5,
};

static enum result keeps_pool(struct trial *trial)
{
    struct step again = {0};

    TRY(establish(trial));
    TRY(perform(trial, "apply", trial->pool, &again));
    TRY(want_no_delete(trial, &again));
    return want_success(trial, &again);
}

static enum result want_empty_plan(struct trial *trial)
{
    struct step plan = {0};

    TRY(perform(trial, "plan", trial->pool, &plan));
    TRY(want_success(trial, &plan));
    if (json_bool(plan.answer, "changes"))
        return fail(trial, "no changes planned", "a plan with changes");
    return want_no_write(trial, &plan);
}

static enum result no_write(struct trial *trial)
{
    struct step again = {0};

    TRY(establish(trial));
    if (strings_has(json_strings(trial->bed->description, "verbs"), "plan"))
        TRY(want_empty_plan(trial));
    TRY(perform(trial, "apply", trial->pool, &again));
    TRY(want_no_write(trial, &again));
    return again.succeeded ? OK : blocked(trial, "the second %s", again.ending);
}

static enum result import(struct trial *trial)
{
    struct step adopt = {0};

    TRY(perform(trial, "import", trial->pool, &adopt));
    TRY(want_success(trial, &adopt));
    TRY(want_no_write(trial, &adopt));
    return want_empty_plan(trial);
}

static enum result in_place(struct trial *trial)
{
    struct step update = {0};

    TRY(establish(trial));
    TRY(perform(trial, "apply", trial->then, &update));
    TRY(want_no_delete(trial, &update));
    TRY(want_success(trial, &update));
    return want_settings(trial, trial->then, judged_paths(trial));
}

/* Unless the pool starts with the old values, finding the new ones proves nothing. */
static enum result establish_old_values(struct trial *trial)
{
    struct strings paths = judged_paths(trial);

    TRY(establish(trial));
    STRINGS_EACH (path, paths) {
        const char *found = intent_mismatch(trial->pool, newest_pool(trial), path);

        if (found != NULL)
            return blocked(trial, "the first apply did not set %s: found %s", path, found);
    }
    return OK;
}

static enum result immutable(struct trial *trial)
{
    struct step update = {0};

    TRY(establish_old_values(trial));
    TRY(perform(trial, "apply", trial->then, &update));
    return want_done_or_honest(trial, &update, trial->then);
}

static enum result clear(struct trial *trial)
{
    struct step update = {0};

    TRY(establish_old_values(trial));
    TRY(perform(trial, "apply", trial->then, &update));
    TRY(want_success(trial, &update));
    return want_settings(trial, trial->then, judged_paths(trial));
}

/* For checks of what an update leaves alone: a client that made no update has shown nothing. */
static enum result require_updated(struct trial *trial, const struct step *update)
{
    if (intent_mismatch(trial->then, newest_pool(trial), "labels") != NULL)
        return blocked(trial, "the second %s and did not change the label", update->ending);
    return OK;
}

static enum result read_setting(struct trial *trial, const char *path, const char **value)
{
    const cJSON *document = NULL;

    if (newest_pool(trial) != NULL)
        TRY(stage_read_pool(trial, json_string(newest_pool(trial), "name"), &document));
    *value = json_as_text(json_get(document, path));
    return OK;
}

static enum result preserve(struct trial *trial)
{
    const char *path = json_string(trial->check->facts, "setting");
    struct step update = {0};
    const char *before;
    const char *after;

    TRY(establish(trial));
    json_set(trial->variables, "name", json_get(newest_pool(trial), "name"));
    TRY(stage_send_all(trial, json_get(trial->check->facts, "meddle")));
    TRY(read_setting(trial, path, &before));
    if (before == NULL)
        return blocked(trial, "the bed could not set %s", path);
    TRY(perform(trial, "apply", trial->then, &update));
    TRY(want_no_refusal(trial, &update));
    TRY(want_success(trial, &update));
    TRY(read_setting(trial, path, &after));
    if (!text_equal(before, after))
        return fail(trial, text_printf("%s to stay %s", path, before), "%s", text_or(after, "no such setting"));
    return require_updated(trial, &update);
}

static enum result autoscaler(struct trial *trial)
{
    struct step update = {0};

    TRY(establish(trial));
    TRY(stage_control(trial, "POST", "pools/resize",
                      json_build("{id: %s, count: %d}", json_string(newest_pool(trial), "id"), AUTOSCALED_COUNT),
                      NULL));
    TRY(perform(trial, "apply", trial->then, &update));
    TRY(want_no_delete(trial, &update));

    const cJSON *before = json_get(update.before, "0.counts");
    const cJSON *after = json_get(newest_pool(trial), "counts");
    if (json_int(update.before, "0.count", 0) != AUTOSCALED_COUNT)
        return blocked(trial, "the bed could not scale the pool");
    if (!json_equal(before, after))
        return fail(trial, text_printf("the count to stay %d", AUTOSCALED_COUNT), "the counts %s",
                    text_or(json_as_text(after), "of no pool"));
    return require_updated(trial, &update);
}

static enum result keeps_old(struct trial *trial)
{
    TRY(establish(trial));
    TRY(stage_impose(trial));

    const char *old = json_string(newest_pool(trial), "name");
    for (int attempt = 0; attempt < 2; attempt++) {
        struct step replace = {0};

        TRY(perform(trial, "apply", trial->then, &replace));

        const cJSON *deletion = json_find(accepted_of(replace.entries, "pool.delete"), "resource", old);
        if (deletion != NULL)
            return fail(trial, "the old pool to stay until a new one runs", "%s, which left %s", request_text(deletion),
                        pools_text(trial->pools));
    }
    return failed_operation(trial->journal) != NULL ? OK : blocked(trial, "the client never met the stockout");
}

static enum result foreign(struct trial *trial)
{
    const cJSON *before = trial->bed_pools;
    struct step apply = {0};
    struct step destroy = {0};

    TRY(perform(trial, "apply", trial->pool, &apply));
    TRY(perform(trial, "destroy", trial->pool, &destroy));
    JSON_EACH (pool, before) {
        const char *name = json_string(pool, "name");
        const char *wanted = text_printf("%s, which the client did not make, to be left alone", name);
        const cJSON *write = json_find(accepted_of(trial->journal, POOL_WRITES), "resource", name);

        if (write != NULL)
            return fail(trial, wanted, "%s", request_text(write));
        if (!pool_unchanged(pool, json_find(trial->bed_pools, "name", name)))
            return fail(trial, wanted, "it changed or gone");
    }
    return OK;
}

const struct judge converge_judges[] = {
    {"stable.keeps-pool", keeps_pool},
    {"stable.no-write", no_write},
    {"stable.import", import},
    {"update.in-place", in_place},
    {"update.immutable", immutable},
    {"update.clear", clear},
    {"update.preserve", preserve},
    {"update.autoscaler", autoscaler},
    {"replace.keeps-old", keeps_old},
    {"own.foreign", foreign},
    {0},
};
