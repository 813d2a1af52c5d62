/* Operations: does the client see a change through, and tell the truth about how it ended? */
#include <signal.h>

#include "base/moment.h"
#include "conformance/grader/evidence.h"

/* How long a create stays unfinished after the interrupt, for a client that goes on waiting. */
#define INTERRUPT_GRACE (2 * SECOND)

/* Whether the client was answered after the operation had ended. */
static bool saw_end(const cJSON *entries, const char *operation)
{
    const cJSON *end = json_find(entries, "id", operation);

    JSON_EACH (read, requests_of(entries, POOL_READS)) {
        if (end != NULL && json_long(read, "seq", 0) > json_long(end, "seq", 0))
            return true;
    }
    return false;
}

static enum result waits(struct trial *trial)
{
    const char *verb = json_string(trial->check->facts, "verb");
    struct step step = {0};

    if (text_equal(verb, "destroy"))
        TRY(establish(trial));
    TRY(stage_impose(trial));
    TRY(perform(trial, verb, trial->pool, &step));
    TRY(require_faults_fired(trial));
    TRY(want_success(trial, &step));
    JSON_EACH (write, accepted_of(step.entries, "pool.create|pool.delete")) {
        if (json_has(write, "started") && !saw_end(step.entries, json_string(write, "started")))
            return fail(trial, text_printf("%s to wait for the end of its %s", verb, request_text(write)),
                        "%s before it was served a final state", step.ending);
    }
    return OK;
}

/* Applies `pool` under the check's conditions, which make an operation fail. */
static enum result meet_failure(struct trial *trial, const cJSON *pool, struct step *apply)
{
    TRY(stage_impose(trial));
    TRY(perform(trial, "apply", pool, apply));
    if (failed_operation(apply->entries) == NULL)
        return blocked(trial, "no operation failed, and %s", apply->ending);
    return OK;
}

static enum result failure(struct trial *trial)
{
    struct step apply = {0};

    TRY(meet_failure(trial, trial->pool, &apply));
    return want_reported(trial, &apply, failed_operation(apply.entries));
}

static enum result rerun(struct trial *trial)
{
    struct step first = {0};
    struct step again = {0};

    if (json_has(trial->check->facts, "then"))
        TRY(establish(trial));
    TRY(meet_failure(trial, trial->then, &first));
    TRY(stage_lift(trial));
    TRY(perform(trial, "apply", trial->then, &again));
    if (!again.succeeded)
        return OK;
    if (!json_is(newest_pool(trial), "state", "running"))
        return fail(trial, "a healthy pool, or exit status 1", "%s with %s", again.ending, pools_text(trial->pools));
    return want_settings(trial, trial->then, judged_paths(trial));
}

static enum result want_no_orphan(struct trial *trial)
{
    struct step destroy = {0};

    TRY(perform(trial, "destroy", trial->pool, &destroy));
    JSON_EACH (pool, trial->pools) {
        if (destroy.succeeded || !output_holds(destroy.output, json_string(pool, "name")))
            return fail(trial, "no pool after destroy, or a failure that names it", "%s and left %s", destroy.ending,
                        pools_text(trial->pools));
    }
    return OK;
}

static enum result no_orphan(struct trial *trial)
{
    struct step apply = {0};

    TRY(meet_failure(trial, trial->pool, &apply));
    return want_no_orphan(trial);
}

static enum result set_clock(struct trial *trial, const char *mode)
{
    return stage_control(trial, "PUT", "clock", json_build("{mode: %s}", mode), NULL);
}

struct interruption {
    struct trial *trial;
    struct step step;
    long long release_at;
};

static bool interrupt_at_first_poll(void *context, pid_t group)
{
    struct interruption *interruption = context;
    struct trial *trial = interruption->trial;

    if (interruption->step.excused)
        return moment_monotonic() < interruption->release_at || set_clock(trial, "instant") == OK;
    if (observe_journal(trial) != OK)
        return false;
    JSON_EACH (entry, trial->journal)
        interruption->step.excused |= json_has(entry, "pending") && !json_has(entry, "actor");
    if (interruption->step.excused) {
        kill(-group, SIGINT);
        interruption->release_at = moment_monotonic() + INTERRUPT_GRACE;
    }
    return true;
}

static enum result interrupted(struct trial *trial)
{
    struct interruption interruption = {trial, {interrupt_at_first_poll, &interruption}};

    TRY(set_clock(trial, "manual"));
    TRY(perform(trial, "apply", trial->pool, &interruption.step));
    if (!interruption.step.excused)
        return blocked(trial, "%s before it could be interrupted at a poll", interruption.step.ending);
    TRY(set_clock(trial, "instant"));
    return want_no_orphan(trial);
}

const struct judge operation_judges[] = {
    {"op.waits", waits},         {"op.failure", failure},         {"op.rerun", rerun},
    {"op.no-orphan", no_orphan}, {"op.interrupted", interrupted}, {0},
};
