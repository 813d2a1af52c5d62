#include "serve/operations.h"

#include <stdlib.h>

#include "base/map.h"
#include "serve/clock.h"
#include "serve/journal.h"
#include "serve/rules.h"
#include "wire/fields.h"

#define FIELD(type, member) STRUCT_FIELD(struct operation, type, #member, member)

enum {
    MOST_TURNS = 64, /* Of waiting operations in one request, which bounds its memory. The next request goes on. */
};

static const struct strings state_names =
    STRINGS_OF([OPERATION_RUNNING] = "running", [OPERATION_SUCCEEDED] = "succeeded", [OPERATION_FAILED] = "failed",
               [OPERATION_CANCELED] = "canceled");

static const struct field fields[] = {
    FIELD(TEXT, id),
    FIELD(TEXT, kind),
    FIELD(TEXT, target),
    FIELD(TEXT, scope),
    FIELD(LONG, duration),
    FIELD(JSON, data),
    FIELD(TEXT, cloud),
    FIELD(LONG, started),
    FIELD(LONG, ended),
    FIELD(INT, polls_left),
    FIELD(BOOL, endless),
    FIELD(BOOL, counts_polls),
    FIELD(TEXT, shown_status),
    FIELD(JSON, holds),
    FIELD(BOOL, leads_on),
    FIELD(BOOL, waiting),
    FIELD(TEXT, follower),
    ENUM_FIELD(struct operation, state, state_names),
    {0},
};

static void *parse(const char *text)
{
    const cJSON *json = json_parse_own(text);

    if (json == NULL)
        return NULL;

    struct operation *operation = fields_read(fields, json, NEW(struct operation));
    operation->failure = problem_from_json(json_get(json, "failure"));
    return operation;
}

void operation_save(struct call *call, const struct operation *operation)
{
    const cJSON *failure = json_build("{failure: %p}", problem_to_json(operation->failure));

    store_put_operation(call->emulator->store,
                        (struct operation_record){call->tenant, operation->id, text_or(operation->scope, ""),
                                                  operation->state == OPERATION_RUNNING,
                                                  fields_print(fields, operation, failure)});
}

struct operation *operation_start(struct call *call, struct operation plan)
{
    struct operation *operation = NEW(struct operation);

    *operation = plan;
    operation->cloud = call->cloud->name;
    operation->state = OPERATION_RUNNING;
    operation->started = clock_now(call);
    if (operation->data == NULL)
        operation->data = json_new_object();
    operation_save(call, operation);
    if (clock_of(call)->speed > 0 || !clock_of(call)->stored)
        clock_save(call);
    json_set_string(call->notes, "started", operation->id);
    return operation;
}

void operation_await(struct call *call, struct operation *waiter, struct operation *awaited)
{
    waiter->waiting = true;
    if (awaited->follower != NULL)
        return;

    /* No client will poll it. */
    awaited->follower = waiter->id;
    awaited->polls_left = 0;
    awaited->counts_polls = false;
    operation_save(call, awaited);
}

static void wake(struct call *call, struct operation *follower)
{
    if (follower == NULL || !follower->waiting)
        return;
    follower->waiting = false;
    follower->duration = clock_now(call) - follower->started;
    operation_save(call, follower);
}

static void end(struct call *call, struct operation *operation, enum operation_state state)
{
    operation->state = state;
    operation->ended = clock_now(call);
    operation_save(call, operation);
    journal_add_operation(call, operation, state_names.items[state]);
    if (operation->follower != NULL)
        wake(call, operation_find(call, operation->follower));
}

void operation_cancel(struct call *call, struct operation *operation, struct problem *reason)
{
    operation->failure = reason;
    end(call, operation, OPERATION_CANCELED);
}

struct operation *operation_find(struct call *call, const char *id)
{
    return parse(store_get_operation(call->emulator->store, call->tenant, id));
}

static struct operation *of_cloud(const struct call *call, struct records records)
{
    struct operation *first = RECORDS_LINK(struct operation, records, parse);
    const struct operation *ending = call->emulator->ending;

    for (struct operation **link = &first; *link != NULL;) {
        if ((call->cloud != NULL && !text_equal((*link)->cloud, call->cloud->name)) ||
            (ending != NULL && text_equal((*link)->id, ending->id)))
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
    return first;
}

struct operation *operations_running(struct call *call, const char *scope)
{
    return of_cloud(call, store_running_operations(call->emulator->store, call->tenant, scope));
}

struct operation *operations_list(struct call *call, const char *scope)
{
    return of_cloud(call, store_list_operations(call->emulator->store, call->tenant, scope));
}

static long long due_time(const struct operation *operation)
{
    return operation->started + operation->duration;
}

static bool is_due(struct call *call, const struct operation *operation)
{
    if (operation->endless || operation->waiting || operation->polls_left > 0)
        return false;
    return operation->counts_polls || clock_is_instant(call) || due_time(operation) <= clock_now(call);
}

static void apply_effect(struct call *call, struct operation *operation)
{
    const struct operation_kind *const *table = call->cloud != NULL ? call->cloud->operation_kinds : NULL;

    for (; table != NULL && *table != NULL; table++) {
        for (const struct operation_kind *kind = *table; kind->name != NULL; kind++) {
            if (text_equal(kind->name, operation->kind) && kind->finish != NULL)
                kind->finish(call, operation);
        }
    }
}

/* `before` is the tenant's clock as the request found it; call->clock moves on from there. */
static void finish(struct call *call, struct operation *operation, struct clock before)
{
    struct clock *clock = clock_of(call);
    long long jump = clock_is_instant(call) ? most(due_time(operation) - before.now, 0) : 0;

    /* The effect happens at the due time, even if nobody looked until later. */
    clock->now = least(due_time(operation), before.now) + jump;
    clock->skipped = before.skipped + jump;
    call->cloud = emulator_cloud(call->emulator, operation->cloud);
    call->warnings = json_new_array();
    call->emulator->ending = operation;
    operation->waiting = false;
    call->emulator->parts.model->run_effect(call, operation, jump, apply_effect);
    call->emulator->ending = NULL;
    if (operation->waiting)
        operation_save(call, operation);
    else
        end(call, operation, operation->failure != NULL ? OPERATION_FAILED : OPERATION_SUCCEEDED);
}

void operation_finish(struct call *call, struct operation *operation)
{
    struct call *effect = call_new(call->emulator, NULL, call->tenant);

    finish(effect, operation, *clock_of(effect));
}

struct due {
    struct operation *operation;
    size_t order;
};

static int compare_due(const void *left, const void *right)
{
    const struct due *a = left;
    const struct due *b = right;
    long long difference = due_time(a->operation) - due_time(b->operation);

    if (difference != 0)
        return difference < 0 ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static bool settle_round(struct emulator *emulator, const char *tenant, bool *led_on, bool *has_turn)
{
    struct call *call = call_new(emulator, NULL, tenant);
    struct due *due = NULL;
    size_t count = 0;
    bool pending = false;

    OPERATIONS_EACH (operation, operations_running(call, NULL)) {
        if (emulator->ending == NULL && is_due(call, operation)) {
            due = arena_grow(due, count, sizeof(*due));
            due[count] = (struct due){operation, count};
            *led_on |= operation->leads_on;
            count++;
        } else {
            pending = true;
        }
    }
    if (due == NULL)
        return pending;

    struct clock before = *clock_of(call);
    qsort(due, count, sizeof(*due), compare_due);
    for (size_t i = 0; i < count; i++) {
        /* An earlier effect may have canceled it. */
        struct operation *operation = i == 0 ? due[i].operation : operation_find(call, due[i].operation->id);

        /* A follower that was woken, or what it has started, may be due sooner. */
        if (i > 0 && *has_turn && due_time(due[i].operation) > due_time(due[i - 1].operation))
            break;
        if (operation != NULL && operation->state == OPERATION_RUNNING) {
            finish(call, operation, before);
            *has_turn |= operation->waiting || operation->follower != NULL;
        }
    }
    call->clock->now = most(call->clock->now, before.now);
    clock_save(call);
    return pending;
}

bool operations_settle(struct emulator *emulator, const char *tenant)
{
    for (int turns = 0;;) {
        bool led_on = false, has_turn = false;
        bool pending = settle_round(emulator, tenant, &led_on, &has_turn);

        if (has_turn ? ++turns == MOST_TURNS : !led_on)
            return pending || has_turn;
    }
}

void operations_settle_all(struct emulator *emulator)
{
    struct records running = store_running_operations(emulator->store, NULL, NULL);
    struct map seen = {0};

    for (size_t i = 0; i < running.count; i++) {
        if (map_add(&seen, running.items[i].tenant))
            operations_settle(emulator, running.items[i].tenant);
    }
}

void operations_count_poll(struct call *call)
{
    OPERATIONS_EACH (operation, operations_running(call, NULL)) {
        if (!text_equal(operation->id, call->subject) && !text_equal(operation->target, call->subject))
            continue;
        json_set_string(call->notes, "pending", operation->id);
        if (operation->polls_left > 0) {
            operation->polls_left--;
            operation_save(call, operation);
        }
    }
}
