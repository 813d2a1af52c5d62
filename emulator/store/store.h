/*
 * The state, in SQLite: JSON documents keyed by tenant, kind and id, and operations. The only SQL is here.
 *
 * Errors stick. After one, writes do nothing and store_commit() fails, so handlers need no checks of their own.
 */
#pragma once

#include "base/list.h"
#include "store/records.h"

/* Server-wide documents are kept under this tenant. */
#define NO_TENANT ""

struct store;

struct operation_record {
    const char *tenant;
    const char *id;
    const char *scope;
    bool running;
    const char *text;
};

struct operation_records {
    struct operation_record *items;
    size_t count;
};

/*
 * Opens or makes the database at `path`, or one in memory for NULL. A corrupt, foreign or
 * newer file is left untouched: the result is then NULL and `*fault` says why.
 */
struct store *store_open(const char *path, const char **fault);
void store_close(struct store *store);

/* Brings the tables up to date inside the transaction, and returns the format (store/format.h) that the rows are in. */
int store_upgrade(struct store *store);

/* Starts a transaction and forgets earlier errors. SQLite is not asked until the first write. */
void store_begin(struct store *store);

/*
 * Marks nest. store_undo() takes back what was written since the last one, or else since store_begin().
 * store_unmark() forgets a mark and those after it, and keeps what was written.
 */
int store_mark(struct store *store);
void store_undo(struct store *store);
void store_unmark(struct store *store, int mark);

/* On failure nothing of the transaction is kept, and store_fault() says why. */
MUST_CHECK enum result store_commit(struct store *store);
const char *store_fault(const struct store *store);

/* Grows with every commit that wrote. */
long long store_revision(const struct store *store);

/* What a change to an operation gives as its kind. */
#define OPERATIONS_KIND "operations"

/* A write, which may yet be taken back. Each NULL stands for all, and the id of a removal may be a prefix. */
struct store_change {
    const char *tenant;
    const char *kind;
    const char *id;
    bool removes;
};

/*
 * Adds an observer, unless it is one already. It must not use the store. store_announce() also tells observers of
 * changes outside the store.
 */
void store_observe(struct store *store, void (*observer)(void *context, struct store_change change), void *context);
void store_announce(const struct store *store, struct store_change change);

/* From now on each document that is put is also added to `written`, in the current arena. NULL ends that. */
void store_collect(struct store *store, struct records *written);

/* Documents. Lists are in order of creation. In a list or a removal, a NULL tenant means every tenant. */
const char *store_get(struct store *store, const char *tenant, const char *kind, const char *id);
void store_put(struct store *store, struct record record);
void store_delete(struct store *store, const char *tenant, const char *kind, const char *id);
struct records store_list(struct store *store, const char *tenant, const char *kind, const char *id_prefix);
struct strings store_list_ids(struct store *store, const char *tenant, const char *kind, const char *id_prefix);
struct strings store_list_tenants(struct store *store, const char *kind);
struct records store_find(struct store *store, const char *kind, const char *alias);
int store_count(struct store *store, const char *tenant, const char *kind, const char *id_prefix);
void store_delete_prefix(struct store *store, const char *tenant, const char *kind, const char *id_prefix);

/*
 * A note is a `text` that was costly to work out from one document, and its `alias` says which. It is kept in memory
 * alone, for a while, and no longer than that document stays as it is. store_recall() gives the text, or NULL.
 */
void store_note(struct store *store, struct record note);
const char *store_recall(const struct store *store, struct record note);

/* Keeps only the newest `keep` documents of a kind, over all tenants. Cheap enough to call on every insert. */
void store_trim(struct store *store, const char *kind, int keep);

/* Operations. Only the newest finished ones are kept. A NULL scope means every scope. */
void store_put_operation(struct store *store, struct operation_record record);
const char *store_get_operation(struct store *store, const char *tenant, const char *id);
struct records store_running_operations(struct store *store, const char *tenant, const char *scope);
struct records store_list_operations(struct store *store, const char *tenant, const char *scope);

/* Everything, for snapshots and resets. */
struct records store_list_all(struct store *store);
struct operation_records store_list_all_operations(struct store *store);
void store_clear(struct store *store, const char *tenant);
