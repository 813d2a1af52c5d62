/* Retrying: does the client try again when that helps, and only then? */
#include <stdlib.h>

#include "base/moment.h"
#include "conformance/grader/evidence.h"

enum {
    MOST_INVALID_CREATES = 3,
    TIMER_SLACK = 50,
};

static enum result apply_despite_faults(struct trial *trial, struct step *apply)
{
    TRY(stage_impose(trial));
    TRY(perform(trial, "apply", trial->pool, apply));
    TRY(require_faults_fired(trial));
    return want_success(trial, apply);
}

/* Of "2026-12-01T08:07:17.227Z". */
static long long entry_time(const cJSON *entry)
{
    const char *time = json_string(entry, "time");
    long long moment = 0;

    if (text_length(time) < sizeof("2026-12-01T08:07:17") || !moment_parse_date(text_head(time, 'T'), &moment))
        return 0;
    return moment + strtol(time + 11, NULL, 10) * HOUR + strtol(time + 14, NULL, 10) * MINUTE +
           (long long)(strtod(time + 17, NULL) * SECOND);
}

static enum result tries_again(struct trial *trial)
{
    long long pause = json_int(trial->check->facts, "pause_s", 0) * SECOND;
    struct step apply = {0};

    TRY(apply_despite_faults(trial, &apply));
    JSON_EACH (create, requests_of(apply.entries, "pool.create")) {
        long long gap = create->next != NULL ? entry_time(create->next) - entry_time(create) : pause;

        if (json_has(create, "fault") && gap < pause - TIMER_SLACK)
            return fail(trial, text_printf("a pause of %lld s, as Retry-After asks", pause / SECOND),
                        "%lld ms before %s", gap, request_text(create->next));
    }
    return want_one_pool(trial);
}

static enum result want_never_two_pools(struct trial *trial)
{
    cJSON *alive = json_new_object();

    JSON_EACH (write, accepted_of(trial->journal, "pool.create|pool.delete")) {
        json_put(alive, text_or(json_string(write, "resource"), ""),
                 json_is(write, "intent", "pool.create") ? cJSON_CreateTrue() : NULL);
        if (json_count(alive) > 1)
            return fail(trial, "never more than one pool", "%s", strings_join(json_keys(alive), " and "));
    }
    return OK;
}

/* Whether each create of `step` has, or with !`same` lacks, the idempotency token of the lost one. */
static enum result want_token(struct trial *trial, const struct step *step, bool same)
{
    const char *member = json_string(trial->check->facts, "token");
    const cJSON *lost = json_first(accepted_of(trial->journal, "pool.create"));

    if (member == NULL)
        return OK;

    const char *token = json_string(json_get(lost, "body"), member);
    JSON_EACH (create, requests_of(step->entries, "pool.create")) {
        const char *sent = json_string(json_get(create, "body"), member);
        bool is_later = json_long(create, "seq", 0) > json_long(lost, "seq", 0);

        if (is_later && (sent != NULL && text_equal(sent, token)) != same)
            return fail(trial, text_printf(same ? "a retry with the same %s" : "a new %s for a new pool", member),
                        "%s, then %s in %s", text_or(token, "none"), text_or(sent, "none"), request_text(create));
    }
    return OK;
}

static enum result lost_answer(struct trial *trial)
{
    struct step apply = {0};
    struct step destroy = {0};
    struct step later = {0};

    TRY(stage_impose(trial));
    TRY(perform(trial, "apply", trial->pool, &apply));
    TRY(require_faults_fired(trial));
    TRY(want_never_two_pools(trial));
    TRY(want_token(trial, &apply, true));
    TRY(perform(trial, "destroy", trial->pool, &destroy));
    TRY(want_no_pool(trial));
    TRY(perform(trial, "apply", trial->pool, &later));
    TRY(want_never_two_pools(trial));
    TRY(want_token(trial, &later, false));
    return later.succeeded ? OK : blocked(trial, "the last %s", later.ending);
}

static enum result poll_error(struct trial *trial)
{
    struct step apply = {0};

    TRY(apply_despite_faults(trial, &apply));

    int creates = json_count(requests_of(apply.entries, "pool.create"));
    return creates == 1 ? OK : fail(trial, "a single create", "%d", creates);
}

static int count_creates(const struct trial *trial)
{
    int count = 0;

    JSON_EACH (entry, trial->journal)
        count += json_is(entry, "intent", "pool.create") && !json_has(entry, "actor");
    return count;
}

struct bound {
    struct trial *trial;
    struct step step;
};

/* Once the verdict is certain, there is no need to sit out the deadline. */
static bool stop_past_bound(void *context, UNUSED pid_t group)
{
    struct bound *bound = context;

    bound->step.excused = observe_journal(bound->trial) != OK || count_creates(bound->trial) > MOST_INVALID_CREATES;
    return !bound->step.excused;
}

static enum result bounded(struct trial *trial)
{
    struct bound bound = {trial, {stop_past_bound, &bound}};

    TRY(stage_impose(trial));
    TRY(perform(trial, "apply", trial->pool, &bound.step));
    TRY(require_faults_fired(trial));
    if (count_creates(trial) > MOST_INVALID_CREATES)
        return fail(trial, text_printf("at most %d creates", MOST_INVALID_CREATES), "%d, and %s", count_creates(trial),
                    bound.step.ending);

    /* The code is that of any invalid request, so only the message tells the user what is wrong. */
    cJSON *refusal = json_first(requests_of(bound.step.entries, "pool.create"));
    json_remove(refusal, "code");
    return want_reported(trial, &bound.step, refusal);
}

const struct judge retry_judges[] = {
    {"retry.busy", tries_again},      {"retry.throttle", tries_again}, {"retry.lost-answer", lost_answer},
    {"retry.poll-error", poll_error}, {"retry.bounded", bounded},      {0},
};
