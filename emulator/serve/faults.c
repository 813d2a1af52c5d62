/* Which faults fire on a request. */
#include "serve/faults.h"

#include <limits.h>
#include <stdlib.h>

#include "base/heap.h"
#include "base/log.h"
#include "serve/dispatch.h"
#include "serve/faults_effects.h"

struct fault {
    struct arena arena; /* Holds the struct and its entry. */
    cJSON *entry;
    long long id;
    const struct effect *effect;
    struct random random; /* Its own, so that its decisions do not depend on other traffic. */
    bool waiting;         /* For the request that its `after` names. */
    long long matched;
    long long fired;
    struct fault *next;
};

struct faults {
    struct fault *first;
    struct fault *last;
    int count;
    long long last_id;
    struct lag *lag;
};

struct faults *faults_new(void)
{
    struct faults *faults = HEAP_NEW(struct faults);

    faults->lag = lag_new();
    return faults;
}

void faults_free(struct faults *faults)
{
    while (faults->first != NULL)
        faults_remove(faults, faults->first->id);
    lag_free(faults->lag);
    free(faults);
}

struct lag *faults_lag(const struct call *call)
{
    return call->emulator->faults->lag;
}

long long faults_add(struct emulator *emulator, const cJSON *entry)
{
    const struct settings *settings = &emulator->settings;
    struct faults *faults = emulator->faults;
    uint64_t seed =
        settings->seeded ? random_hash(text_printf("%lld/%s", settings->seed, json_print(entry))) : random_entropy();
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    struct fault *fault = NEW(struct fault);
    cJSON *copy = json_copy(entry);

    json_set_int(copy, "id", ++faults->last_id);
    arena_enter(outer);
    *fault = (struct fault){arena,           copy,
                            faults->last_id, effect_find(emulator, json_string(entry, "effect")),
                            {seed},          json_has(entry, "after")};
    if (fault->effect == NULL)
        log_fatal("the schema has an effect that the program lacks: %s", json_print(entry));
    *(faults->last != NULL ? &faults->last->next : &faults->first) = fault;
    faults->last = fault;
    faults->count++;
    return fault->id;
}

bool faults_remove(struct faults *faults, long long id)
{
    struct fault *before = NULL;
    struct fault *fault = faults->first;

    for (; fault != NULL && fault->id != id; fault = fault->next)
        before = fault;
    if (fault == NULL)
        return false;
    *(before != NULL ? &before->next : &faults->first) = fault->next;
    if (faults->last == fault)
        faults->last = before;
    faults->count--;
    lag_forget(faults->lag, id);

    struct arena arena = fault->arena;
    arena_release(&arena);
    return true;
}

int faults_count(const struct faults *faults)
{
    return faults->count;
}

static cJSON *show(const struct fault *fault)
{
    cJSON *shown = json_copy(fault->entry);

    json_assign(shown, json_build("{matched: %lld, fired: %lld}", fault->matched, fault->fired));
    return shown;
}

cJSON *faults_list(const struct faults *faults)
{
    cJSON *list = json_new_array();

    for (const struct fault *fault = faults->first; fault != NULL; fault = fault->next)
        json_append(list, show(fault));
    return list;
}

cJSON *faults_newest(const struct faults *faults)
{
    return faults->last != NULL ? show(faults->last) : NULL;
}

/* Whether `text` matches one of the `|`-separated patterns, ignoring case. */
static bool matches_any(const char *patterns, const char *text)
{
    struct strings choices = strings_split(text_lower(patterns), '|');

    STRINGS_EACH (pattern, choices) {
        if (text != NULL && text_matches(text_lower(text), text_trim(pattern)))
            return true;
    }
    return false;
}

/* Only a client's own requests to a cloud: not the control API's, nor those of whoever sets a test up. */
static bool is_exposed(const struct call *call)
{
    return call->emulator->faults->first != NULL && call->cloud != NULL && call->route != NULL &&
           call_header(call, "X-Drypool-Actor") == NULL;
}

static bool names_call(const char *patterns, const struct call *call)
{
    return matches_any(patterns, call->route->operation) || matches_any(patterns, call->intent);
}

static bool matches(const struct fault *fault, const struct call *call)
{
    const cJSON *entry = fault->entry;
    const char *operation = json_string(entry, "operation");
    const char *resource = json_string(entry, "resource");

    if (fault->waiting || !condition_applies(entry, call) ||
        (resource != NULL && !matches_any(resource, call->resource)))
        return false;
    if (json_has(entry, "polling") && json_bool(entry, "polling") != json_has(call->notes, "pending"))
        return false;

    /* Signing in is left alone unless it is named: a client that cannot would test nothing else. */
    return operation != NULL ? names_call(operation, call) : (call->route->flags & ROUTE_PUBLIC) == 0;
}

/* Counts a match, and says whether it is one on which the fault fires. */
static bool takes_turn(struct fault *fault)
{
    const cJSON *entry = fault->entry;
    bool once = json_has(entry, "nth") && !json_has(entry, "every") && !json_has(entry, "probability");
    long long since_first = ++fault->matched - json_long(entry, "nth", 1);

    if (since_first < 0 || since_first % most(json_long(entry, "every", 1), 1) != 0 ||
        fault->fired >= json_long(entry, "times", once ? 1 : LLONG_MAX) ||
        !random_chance(&fault->random, json_number(entry, "probability", 1)))
        return false;
    fault->fired++;
    return true;
}

static void note_in_journal(struct call *call, const char *effect, long long id)
{
    const char *earlier = json_string(call->notes, "fault");

    json_set_string(call->notes, "fault", earlier != NULL ? text_printf("%s, %s", earlier, effect) : effect);
    json_append(json_array_at(call->notes, "fault_ids"), json_build("%lld", id));
}

/* The first from `fault` on that fires at this stage, or NULL. */
static const struct fault *next_firing(struct call *call, struct fault *fault, enum stage stage)
{
    for (; fault != NULL; fault = fault->next) {
        const struct effect *effect = fault->effect;

        if (effect->stage == stage && matches(fault, call) &&
            (effect->fits == NULL || effect->fits(call, fault->entry)) && takes_turn(fault)) {
            note_in_journal(call, effect->name, fault->id);
            return fault;
        }
    }
    return NULL;
}

static void run_stage(struct call *call, enum stage stage)
{
    const struct fault *fault = next_firing(call, call->emulator->faults->first, stage);

    while (fault != NULL) {
        fault->effect->apply(call, fault->entry);
        fault = stage != STAGE_INSTEAD ? next_firing(call, fault->next, stage) : NULL;
    }
}

static bool is_accepted(const struct call *call)
{
    return call->problem == NULL && !call->response.drop;
}

/* On some routes only the handler learns the tenant. Google writes "-" for "whichever project has it". */
static bool may_apply(const struct fault *fault, const struct call *call)
{
    bool tenant_open = text_equal(call->tenant, NO_TENANT) || text_equal(call->tenant, "-");

    return tenant_open ? condition_covers(fault->entry, "cloud", call->cloud->name)
                       : condition_applies(fault->entry, call);
}

void faults_prepare(struct call *call)
{
    if (!is_exposed(call) || !call_writes(call))
        return;
    for (const struct fault *fault = call->emulator->faults->first; fault != NULL; fault = fault->next) {
        if (fault->effect->apply == lag_hide_write && may_apply(fault, call)) {
            lag_note_state(call);
            return;
        }
    }
}

int faults_page_size(struct call *call, int size)
{
    const struct fault *fault = is_exposed(call) ? next_firing(call, call->emulator->faults->first, STAGE_PAGE) : NULL;

    if (fault == NULL)
        return size;

    int limit = json_int(fault->entry, "size", 1);
    return size > 0 && size < limit ? size : limit;
}

void faults_judge(struct call *call)
{
    if (!is_exposed(call))
        return;

    const struct problem *refusal = call->problem;
    run_stage(call, STAGE_DELAY);
    run_stage(call, STAGE_INSTEAD);
    if (call->problem != refusal || call->response.drop)
        return;

    long long lagging = lag_answer_stale(call);
    if (lagging != 0)
        note_in_journal(call, "lag", lagging);
    if (is_accepted(call))
        run_stage(call, STAGE_ACCEPTED);
}

void faults_after_commit(struct call *call)
{
    if (!is_exposed(call) || !is_accepted(call))
        return;
    if (call->outer == NULL)
        transaction_begin(call->emulator);
    run_stage(call, STAGE_COMMITTED);
    if (call->outer == NULL && transaction_commit(call->emulator) != OK)
        log_line("a fault could not change the state: %s", store_fault(call->emulator->store));
    for (struct fault *fault = call->emulator->faults->first; fault != NULL; fault = fault->next) {
        if (fault->waiting && condition_applies(fault->entry, call))
            fault->waiting = !names_call(json_string(fault->entry, "after"), call);
    }
}
