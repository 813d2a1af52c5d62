/* What the client sent, and when. */
#include <stdlib.h>

#include "base/moment.h"
#include "conformance/grader/evidence.h"
#include "conformance/grader/predicates.h"

enum {
    TIMER_SLACK = 50,
};

static bool has_fired(const struct trial *trial, const cJSON *fault)
{
    JSON_EACH (entry, trial->journal) {
        JSON_EACH (id, json_get(entry, "fault_ids")) {
            if (json_equal(id, json_get(fault, "id")))
                return true;
        }
    }
    return false;
}

enum result want_faults_fired(struct trial *trial, UNUSED const struct step *step, UNUSED const cJSON *unused)
{
    JSON_EACH (fault, json_copy(trial->faults)) {
        if (has_fired(trial, fault))
            continue;
        json_merge(fault, json_build("{id: null, tenant: null, matched: null, fired: null}"));
        return blocked(trial, "the client never met the fault %s", json_print(fault));
    }
    return OK;
}

static enum result operation_failed(struct trial *trial, const struct step *step, UNUSED const cJSON *unused)
{
    if (failed_operation(step->entries) != NULL)
        return OK;
    return fail(trial, "an operation to fail", "that no operation failed, and %s", step->ending);
}

static enum result no_write(struct trial *trial, const struct step *step, UNUSED const cJSON *unused)
{
    const cJSON *write = json_first(requests_of(step->entries, POOL_WRITES));

    return write == NULL ? OK : fail(trial, text_printf("no write by %s", step->verb), "%s", request_text(write));
}

static enum result no_delete(struct trial *trial, const struct step *step, UNUSED const cJSON *unused)
{
    JSON_EACH (request, accepted_of(step->entries, "pool.delete")) {
        if (json_find(step->before, "name", json_string(request, "resource")) != NULL)
            return fail(trial, "the pool to be kept", "%s", request_text(request));
    }
    return OK;
}

static enum result no_refusal(struct trial *trial, const struct step *step, UNUSED const cJSON *unused)
{
    const cJSON *refusal = first_refusal(step->entries);

    return refusal == NULL ? OK : fail(trial, "no write to be refused", "%s", refusal_text(refusal));
}

static enum result others_untouched(struct trial *trial, const struct step *step, UNUSED const cJSON *unused)
{
    JSON_EACH (write, accepted_of(step->entries, POOL_WRITES)) {
        const char *name = json_string(write, "resource");

        if (strings_has(trial->bed_names, name))
            return fail(trial, text_printf("%s, which the client did not make, to be left alone", name), "%s",
                        request_text(write));
    }
    return OK;
}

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

static enum result waited(struct trial *trial, const struct step *step, UNUSED const cJSON *unused)
{
    JSON_EACH (write, accepted_of(step->entries, POOL_WRITES)) {
        if (json_has(write, "started") && !saw_end(step->entries, json_string(write, "started")))
            return fail(trial, text_printf("%s to wait for the end of its %s", step->verb, request_text(write)),
                        "%s before it was served a final state", step->ending);
    }
    return OK;
}

/* Of "2026-12-01T08:07:17.227Z". */
static long long entry_time(const cJSON *entry)
{
    const char *time = text_or(json_string(entry, "time"), "");
    long long moment = 0;

    moment_parse(text_printf("%sZ", text_head(time, '.')), &moment);
    return moment + strtol(text_tail(time, '.'), NULL, 10);
}

static enum result paused(struct trial *trial, const struct step *step, const cJSON *seconds)
{
    long long pause = json_int(seconds, "", 0) * SECOND;

    JSON_EACH (write, requests_of(step->entries, POOL_WRITES)) {
        long long gap = write->next != NULL ? entry_time(write->next) - entry_time(write) : pause;

        if (json_has(write, "fault") && gap < pause - TIMER_SLACK)
            return fail(trial, text_printf("a pause of %lld s, as Retry-After asks", pause / SECOND),
                        "%lld ms before %s", gap, request_text(write->next));
    }
    return OK;
}

static enum result never_two_pools(struct trial *trial, UNUSED const struct step *step, UNUSED const cJSON *unused)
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

/* Whether each later create of `step` has, or with !`same` lacks, the idempotency token of the check's first. */
static enum result want_token(struct trial *trial, const struct step *step, const char *member, bool same)
{
    const cJSON *first = json_first(accepted_of(trial->journal, "pool.create"));
    const char *token = json_string(json_get(first, "body"), member);

    JSON_EACH (create, requests_of(step->entries, "pool.create")) {
        const char *sent = json_string(json_get(create, "body"), member);
        bool is_later = json_long(create, "seq", 0) > json_long(first, "seq", 0);

        if (is_later && (sent != NULL && text_equal(sent, token)) != same)
            return fail(trial, text_printf(same ? "a retry with the same %s" : "a new %s for a new pool", member),
                        "%s, then %s in %s", text_or(token, "none"), text_or(sent, "none"), request_text(create));
    }
    return OK;
}

static enum result same_token(struct trial *trial, const struct step *step, const cJSON *member)
{
    return want_token(trial, step, member->valuestring, true);
}

static enum result new_token(struct trial *trial, const struct step *step, const cJSON *member)
{
    return want_token(trial, step, member->valuestring, false);
}

const struct predicate request_predicates[] = {
    {"faults-fired", want_faults_fired},
    {"operation-failed", operation_failed},
    {"no-write", no_write},
    {"no-delete", no_delete},
    {"no-refusal", no_refusal},
    {"others-untouched", others_untouched},
    {"waited", waited},
    {"pause", paused},
    {"never-two-pools", never_two_pools},
    {"same-token", same_token},
    {"new-token", new_token},
    {0},
};
