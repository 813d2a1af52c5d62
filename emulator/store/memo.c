#include "store/memo.h"

#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/heap.h"
#include "base/random.h"
#include "base/text.h"

enum {
    SLOTS = 16 * 1024,
    STAMPS = 16 * 1024,
    LARGEST_ANSWER = 8 * 1024,
    MOST_BYTES = 4 * 1024 * 1024,
};

/* One allocation: the texts that it points to follow the records. */
struct entry {
    unsigned long long kept;
    size_t stamps[2]; /* It holds while neither is later. */
    struct question question;
    size_t size;
    size_t count;
    struct record records[];
};

/* Times are counted in changes. A collision of stamps or of questions only costs a query. */
struct memo {
    unsigned long long now;
    unsigned long long all_changed;
    unsigned long long changed[STAMPS];
    struct entry *entries[SLOTS];
    size_t bytes;
    size_t next_evicted;
};

struct memo *memo_new(void)
{
    return HEAP_NEW(struct memo);
}

void memo_free(struct memo *memo)
{
    for (size_t i = 0; i < SLOTS; i++)
        free(memo->entries[i]);
    free(memo);
}

/* When the document, or else all of the kind at once, last changed. */
static size_t stamp_of(struct subject subject)
{
    uint64_t hash = random_hash(subject.kind);

    return (subject.id != NULL ? (hash * 31 + random_hash(subject.tenant)) * 31 + random_hash(subject.id) : hash) %
           STAMPS;
}

/* When any one document of the kind last changed. */
static size_t stamp_of_any(const char *kind)
{
    return (stamp_of((struct subject){.kind = kind}) + 1) % STAMPS;
}

void memo_forget(struct memo *memo, struct subject subject)
{
    memo->now++;
    if (subject.kind == NULL)
        memo->all_changed = memo->now;
    else
        memo->changed[stamp_of(subject)] = memo->changed[stamp_of_any(subject.kind)] = memo->now;
}

static size_t slot_of(struct question question)
{
    uint64_t hash = (uintptr_t)question.query;

    for (size_t i = 0; i < COUNT(question.arguments); i++)
        hash = hash * 31 + random_hash(question.arguments[i]);
    return hash % SLOTS;
}

static bool is_same(struct question a, struct question b)
{
    for (size_t i = 0; i < COUNT(a.arguments); i++) {
        if (!text_equal(a.arguments[i], b.arguments[i]))
            return false;
    }
    return a.query == b.query;
}

static const char *moved(const char *text, const struct entry *from, const struct entry *to)
{
    return text != NULL ? (const char *)to + (text - (const char *)from) : NULL;
}

static bool holds(const struct memo *memo, const struct entry *entry)
{
    return entry->kept >= memo->all_changed && entry->kept >= memo->changed[entry->stamps[0]] &&
           entry->kept >= memo->changed[entry->stamps[1]];
}

bool memo_recall(const struct memo *memo, struct question question, struct records *answer)
{
    const struct entry *entry = memo->entries[slot_of(question)];

    if (entry == NULL || !holds(memo, entry) || !is_same(entry->question, question))
        return false;
    *answer = (struct records){0};
    if (entry->count == 0)
        return true;

    struct entry *copy = memcpy(arena_alloc(entry->size), entry, entry->size);
    for (size_t i = 0; i < entry->count; i++) {
        struct record row = entry->records[i];

        records_add(answer, (struct record){moved(row.tenant, entry, copy), moved(row.kind, entry, copy),
                                            moved(row.id, entry, copy), moved(row.alias, entry, copy),
                                            moved(row.text, entry, copy), row.seq});
    }
    return true;
}

static size_t size_of(const char *text)
{
    return text != NULL ? strlen(text) + 1 : 0;
}

static const char *put(char **end, const char *text)
{
    char *start = *end;

    if (text == NULL)
        return NULL;
    *end = stpcpy(start, text) + 1;
    return start;
}

static void evict(struct memo *memo, size_t slot)
{
    memo->bytes -= memo->entries[slot] != NULL ? memo->entries[slot]->size : 0;
    free(memo->entries[slot]);
    memo->entries[slot] = NULL;
}

void memo_keep(struct memo *memo, struct subject subject, struct question question, struct records answer)
{
    size_t size = sizeof(struct entry);

    for (size_t i = 0; i < COUNT(question.arguments); i++)
        size += size_of(question.arguments[i]);
    for (size_t i = 0; i < answer.count && size <= LARGEST_ANSWER; i++) {
        struct record row = answer.items[i];

        size += sizeof(row) + size_of(row.tenant) + size_of(row.kind) + size_of(row.id) + size_of(row.alias) +
                size_of(row.text);
    }
    if (size > LARGEST_ANSWER)
        return;

    size_t slot = slot_of(question);
    evict(memo, slot);
    while (memo->bytes + size > MOST_BYTES)
        evict(memo, memo->next_evicted++ % SLOTS);
    memo->bytes += size;

    struct entry *entry = memo->entries[slot] = heap_resize(NULL, size);
    size_t nearest = subject.id != NULL ? stamp_of(subject) : stamp_of_any(subject.kind);
    *entry = (struct entry){
        memo->now, {nearest, stamp_of((struct subject){.kind = subject.kind})}, question, size, answer.count};

    char *end = (char *)&entry->records[answer.count];
    for (size_t i = 0; i < COUNT(question.arguments); i++)
        entry->question.arguments[i] = put(&end, question.arguments[i]);
    for (size_t i = 0; i < answer.count; i++) {
        struct record row = answer.items[i];

        entry->records[i] = (struct record){put(&end, row.tenant), put(&end, row.kind), put(&end, row.id),
                                            put(&end, row.alias),  put(&end, row.text), row.seq};
    }
}
