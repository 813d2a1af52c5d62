#include "store/store.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/heap.h"
#include "base/log.h"
#include "base/moment.h"
#include "base/text.h"
#include "store/format.h"
#include "store/memo.h"
#include "store/store_file.h"

enum {
    FINISHED_OPERATIONS_KEPT = 5000,
    TRIM_INTERVAL = 256,
    MOST_STATEMENTS = 32,
    MOST_ARGUMENTS = 5,
    MOST_OBSERVERS = 2,

    /* See move_log(). */
    SHORT_LOG_PAGES = 100,
    LONG_LOG_PAGES = 1000,
    MOVE_INTERVAL_MILLISECONDS = 200,
};

/* Every query gives the six columns of a record. */
#define RECORDS "SELECT tenant, kind, id, alias, body, seq FROM documents "
#define OPERATIONS "SELECT tenant, scope, id, nullif(running, 0), body, seq FROM operations "
#define ONLY_BY(value, order) "SELECT NULL, NULL, NULL, NULL, " value ", " order
#define ONLY(value) ONLY_BY(value, "0")

#define QUERY(sql, ...) ((struct query){sql, {__VA_ARGS__}})
#define ALL_OF(name) ((struct subject){.kind = (name)})
#define EVERYTHING ((struct subject){0})

/* No UTF-8 text holds the byte 0xFF, so this range is exactly the ids that start with ?3. */
#define IN_PREFIX "id >= ?3 AND id < ?3 || x'FF'"
#define IN_SCOPE "(?2 IS NULL OR scope = ?2)"

struct query {
    const char *sql;
    const char *arguments[MOST_ARGUMENTS];
};

struct store {
    sqlite3 *db;
    struct {
        const char *sql;
        sqlite3_stmt *statement;
    } prepared[MOST_STATEMENTS];
    struct memo *memo;
    bool writing;
    int savepoints; /* Marks set before the first write need none: to undo them is to roll back. */
    long long revision;
    long long log_moved; /* By the monotonic clock. */
    unsigned operations_put;
    unsigned trims_asked;
    char fault[160];
    struct observer {
        void (*notice)(void *context, struct store_change change);
        void *context;
    } observers[MOST_OBSERVERS];
    struct records *collected;
};

/*
 * Every client waits while SQLite moves its log into the file and syncs both. Under a steady load that is done in small
 * steps, which keeps the waits short; in a burst of writes in large ones, which costs less.
 */
static int move_log(void *context, sqlite3 *db, const char *name, int pages)
{
    struct store *store = context;
    bool steady = moment_monotonic() - store->log_moved >= MOVE_INTERVAL_MILLISECONDS;

    if (pages >= (steady ? SHORT_LOG_PAGES : LONG_LOG_PAGES)) {
        sqlite3_wal_checkpoint(db, name);
        store->log_moved = moment_monotonic();
    }
    return SQLITE_OK;
}

struct store *store_open(const char *path, const char **fault)
{
    sqlite3 *db = store_file_open(path, fault);

    if (db == NULL)
        return NULL;

    struct store *store = HEAP_NEW(struct store);
    store->db = db;
    store->memo = memo_new();
    sqlite3_wal_hook(db, move_log, store);
    return store;
}

void store_close(struct store *store)
{
    if (store == NULL)
        return;
    store_announce(store, (struct store_change){.removes = true});
    for (size_t i = 0; i < COUNT(store->prepared); i++)
        sqlite3_finalize(store->prepared[i].statement);
    sqlite3_close(store->db);
    memo_free(store->memo);
    free(store);
}

static void note_fault(struct store *store)
{
    if (store->fault[0] == '\0')
        snprintf(store->fault, sizeof(store->fault), "%s", sqlite3_errmsg(store->db));
}

/* Statements are prepared on first use and known by the address of their text. */
static sqlite3_stmt *start(struct store *store, const struct query *query)
{
    const char *sql = query->sql;
    size_t slot = 0;

    while (store->prepared[slot].sql != sql && store->prepared[slot].sql != NULL) {
        if (++slot == COUNT(store->prepared))
            log_fatal("MOST_STATEMENTS is too low");
    }

    sqlite3_stmt **statement = &store->prepared[slot].statement;
    store->prepared[slot].sql = sql;
    if (*statement == NULL &&
        sqlite3_prepare_v3(store->db, sql, -1, SQLITE_PREPARE_PERSISTENT, statement, NULL) != SQLITE_OK) {
        note_fault(store);
        return NULL;
    }
    for (int i = 0; i < least(sqlite3_bind_parameter_count(*statement), MOST_ARGUMENTS); i++)
        sqlite3_bind_text(*statement, i + 1, query->arguments[i], -1, SQLITE_STATIC);
    return *statement;
}

static bool next_row(struct store *store, sqlite3_stmt *statement)
{
    int outcome = statement != NULL ? sqlite3_step(statement) : SQLITE_DONE;

    if (outcome == SQLITE_ROW)
        return true;
    if (outcome != SQLITE_DONE)
        note_fault(store);
    sqlite3_reset(statement);
    return false;
}

static const char *column(sqlite3_stmt *statement, int index)
{
    return text_copy((const char *)sqlite3_column_text(statement, index));
}

static int older_first(const void *left, const void *right)
{
    long long a = ((const struct record *)left)->seq;
    long long b = ((const struct record *)right)->seq;

    return (a > b) - (a < b);
}

/* In order of creation. SQLite would copy every body to sort them. */
static struct records query_records(struct store *store, struct query query)
{
    struct records records = {0};

    for (sqlite3_stmt *row = start(store, &query); next_row(store, row);) {
        records_add(&records, (struct record){column(row, 0), column(row, 1), column(row, 2), column(row, 3),
                                              column(row, 4), sqlite3_column_int64(row, 5)});
    }
    if (records.count > 1)
        qsort(records.items, records.count, sizeof(*records.items), older_first);
    return records;
}

static struct question question_of(struct query query)
{
    return (struct question){query.sql, {query.arguments[0], query.arguments[1], query.arguments[2]}};
}

/* For a query of at most three arguments, whose answer depends on `subject` alone. */
static struct records ask(struct store *store, struct subject subject, struct query query)
{
    struct question question = question_of(query);
    struct records answer;

    if (memo_recall(store->memo, question, &answer))
        return answer;
    answer = query_records(store, query);
    if (store->fault[0] == '\0')
        memo_keep(store->memo, subject, question, answer);
    return answer;
}

static const char *first_text(struct records records)
{
    return records.count > 0 ? records.items[0].text : NULL;
}

static void execute(struct store *store, const char *sql)
{
    next_row(store, start(store, &(struct query){sql}));
}

static void start_writing(struct store *store)
{
    if (!store->writing && store->fault[0] == '\0') {
        execute(store, "BEGIN IMMEDIATE");
        store->writing = true;
    }
}

static void change(struct store *store, struct subject subject, struct query query)
{
    memo_forget(store->memo, subject);
    start_writing(store);
    if (store->fault[0] == '\0')
        next_row(store, start(store, &query));
}

int store_upgrade(struct store *store)
{
    int format = store_file_format(store->db);

    if (format == STORE_FORMAT)
        return format;
    memo_forget(store->memo, EVERYTHING);
    start_writing(store);
    if (store->fault[0] == '\0' && store_file_upgrade(store->db))
        return format;
    note_fault(store);
    return STORE_FORMAT;
}

static void roll_back(struct store *store)
{
    if (store->writing)
        memo_forget(store->memo, EVERYTHING);
    if (!sqlite3_get_autocommit(store->db))
        execute(store, "ROLLBACK");
    store->writing = false;
    store->savepoints = 0;
}

void store_begin(struct store *store)
{
    roll_back(store);
    store->fault[0] = '\0';
}

int store_mark(struct store *store)
{
    if (!store->writing)
        return 0;
    execute(store, "SAVEPOINT mark");
    return store->savepoints++;
}

void store_unmark(struct store *store, int mark)
{
    for (; store->savepoints > mark; store->savepoints--)
        execute(store, "RELEASE mark");
}

void store_undo(struct store *store)
{
    if (store->savepoints == 0) {
        roll_back(store);
        return;
    }
    memo_forget(store->memo, EVERYTHING);
    execute(store, "ROLLBACK TO mark");
}

enum result store_commit(struct store *store)
{
    if (store->writing && store->fault[0] == '\0') {
        execute(store, "COMMIT");
        store->revision++;
        store->writing = store->fault[0] != '\0';
    }
    roll_back(store);
    if (store->fault[0] == '\0')
        return OK;
    store_announce(store, (struct store_change){0});

    /* On a full disk, this lets the log be reused rather than grown. */
    sqlite3_wal_checkpoint(store->db, NULL);
    return FAILED;
}

const char *store_fault(const struct store *store)
{
    return store->fault;
}

long long store_revision(const struct store *store)
{
    return store->revision;
}

void store_observe(struct store *store, void (*observer)(void *context, struct store_change change), void *context)
{
    size_t slot = 0;

    while (store->observers[slot].notice != observer && store->observers[slot].notice != NULL) {
        if (++slot == MOST_OBSERVERS)
            log_fatal("MOST_OBSERVERS is too low");
    }
    store->observers[slot] = (struct observer){observer, context};
}

void store_announce(const struct store *store, struct store_change change)
{
    for (size_t i = 0; i < MOST_OBSERVERS && store->observers[i].notice != NULL; i++)
        store->observers[i].notice(store->observers[i].context, change);
}

static struct query document_query(const char *tenant, const char *kind, const char *id)
{
    return QUERY(ONLY("body") " FROM documents WHERE kind = ?2 AND tenant = ?1 AND id = ?3", tenant, kind, id);
}

const char *store_get(struct store *store, const char *tenant, const char *kind, const char *id)
{
    return first_text(ask(store, (struct subject){tenant, kind, id}, document_query(tenant, kind, id)));
}

void store_collect(struct store *store, struct records *written)
{
    store->collected = written;
}

static void keep_text(struct store *store, struct subject subject, struct question question, const char *text)
{
    if (store->fault[0] == '\0')
        memo_keep(store->memo, subject, question, (struct records){&(struct record){.text = text}, 1});
}

void store_put(struct store *store, struct record record)
{
    struct subject subject = {record.tenant, record.kind, record.id};

    if (store->collected != NULL)
        records_add(store->collected, record);
    store_announce(store, (struct store_change){record.tenant, record.kind, record.id});
    change(store, subject,
           QUERY("INSERT INTO documents (tenant, kind, id, alias, body) VALUES (?1, ?2, ?3, ?4, ?5) "
                 "ON CONFLICT (kind, tenant, id) DO UPDATE SET alias = ?4, body = ?5",
                 record.tenant, record.kind, record.id, record.alias, record.text));
    keep_text(store, subject, question_of(document_query(record.tenant, record.kind, record.id)), record.text);
}

static struct question note_question(struct record note)
{
    static const char query[] = "a note";

    return (struct question){query, {note.tenant, note.kind, note.id, note.alias}};
}

void store_note(struct store *store, struct record note)
{
    keep_text(store, (struct subject){note.tenant, note.kind, note.id}, note_question(note), note.text);
}

const char *store_recall(const struct store *store, struct record note)
{
    struct records answer;

    return memo_recall(store->memo, note_question(note), &answer) ? first_text(answer) : NULL;
}

void store_delete(struct store *store, const char *tenant, const char *kind, const char *id)
{
    store_announce(store, (struct store_change){tenant, kind, id, true});
    change(store, (struct subject){tenant, kind, id},
           QUERY("DELETE FROM documents WHERE kind = ?2 AND tenant = ?1 AND id = ?3", tenant, kind, id));
}

struct records store_list(struct store *store, const char *tenant, const char *kind, const char *id_prefix)
{
    return ask(store, ALL_OF(kind),
               QUERY(tenant != NULL ? RECORDS "WHERE kind = ?2 AND tenant = ?1 AND " IN_PREFIX
                                    : RECORDS "WHERE kind = ?2 AND " IN_PREFIX,
                     tenant, kind, text_or(id_prefix, "")));
}

static struct strings query_texts(struct store *store, struct query query)
{
    struct records rows = query_records(store, query);
    struct strings texts = {0};

    for (size_t i = 0; i < rows.count; i++)
        strings_add(&texts, rows.items[i].text);
    return texts;
}

struct strings store_list_ids(struct store *store, const char *tenant, const char *kind, const char *id_prefix)
{
    return query_texts(store,
                       QUERY(ONLY_BY("id", "seq") " FROM documents WHERE kind = ?2 AND tenant = ?1 AND " IN_PREFIX,
                             tenant, kind, text_or(id_prefix, "")));
}

struct strings store_list_tenants(struct store *store, const char *kind)
{
    return query_texts(store,
                       QUERY(ONLY_BY("tenant", "min(seq)") " FROM documents WHERE kind = ?1 GROUP BY tenant", kind));
}

struct records store_find(struct store *store, const char *kind, const char *alias)
{
    return ask(store, ALL_OF(kind), QUERY(RECORDS "WHERE alias = ?2 AND +kind = ?1", kind, alias));
}

struct records store_list_all(struct store *store)
{
    return query_records(store, QUERY(RECORDS, NULL));
}

int store_count(struct store *store, const char *tenant, const char *kind, const char *id_prefix)
{
    long long count = 0;

    text_to_int(first_text(query_records(
                    store, QUERY(ONLY("count(*)") " FROM documents WHERE kind = ?2 AND tenant = ?1 AND " IN_PREFIX,
                                 tenant, kind, text_or(id_prefix, "")))),
                &count);
    return (int)count;
}

void store_delete_prefix(struct store *store, const char *tenant, const char *kind, const char *id_prefix)
{
    store_announce(store, (struct store_change){tenant, kind, id_prefix, true});
    change(store, ALL_OF(kind),
           QUERY(tenant != NULL ? "DELETE FROM documents WHERE kind = ?2 AND tenant = ?1 AND " IN_PREFIX
                                : "DELETE FROM documents WHERE kind = ?2 AND " IN_PREFIX,
                 tenant, kind, text_or(id_prefix, "")));
}

void store_trim(struct store *store, const char *kind, int keep)
{
    /* Scrambled, so that kinds which take turns are each trimmed now and then. */
    if ((++store->trims_asked * 2654435761U >> 16) % TRIM_INTERVAL != 0)
        return;
    change(store, ALL_OF(kind),
           QUERY("DELETE FROM documents WHERE seq IN "
                 "(SELECT seq FROM documents WHERE kind = ?1 ORDER BY +seq DESC LIMIT -1 OFFSET ?2)",
                 kind, text_int(keep)));
}

void store_put_operation(struct store *store, struct operation_record record)
{
    store_announce(store, (struct store_change){record.tenant, OPERATIONS_KIND, record.id});
    change(store, ALL_OF(OPERATIONS_KIND),
           QUERY("INSERT INTO operations (tenant, id, scope, running, body) VALUES (?1, ?2, ?3, ?4, ?5) "
                 "ON CONFLICT (tenant, id) DO UPDATE SET running = ?4, body = ?5",
                 record.tenant, record.id, record.scope, record.running ? "1" : "0", record.text));
    if (++store->operations_put % TRIM_INTERVAL == 0) {
        change(store, ALL_OF(OPERATIONS_KIND),
               QUERY("DELETE FROM operations WHERE seq <= (SELECT max(seq) FROM operations) - ?1 AND NOT running",
                     text_int(FINISHED_OPERATIONS_KEPT)));
    }
}

const char *store_get_operation(struct store *store, const char *tenant, const char *id)
{
    return first_text(
        query_records(store, QUERY(ONLY("body") " FROM operations WHERE tenant = ?1 AND id = ?2", tenant, id)));
}

struct records store_running_operations(struct store *store, const char *tenant, const char *scope)
{
    return ask(store, ALL_OF(OPERATIONS_KIND),
               QUERY(tenant != NULL ? OPERATIONS "INDEXED BY running_operations WHERE running "
                                                 "AND tenant = ?1 AND " IN_SCOPE
                                    : OPERATIONS "INDEXED BY running_operations WHERE running AND " IN_SCOPE,
                     tenant, scope));
}

struct records store_list_operations(struct store *store, const char *tenant, const char *scope)
{
    return query_records(store, QUERY(OPERATIONS "WHERE tenant = ?1 AND " IN_SCOPE, tenant, scope));
}

struct operation_records store_list_all_operations(struct store *store)
{
    struct records rows = query_records(store, QUERY(OPERATIONS, NULL));
    struct operation_records records = {.items = arena_array(rows.count, sizeof(*records.items)), .count = rows.count};

    for (size_t i = 0; i < rows.count; i++) {
        const struct record *row = &rows.items[i];

        records.items[i] = (struct operation_record){row->tenant, row->id, row->kind, row->alias != NULL, row->text};
    }
    return records;
}

void store_clear(struct store *store, const char *tenant)
{
    store_announce(store, (struct store_change){tenant, .removes = true});
    change(store, EVERYTHING, QUERY("DELETE FROM documents WHERE ?1 IS NULL OR tenant = ?1", tenant));
    change(store, EVERYTHING, QUERY("DELETE FROM operations WHERE ?1 IS NULL OR tenant = ?1", tenant));
}
