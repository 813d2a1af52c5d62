#include "serve/journal.h"

#include <stdlib.h>
#include <string.h>

#include "base/heap.h"
#include "serve/clock.h"
#include "serve/confided.h"
#include "serve/operations.h"
#include "serve/redact.h"
#include "serve/rules.h"
#include "serve/tally.h"
#include "wire/fields.h"
#include "wire/fixture.h"

enum {
    DEFAULT_SIZE = 10000,
    BYTES_PER_ENTRY = 600, /* On average. Entries with large bodies push out more than one. */
    LEAST_BYTES = 1024 * 1024,
    LONGEST_FIELD = 1000,
};

struct entry {
    long long seq;
    char *text; /* NULL once cleared. */
};

/* An entry before it is printed. Every request makes one, so its usual members are no tree. */
struct draft {
    long long seq;
    const char *type, *time, *virtual_time, *cloud, *tenant;
    const char *service, *operation, *intent, *resource, *region, *method, *host, *path, *actor;
    cJSON *more;
};

#define TEXT_FIELD(member) STRUCT_FIELD(struct draft, TEXT, #member, member)

static const struct field draft_fields[] = {
    STRUCT_FIELD(struct draft, LONG, "seq", seq),
    TEXT_FIELD(type),
    TEXT_FIELD(time),
    TEXT_FIELD(virtual_time),
    TEXT_FIELD(cloud),
    TEXT_FIELD(tenant),
    TEXT_FIELD(service),
    TEXT_FIELD(operation),
    TEXT_FIELD(intent),
    TEXT_FIELD(resource),
    TEXT_FIELD(region),
    TEXT_FIELD(method),
    TEXT_FIELD(host),
    TEXT_FIELD(path),
    TEXT_FIELD(actor),
    {0},
};

/* What waits for the commit: an entry, or with `section` only a line of the tally, in `more`. */
struct held {
    const char *section;
    struct draft *draft;
};

struct journal {
    struct entry *ring;
    size_t size;
    size_t first;
    size_t count;
    size_t bytes;
    long long last_seq;
    long long dropped_through;
    struct tally *tally;
    struct held *held; /* In the arena of the request that is being served. */
    size_t held_count;
    bool awaits_cluster_read; /* An operation has ended since a cluster was last read. */
};

struct journal *journal_new(int size)
{
    struct journal *journal = HEAP_NEW(struct journal);

    journal->size = size > 0 ? (size_t)size : DEFAULT_SIZE;
    journal->ring = heap_alloc(journal->size, sizeof(*journal->ring));
    journal->tally = tally_new();
    return journal;
}

static struct entry *entry_at(const struct journal *journal, size_t index)
{
    return &journal->ring[(journal->first + index) % journal->size];
}

static void release(struct journal *journal, struct entry *entry)
{
    journal->bytes -= text_length(entry->text);
    free(entry->text);
    entry->text = NULL;
}

void journal_clear(struct journal *journal, const char *tenant)
{
    for (size_t i = 0; i < journal->count; i++) {
        struct entry *entry = entry_at(journal, i);

        if (tenant == NULL || json_is(json_parse_own(entry->text), "tenant", tenant))
            release(journal, entry);
    }
    tally_retire(journal->tally, tenant);
    if (tenant == NULL) {
        journal->count = 0;
        journal->dropped_through = 0;
    }
}

void journal_free(struct journal *journal)
{
    journal_clear(journal, NULL);
    tally_free(journal->tally);
    free(journal->ring);
    free(journal);
}

static void tally_entry(struct journal *journal, const struct draft *draft)
{
    const cJSON *more = draft->more;
    const char *rule = json_string(more, "rule");

    JSON_EACH (warning, json_get(more, "warnings"))
        tally_add(journal->tally, "warnings", draft->tenant, warning, draft->seq);
    if (json_has(more, "handshake"))
        tally_add(journal->tally, "handshakes", draft->tenant, json_get(more, "handshake"), draft->seq);
    if (json_has(more, "not_imitated")) {
        tally_add(journal->tally, "not_imitated", draft->tenant, json_get(more, "not_imitated"), draft->seq);
    } else if (rule != NULL && !json_bool(more, "routine")) {
        tally_add(journal->tally, text_equal(draft->type, "operation") ? "failures" : "refusals", draft->tenant,
                  json_build("{rule: %s, message: %s}", rule, json_string(more, "message")), draft->seq);
    }
}

static void append(struct journal *journal, struct draft *draft)
{
    size_t budget = (size_t)most((long long)journal->size * BYTES_PER_ENTRY, LEAST_BYTES);

    draft->seq = ++journal->last_seq;
    tally_entry(journal, draft);
    while (journal->count == journal->size || (journal->count > 0 && journal->bytes > budget)) {
        journal->dropped_through = entry_at(journal, 0)->seq;
        release(journal, entry_at(journal, 0));
        journal->first = (journal->first + 1) % journal->size;
        journal->count--;
    }

    char *text = heap_copy(fields_print(draft_fields, draft, draft->more));
    *entry_at(journal, journal->count++) = (struct entry){journal->last_seq, text};
    journal->bytes += text_length(text);
}

static void hold(struct journal *journal, const char *section, struct draft *draft)
{
    journal->held = arena_grow(journal->held, journal->held_count, sizeof(*journal->held));
    journal->held[journal->held_count++] = (struct held){section, draft};
}

size_t journal_mark(const struct journal *journal)
{
    return journal->held_count;
}

void journal_undo(struct journal *journal, size_t mark)
{
    journal->held_count = mark < journal->held_count ? mark : journal->held_count;
    if (journal->held_count == 0)
        journal->held = NULL;
}

void journal_commit(struct journal *journal)
{
    for (size_t i = 0; i < journal->held_count; i++) {
        struct held held = journal->held[i];

        if (held.section != NULL)
            tally_add(journal->tally, held.section, held.draft->tenant, held.draft->more, journal->last_seq + 1);
        else
            append(journal, held.draft);
    }
    journal_undo(journal, 0);
}

static struct draft *new_draft(const char *type, cJSON *more)
{
    struct draft *draft = NEW(struct draft);

    *draft = (struct draft){.type = type, .time = moment_format(moment_now(), 3), .more = more};
    return draft;
}

static struct draft *draft_of_call(struct call *call, const char *type, const struct problem *problem)
{
    struct draft *draft = new_draft(type, json_new_object());

    draft->virtual_time = moment_format(clock_now(call), 3);
    draft->cloud = call->cloud != NULL ? call->cloud->name : NULL;
    draft->tenant = text_cut(call->tenant, LONGEST_FIELD);
    if (problem != NULL)
        draft->more = json_build("{rule: %s, code: %s, message: %s}", problem->rule, problem->code, problem->message);
    if (json_first(call->warnings) != NULL)
        json_add(draft->more, "warnings", json_copy(call->warnings));
    return draft;
}

static void remove_confided(struct call *call, struct draft *draft)
{
    const struct hidden *secrets = confided_secrets(call->emulator->store, call->tenant);

    if (secrets == NULL)
        return;
    draft->path = hidden_cut(secrets, draft->path);
    draft->resource = hidden_cut(secrets, draft->resource);
    JSON_EACH (member, draft->more) {
        if (text_among(member->string, "body|form|reply|message|warnings|target|not_imitated"))
            hidden_remove(secrets, member);
    }
}

void journal_add_operation(struct call *call, const struct operation *operation, const char *outcome)
{
    struct draft *draft = draft_of_call(call, "operation", operation->failure);

    json_assign(draft->more, json_build("{id: %s, kind: %s, target: %s, outcome: %s}", operation->id, operation->kind,
                                        text_cut(operation->target, LONGEST_FIELD), outcome));
    remove_confided(call, draft);
    hold(call->emulator->journal, NULL, draft);
    call->emulator->journal->awaits_cluster_read = true;
}

void journal_note(struct call *call, const char *section, cJSON *row)
{
    const struct hidden *secrets = confided_secrets(call->emulator->store, call->tenant);
    struct draft *draft = NEW(struct draft);

    if (secrets != NULL)
        hidden_remove(secrets, row);
    *draft = (struct draft){.tenant = json_string(row, "tenant"), .more = row};
    hold(call->emulator->journal, section, draft);
}

static void add_printed(cJSON *entry, const char *key, const char *json_text)
{
    if (json_text != NULL)
        json_add(entry, key, cJSON_CreateRaw(json_text));
}

/* Beside the method, the path and the body, only these change what a request does. */
static cJSON *telling_headers(const struct request *request)
{
    static const char *const names[] = {"If-Match", "If-None-Match", "X-Amz-Target"};
    cJSON *headers = json_new_object();

    for (size_t i = 0; i < COUNT(names); i++)
        json_add(headers, names[i], json_new_string(text_cut(request_header(request, names[i]), LONGEST_FIELD)));
    return json_first(headers) != NULL ? headers : NULL;
}

static struct draft *draft_of_request(struct call *call)
{
    const struct request *request = call->request;
    struct draft *draft = draft_of_call(call, "request", call->problem);

    draft->service = call->service->name;
    draft->operation = call->route != NULL ? call->route->operation : NULL;
    draft->intent = call->intent;
    draft->resource = text_cut(call->resource, LONGEST_FIELD);
    draft->region = text_cut(call->region, LONGEST_FIELD);
    draft->method = text_cut(request->method, LONGEST_FIELD);
    draft->host = text_cut(request->host, LONGEST_FIELD);
    draft->path = text_cut(redact_target(request), LONGEST_FIELD);
    draft->actor = text_cut(call_header(call, "X-Drypool-Actor"), LONGEST_FIELD);
    json_add(draft->more, "headers", telling_headers(request));
    json_add(draft->more, "write", cJSON_CreateBool(call_writes(call)));
    json_add(draft->more, "status", cJSON_CreateNumber(call->response.status));
    return draft;
}

/* Clients ask for what is not there all the time, to learn that it is not. Not every API says so by a 404. */
static bool is_routine(const struct problem *problem)
{
    return problem != NULL && (problem->status == 404 || json_bool(problem->facts, "routine"));
}

/* Answers to reads would crowd the journal, but this one may hold new ids that an exported case must follow. */
static bool is_first_cluster_read(const struct call *call)
{
    struct journal *journal = call->emulator->journal;

    if (!journal->awaits_cluster_read || !text_equal(call->intent, "cluster.get"))
        return false;
    journal->awaits_cluster_read = false;
    return true;
}

void journal_add_request(struct call *call, const char *body)
{
    bool has_bodies =
        body != NULL || call->action != NULL || call_writes(call) || text_equal(call->intent, "cluster.get");
    bool shows_bodies = has_bodies && call->route != NULL && (call->route->flags & ROUTE_SECRET) == 0 &&
                        !secret_holder_path(request_path(call->request));
    struct draft *draft = draft_of_request(call);
    cJSON *entry = draft->more;

    if (is_routine(call->problem))
        json_set_bool(entry, "routine", true);
    if (call->response.drop)
        json_set_bool(entry, "dropped", true);
    if (shows_bodies) {
        add_printed(entry, "body", body);
        add_printed(entry, "form", call->action != NULL ? redact_form(call->request) : NULL);
    }
    if (shows_bodies && call->problem == NULL && call_writes(call))
        add_printed(entry, "reply", redact_print(call->reply));
    else if (shows_bodies && call->problem == NULL && is_first_cluster_read(call))
        add_printed(entry, "reply", redact_print(json_parse_own(call->response.body)));
    json_assign(entry, call->notes);
    remove_confided(call, draft);
    if (call->outer == NULL) {
        append(call->emulator->journal, draft);
        return;
    }
    json_set_bool(entry, "inner", true);
    hold(call->emulator->journal, NULL, draft);
}

void journal_add_refused_host(struct journal *journal, const char *authority)
{
    authority = text_cut(authority, LONGEST_FIELD);
    append(journal,
           new_draft("connect", json_build("{host: %s, status: 403, not_imitated: {host: %s}}", authority, authority)));
}

void journal_add_failed_handshake(struct journal *journal, const char *host, const char *stage)
{
    host = text_printable(text_cut(host, LONGEST_FIELD));
    append(journal, new_draft("connect", json_build("{host: %s, handshake: {host: %s, cause: %p}}", host, host,
                                                    fixture("handshakes/%s", stage))));
}

struct strings journal_entries(const struct journal *journal, long long since)
{
    struct strings texts = {0};

    for (size_t i = 0; i < journal->count; i++) {
        if (entry_at(journal, i)->seq > since)
            strings_add(&texts, entry_at(journal, i)->text);
    }
    return texts;
}

const char *journal_entry(const struct journal *journal, long long seq)
{
    long long index = seq - journal_first_seq(journal);

    return index >= 0 && seq <= journal->last_seq ? entry_at(journal, (size_t)index)->text : NULL;
}

long long journal_first_seq(const struct journal *journal)
{
    return journal->last_seq - (long long)journal->count + 1;
}

long long journal_last_seq(const struct journal *journal)
{
    return journal->last_seq;
}

long long journal_dropped_through(const struct journal *journal)
{
    return journal->dropped_through;
}

cJSON *journal_summary(const struct journal *journal, const char *tenant, long long since)
{
    cJSON *summary = json_build("{pools: [], refusals: [], failures: [], warnings: [], not_imitated: []}");

    tally_collect(journal->tally, tenant, since, summary);
    return summary;
}

static const struct strings reported_sections =
    STRINGS_OF("commands", "refusals", "failures", "warnings", "not_imitated");

cJSON *journal_events(const struct journal *journal, const char *tenant)
{
    cJSON *events = json_new_array();

    STRINGS_EACH (section, reported_sections)
        tally_list(journal->tally, section, tenant, events);
    return events;
}

void journal_add_event(struct journal *journal, const cJSON *event)
{
    int section = strings_index(reported_sections, json_string(event, "section"), -1);
    cJSON *bare = json_copy(event);

    json_merge(bare, json_build("{section: null, tenant: null}"));
    if (section >= 0)
        tally_add(journal->tally, reported_sections.items[section], json_string(event, "tenant"), bare, 0);
}
