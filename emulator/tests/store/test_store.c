#include <signal.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#include "base/file.h"
#include "tests/harness.h"

static const char *folder;
static const char *path;

static void make_folder(void)
{
    folder = file_make_temporary_folder();
    path = text_printf("%s/state.db", folder);
}

static void remove_folder(void)
{
    file_remove_tree(folder);
}

static void put(const char *tenant, const char *id)
{
    store_put(test_emulator->store, (struct record){tenant, "kind", id, NULL, "{}"});
}

static const char *ids(const char *tenant, const char *prefix)
{
    struct records records = store_list(test_emulator->store, tenant, "kind", prefix);
    struct strings found = {0};

    for (size_t i = 0; i < records.count; i++)
        strings_add(&found, records.items[i].id);
    return strings_join(found, " ");
}

START_TEST(lists_keep_to_their_tenant_and_prefix_in_order_of_creation)
{
    put("t", "a/é");
    put("t", "a/b");
    put("t", "a%");
    put("u", "a/c");
    put("t", "a/é");
    ck_assert_str_eq(ids("t", "a/"), "a/é a/b");
    ck_assert_str_eq(ids("t", "a%"), "a%");
    ck_assert_str_eq(ids(NULL, "a/"), "a/é a/b a/c");
}
END_TEST

START_TEST(an_undo_goes_back_to_the_mark)
{
    put("t", "kept");
    store_mark(test_emulator->store);
    put("t", "undone");
    store_undo(test_emulator->store);
    ck_assert(store_commit(test_emulator->store) == OK);
    ck_assert_str_eq(ids("t", ""), "kept");
}
END_TEST

static const struct {
    const char *sql, *fault;
} unusable[] = {
    {"PRAGMA user_version = 99", "newer drypool"},
    {"PRAGMA application_id = 1", "not a drypool database"},
    {NULL, "corrupt"},
};

START_TEST(an_unusable_file_is_refused_untouched)
{
    const char *fault = NULL;
    size_t size_before;
    size_t size_after;
    sqlite3 *db;

    store_close(store_open(path, &fault));
    if (unusable[_i].sql != NULL) {
        sqlite3_open(path, &db);
        ck_assert_int_eq(sqlite3_exec(db, unusable[_i].sql, NULL, NULL, NULL), SQLITE_OK);
        sqlite3_close(db);
    } else {
        ck_assert(file_write(path, "this is not a database, but it is long enough to pass for a header", 0600) == OK);
    }

    const char *before = file_read(path, &size_before);
    ck_assert_ptr_null(store_open(path, &fault));
    ck_assert_msg(text_contains(fault, unusable[_i].fault), "%s", fault);

    const char *after = file_read(path, &size_after);
    ck_assert(size_before == size_after && memcmp(before, after, size_before) == 0);
    ck_assert(!file_exists(text_printf("%s-wal", path)));
}
END_TEST

/* Each question is asked before and after a change, so an answer that is recalled too long shows. */
static const char *answers(void)
{
    struct store *store = test_emulator->store;

    return text_printf("%s [%s] %zu", text_or(store_get(store, "t", "kind", "a"), "none"), ids(NULL, ""),
                       store_find(store, "kind", "alias").count);
}

START_TEST(no_answer_outlasts_a_change)
{
    struct store *store = test_emulator->store;

    ck_assert_str_eq(answers(), "none [] 0");
    store_put(store, (struct record){"t", "kind", "a", "alias", "1"});
    ck_assert_str_eq(answers(), "1 [a] 1");
    store_mark(store);
    store_put(store, (struct record){"t", "kind", "a", NULL, "2"});
    ck_assert_str_eq(answers(), "2 [a] 0");
    store_undo(store);
    ck_assert_str_eq(answers(), "1 [a] 1");
    ck_assert(store_commit(store) == OK);

    store_delete(store, "t", "kind", "a");
    ck_assert_str_eq(answers(), "none [] 0");
    store_begin(store);
    ck_assert_str_eq(answers(), "1 [a] 1");
    store_delete_prefix(store, NULL, "kind", "");
    ck_assert_str_eq(answers(), "none [] 0");
    store_begin(store);
    ck_assert_str_eq(answers(), "1 [a] 1");
    store_clear(store, "t");
    ck_assert_str_eq(answers(), "none [] 0");
}
END_TEST

static const char *noted(const char *id, const char *which)
{
    return text_or(store_recall(test_emulator->store, (struct record){"t", "kind", id, which}), "none");
}

START_TEST(a_note_lasts_as_long_as_its_document)
{
    struct store *store = test_emulator->store;
    const struct record note = {"t", "kind", "a", "size", "small"};

    put("t", "a");
    store_note(store, note);
    put("t", "b");
    put("u", "a");
    ck_assert_str_eq(noted("a", "size"), "small");
    ck_assert_str_eq(noted("a", "colour"), "none");
    ck_assert_str_eq(noted("b", "size"), "none");
    put("t", "a");
    ck_assert_str_eq(noted("a", "size"), "none");

    store_note(store, note);
    store_delete_prefix(store, "t", "kind", "");
    ck_assert_str_eq(noted("a", "size"), "none");
    store_note(store, note);
    store_undo(store);
    ck_assert_str_eq(noted("a", "size"), "none");
}
END_TEST

static const char *padded(int number, int version)
{
    return text_printf("%d.%d%03000d", number, version, 0);
}

static void put_padded(struct store *store, int count, int version)
{
    for (int i = 0; i < count; i++)
        store_put(store, (struct record){"t", "kind", text_int(i), NULL, padded(i, version)});
}

static void copy_file(const char *from, const char *to)
{
    size_t size;
    const char *bytes = file_read(from, &size);
    FILE *copy = fopen(to, "wb");

    ck_assert(copy != NULL && fwrite(bytes, 1, size, copy) == size && fclose(copy) == 0);
}

/* Of one page, of several, of more than one write holds, and of more than the memo and SQLite's cache hold. */
static const int commit_sizes[] = {1, 5, 100, 2000};

/* Both in the store, and in what a killed server would leave. */
static void assert_version(struct store *store, int count, int version)
{
    const char *copy_path = text_printf("%s/copy.db", folder);
    const char *fault = NULL;

    copy_file(path, copy_path);
    copy_file(text_printf("%s-wal", path), text_printf("%s-wal", copy_path));

    struct store *after_kill = store_open(copy_path, &fault);
    ck_assert_msg(after_kill != NULL, "%s", fault);
    for (int i = 0; i < count; i++) {
        ck_assert_pstr_eq(store_get(store, "t", "kind", text_int(i)), padded(i, version));
        ck_assert_pstr_eq(store_get(after_kill, "t", "kind", text_int(i)), padded(i, version));
    }
    store_close(after_kill);
}

START_TEST(a_commit_is_in_the_files_when_it_returns)
{
    const char *fault = NULL;
    struct store *store = store_open(path, &fault);
    int count = commit_sizes[_i];

    for (int version = 0; version < 3; version++) {
        store_begin(store);
        put_padded(store, count, 8);
        store_undo(store);
        put_padded(store, count, 9);
        put_padded(store, count, version);
        ck_assert(store_commit(store) == OK);
    }
    assert_version(store, count, 2);
    store_close(store);
}
END_TEST

/* The log ends inside a commit's only write, inside a later one, and while SQLite's cache spills. */
static const struct {
    int count;
    rlim_t room;
} overflows[] = {{5, 10000}, {100, 200000}, {2000, 1000000}};

START_TEST(a_commit_that_does_not_fit_leaves_the_one_before)
{
    const char *fault = NULL;
    struct store *store = store_open(path, &fault);
    int count = overflows[_i].count;
    struct rlimit roomy;

    put_padded(store, count, 0);
    ck_assert(store_commit(store) == OK);
    store_close(store);
    store = store_open(path, &fault);

    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &roomy);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){overflows[_i].room, roomy.rlim_max});
    put_padded(store, count, 1);

    enum result while_full = store_commit(store);
    setrlimit(RLIMIT_FSIZE, &roomy);
    ck_assert(while_full == FAILED);
    store_begin(store);
    assert_version(store, count, 0);
    put_padded(store, count, 2);
    ck_assert(store_commit(store) == OK);
    assert_version(store, count, 2);
    store_close(store);
}
END_TEST

START_TEST(a_full_disk_refuses_the_write_and_the_server_goes_on)
{
    const char *group = "https://management.azure.com/subscriptions/s/resourceGroups/";
    const char *large = text_printf("{\"location\":\"eastus\",\"tags\":{\"a\":\"%0500000d\"}}", 0);
    struct rlimit roomy;

    test_restart((struct settings){0}, path);
    test_ok("PUT", text_printf("%ssmall", group), "{\"location\":\"eastus\"}");
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &roomy);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){200000, roomy.rlim_max});

    const char *verdict = test_verdict(test_send("PUT", text_printf("%slarge", group), large));
    int status_while_full = test_send("GET", text_printf("%ssmall", group), NULL)->status;
    setrlimit(RLIMIT_FSIZE, &roomy);
    ck_assert_str_eq(verdict, "request.state-unavailable");
    ck_assert_int_eq(status_while_full, 200);
    ck_assert_int_eq(test_send("PUT", text_printf("%slarge", group), large)->status, 201);
}
END_TEST

TEST_SUITE(store)
{
    tcase_add_checked_fixture(tcase, make_folder, remove_folder);
    tcase_add_test(tcase, lists_keep_to_their_tenant_and_prefix_in_order_of_creation);
    tcase_add_test(tcase, an_undo_goes_back_to_the_mark);
    tcase_add_test(tcase, no_answer_outlasts_a_change);
    tcase_add_test(tcase, a_note_lasts_as_long_as_its_document);
    tcase_add_loop_test(tcase, a_commit_is_in_the_files_when_it_returns, 0, COUNT(commit_sizes));
    tcase_add_loop_test(tcase, a_commit_that_does_not_fit_leaves_the_one_before, 0, COUNT(overflows));
    tcase_add_loop_test(tcase, an_unusable_file_is_refused_untouched, 0, COUNT(unusable));
    tcase_add_test(tcase, a_full_disk_refuses_the_write_and_the_server_goes_on);
}
