/*
 * Reads that lag behind writes. A hidden write is remembered as the documents that it changed, as they were. A read is
 * then handled a second time with those put back, and that work is undone. So any route of any service can be stale, in
 * its own words, without knowing it.
 */
#include <stdlib.h>

#include "base/heap.h"
#include "base/map.h"
#include "serve/faults_effects.h"

enum {
    MOST_HIDDEN = 64, /* Beyond that, the oldest write shows. */
};

struct hidden_write {
    struct arena arena;
    long long fault_id;
    const char *tenant;
    const char *operation; /* That it started, or NULL. */
    struct records before; /* `text` is NULL for a document that the write made. */
    int reads_left;
};

struct lag {
    struct hidden_write writes[MOST_HIDDEN];
    size_t added;
};

struct lag *lag_new(void)
{
    return HEAP_NEW(struct lag);
}

static void show(struct hidden_write *write)
{
    arena_release(&write->arena);
    *write = (struct hidden_write){0};
}

void lag_forget(struct lag *lag, long long fault_id)
{
    for (size_t i = 0; i < MOST_HIDDEN; i++) {
        if (lag->writes[i].fault_id == fault_id)
            show(&lag->writes[i]);
    }
}

void lag_free(struct lag *lag)
{
    for (size_t i = 0; i < MOST_HIDDEN; i++)
        show(&lag->writes[i]);
    free(lag);
}

void lag_note_state(struct call *call)
{
    struct records *records = NEW(struct records);

    *records = store_list_all(call->emulator->store);
    call->unwritten = records;
}

static const char *key_of(const struct record *record)
{
    return text_printf("%s %s", record->kind, record->id);
}

static struct map index_of(struct records records, const char *tenant)
{
    struct map index = {0};

    for (size_t i = 0; i < records.count; i++) {
        if (text_equal(records.items[i].tenant, tenant))
            map_put(&index, key_of(&records.items[i]), &records.items[i]);
    }
    return index;
}

static void remember(struct hidden_write *write, const struct record *record, const char *text)
{
    struct arena *outer = arena_enter(&write->arena);

    records_add(&write->before, (struct record){write->tenant, text_copy(record->kind), text_copy(record->id),
                                                text_copy(record->alias), text_copy(text)});
    arena_enter(outer);
}

/* Adds the id of each of `these` that `those` lacks or has otherwise. */
static void note_differences(struct map *ids, struct records these, const struct map *those, const char *tenant)
{
    for (size_t i = 0; i < these.count; i++) {
        const struct record *record = &these.items[i];
        const struct record *other = map_get(those, key_of(record));

        if (text_equal(record->tenant, tenant) && (other == NULL || !text_equal(other->text, record->text)))
            map_add(ids, record->id);
    }
}

/* Documents of any kind under one id are one resource, whose operation may change the rest of them later. */
static void remember_changes(struct hidden_write *write, struct records before, struct records after,
                             const struct operation *started)
{
    struct map was = index_of(before, write->tenant);
    struct map is = index_of(after, write->tenant);
    struct map changed = {0};

    JSON_EACH (held, started != NULL ? started->holds : NULL)
        map_add(&changed, text_or(json_string(held, "id"), ""));
    note_differences(&changed, before, &is, write->tenant);
    note_differences(&changed, after, &was, write->tenant);
    for (size_t i = 0; i < before.count; i++) {
        const struct record *old = &before.items[i];

        if (text_equal(old->tenant, write->tenant) && map_get(&changed, old->id) != NULL)
            remember(write, old, old->text);
    }
    for (size_t i = 0; i < after.count; i++) {
        const struct record *now = &after.items[i];

        if (text_equal(now->tenant, write->tenant) && map_get(&was, key_of(now)) == NULL)
            remember(write, now, NULL);
    }
}

void lag_hide_write(struct call *call, const cJSON *entry)
{
    if (call->unwritten == NULL)
        return;

    struct lag *lag = faults_lag(call);
    struct hidden_write *write = &lag->writes[lag->added++ % MOST_HIDDEN];
    show(write);

    struct arena *outer = arena_enter(&write->arena);
    write->tenant = text_copy(call->tenant);
    write->operation = text_copy(json_string(call->notes, "started"));
    arena_enter(outer);
    write->fault_id = json_long(entry, "id", 0);
    write->reads_left = json_int(entry, "reads", 1);
    remember_changes(write, *call->unwritten, store_list_all(call->emulator->store),
                     operation_find(call, write->operation));
}

static struct call *answer_without(const struct call *call, const struct hidden_write *write)
{
    struct store *store = call->emulator->store;
    struct call *stale = NEW(struct call);

    *stale = *call;
    stale->response = (struct response){200, .delay = call->response.delay};
    stale->reply = NULL;
    stale->problem = NULL;

    int mark = store_mark(store);
    for (size_t i = 0; i < write->before.count; i++) {
        struct record record = write->before.items[i];

        if (record.text != NULL)
            store_put(store, record);
        else
            store_delete(store, record.tenant, record.kind, record.id);
    }

    struct operation *started = operation_find(stale, write->operation);
    if (started != NULL) {
        started->holds = NULL;
        operation_save(stale, started);
    }
    call->route->handle(stale);
    store_undo(store);
    store_unmark(store, mark);
    return stale;
}

static bool answers_alike(const struct call *a, const struct call *b)
{
    if (a->problem != NULL || b->problem != NULL)
        return a->problem != NULL && b->problem != NULL;
    return json_equal(a->reply, b->reply) && text_equal(a->response.body, b->response.body);
}

long long lag_answer_stale(struct call *call)
{
    struct lag *lag = faults_lag(call);

    /* An operation's status comes from where the write went, so it does not lag. */
    if (call_writes(call) || text_equal(call->intent, "operation.get"))
        return 0;
    for (size_t i = 0; i < MOST_HIDDEN; i++) {
        struct hidden_write *write = &lag->writes[(lag->added + i) % MOST_HIDDEN];
        const struct call *stale = text_equal(write->tenant, call->tenant) ? answer_without(call, write) : call;
        long long fault_id = write->fault_id;

        /* Only reads that the write would have changed use the lag up. */
        if (stale == call || answers_alike(stale, call))
            continue;
        *call = *stale;
        if (--write->reads_left == 0)
            show(write);
        return fault_id;
    }
    return 0;
}
