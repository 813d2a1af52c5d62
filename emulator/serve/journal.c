#include "serve/journal.h"

#include <stdlib.h>

#include "base/heap.h"
#include "serve/journal_draft.h"
#include "serve/tally.h"

enum {
    DEFAULT_SIZE = 10000,
    BYTES_PER_ENTRY = 600, /* On average. Entries with large bodies push out more than one. */
    LEAST_BYTES = 1024 * 1024,
};

struct entry {
    long long seq;
    char *text; /* NULL once cleared. */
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

    char *text = heap_copy(draft_print(draft));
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

void journal_add_operation(struct call *call, const struct operation *operation, const char *outcome)
{
    hold(call->emulator->journal, NULL, draft_of_operation(call, operation, outcome));
    call->emulator->journal->awaits_cluster_read = true;
}

void journal_note(struct call *call, const char *section, cJSON *row)
{
    hold(call->emulator->journal, section, draft_of_note(call, row));
}

void journal_add_request(struct call *call, const char *body)
{
    struct journal *journal = call->emulator->journal;
    struct draft *draft = draft_of_request(call, body, &journal->awaits_cluster_read);

    if (call->outer == NULL)
        append(journal, draft);
    else
        hold(journal, NULL, draft);
}

void journal_add_refused_host(struct journal *journal, const char *authority)
{
    append(journal, draft_of_refused_host(authority));
}

void journal_add_failed_handshake(struct journal *journal, const char *host, const char *stage)
{
    append(journal, draft_of_failed_handshake(host, stage));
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
