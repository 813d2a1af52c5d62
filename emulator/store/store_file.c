#include "store/store_file.h"

#include "base/codec.h"
#include "base/file.h"
#include "base/text.h"
#include "store/format.h"
#include "store/whole_commits.h"

enum {
    APPLICATION_ID = 0x44525950, /* "DRYP" */
};

/* What each format changed in the tables, if anything. Released steps never change. */
static const char *const table_steps[STORE_FORMAT + 1] = {
    [1] = "CREATE TABLE documents (seq INTEGER PRIMARY KEY, tenant TEXT NOT NULL, kind TEXT NOT NULL,"
          "                        id TEXT NOT NULL, alias TEXT, body TEXT NOT NULL, UNIQUE (kind, tenant, id));"
          "CREATE INDEX document_aliases ON documents (alias) WHERE alias IS NOT NULL;"
          "CREATE TABLE operations (seq INTEGER PRIMARY KEY, tenant TEXT NOT NULL, id TEXT NOT NULL,"
          "                         scope TEXT NOT NULL, running INTEGER NOT NULL, body TEXT NOT NULL,"
          "                         UNIQUE (tenant, id));"
          "CREATE INDEX running_operations ON operations (tenant) WHERE running;",
};

/* One server owns the file, so it keeps its lock and spares every request the system calls. */
static const char settings[] = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
                               "PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY; PRAGMA cache_size = -4096;";

static const char *ask(sqlite3 *db, const char *sql)
{
    sqlite3_stmt *statement = NULL;
    const char *answer = NULL;

    if (sqlite3_prepare_v2(db, sql, -1, &statement, NULL) == SQLITE_OK && sqlite3_step(statement) == SQLITE_ROW)
        answer = text_copy((const char *)sqlite3_column_text(statement, 0));
    sqlite3_finalize(statement);
    return answer;
}

static long long ask_number(sqlite3 *db, const char *sql)
{
    long long number = -1;

    text_to_int(ask(db, sql), &number);
    return number;
}

/* Why the file must not be used, or NULL. */
static const char *find_objection(sqlite3 *db)
{
    long long tables = ask_number(db, "SELECT count(*) FROM sqlite_master");
    if (tables < 0)
        return text_printf("is corrupt or unreadable (%s)", sqlite3_errmsg(db));

    long long application = ask_number(db, "PRAGMA application_id");
    long long version = ask_number(db, "PRAGMA user_version");
    if (application != APPLICATION_ID && (application != 0 || tables > 0 || version != 0))
        return "is not a drypool database";
    if (version < 0 || version > STORE_FORMAT)
        return text_printf("was written by a newer drypool (format %lld; this one reads up to %d)", version,
                           STORE_FORMAT);
    return text_equal(ask(db, "PRAGMA quick_check(1)"), "ok") ? NULL : "is corrupt (it fails SQLite's quick check)";
}

/* Looks without writing. A log left by a killed server must be read too; without one, none is made. */
static const char *inspect(const char *path)
{
    const char *mode = file_exists(text_printf("%s-wal", path)) ? "mode=rw" : "immutable=1";
    sqlite3 *db = NULL;
    const char *objection;

    if (sqlite3_open_v2(text_printf("file:%s?%s", percent_encode(path), mode), &db,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI, NULL) == SQLITE_OK) {
        sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
        sqlite3_exec(db, "PRAGMA locking_mode = EXCLUSIVE", NULL, NULL, NULL);
        objection = find_objection(db);
    } else {
        objection = text_printf("cannot be opened (%s)", sqlite3_errmsg(db));
    }
    sqlite3_close(db);
    return objection;
}

static bool run(sqlite3 *db, const char *sql)
{
    return sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
}

int store_file_format(sqlite3 *db)
{
    return (int)ask_number(db, "PRAGMA user_version");
}

bool store_file_upgrade(sqlite3 *db)
{
    int format = store_file_format(db);

    if (format < 0)
        return false;
    while (++format <= STORE_FORMAT) {
        if (table_steps[format] != NULL && !run(db, table_steps[format]))
            return false;
    }
    return run(db, text_printf("PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID, STORE_FORMAT));
}

/* Gives a new file its tables. */
static bool lay_out(sqlite3 *db)
{
    return store_file_format(db) > 0 || (run(db, "BEGIN IMMEDIATE") && store_file_upgrade(db) && run(db, "COMMIT"));
}

/* One thread uses SQLite, and nobody reads its statistics: both would cost a lock on every allocation. */
__attribute__((constructor)) static void configure_library(void)
{
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

sqlite3 *store_file_open(const char *path, const char **fault)
{
    sqlite3 *db = NULL;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;

    *fault = path != NULL && file_exists(path) ? inspect(path) : NULL;
    if (*fault != NULL)
        return NULL;
    if (sqlite3_open_v2(text_or(path, ":memory:"), &db, flags, whole_commits_register()) == SQLITE_OK &&
        run(db, settings) && lay_out(db))
        return db;
    *fault = text_printf("cannot be written (%s)", sqlite3_errmsg(db));
    sqlite3_close(db);
    return NULL;
}
