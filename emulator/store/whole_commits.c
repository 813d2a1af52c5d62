#include "store/whole_commits.h"

#include <sqlite3.h>
#include <stdbool.h>
#include <string.h>

/* The log is a row of frames, each a header and a page: https://www.sqlite.org/fileformat2.html#wal_file_format */
enum {
    FRAME_HEADER_SIZE = 24,
    COMMIT_MARK_OFFSET = 4, /* Of four bytes that are zero in all frames but a commit's last. */
    LARGEST_WRITE = 128 * 1024 - 1,
};

static sqlite3_vfs *usual_access;
static const sqlite3_io_methods *usual;

/*
 * Whatever else is done with a log first writes this out, and fails if that does. SQLite has been told that these
 * frames were written, so a transaction must not be committed after any error; the store's errors stick.
 */
static struct {
    sqlite3_file *log;
    sqlite3_int64 offset;
    int size;
    bool ends_with_next_page;
    char bytes[LARGEST_WRITE];
} held;

static int write_held(void)
{
    int size = held.size;

    held.size = 0;
    held.ends_with_next_page = false;
    return size > 0 ? usual->xWrite(held.log, held.bytes, size, held.offset) : SQLITE_OK;
}

static int log_write(sqlite3_file *log, const void *bytes, int size, sqlite3_int64 offset)
{
    bool is_header = size == FRAME_HEADER_SIZE;
    bool commits = is_header && memcmp((const char *)bytes + COMMIT_MARK_OFFSET, "\0\0\0\0", 4) != 0;
    bool continues = log == held.log && offset == held.offset + held.size && held.size + size <= LARGEST_WRITE;
    int outcome = continues ? SQLITE_OK : write_held();

    if (outcome != SQLITE_OK)
        return outcome;
    if (held.size == 0) {
        /* No page need follow such a header: a large transaction ends by mending its frames' checksums. */
        if (!is_header || commits)
            return usual->xWrite(log, bytes, size, offset);
        held.log = log;
        held.offset = offset;
    }
    memcpy(held.bytes + held.size, bytes, (size_t)size);
    held.size += size;
    if (held.ends_with_next_page)
        return write_held();
    held.ends_with_next_page = commits;
    return SQLITE_OK;
}

static int log_read(sqlite3_file *log, void *bytes, int size, sqlite3_int64 offset)
{
    int outcome = write_held();

    return outcome == SQLITE_OK ? usual->xRead(log, bytes, size, offset) : outcome;
}

static int log_sync(sqlite3_file *log, int flags)
{
    int outcome = write_held();

    return outcome == SQLITE_OK ? usual->xSync(log, flags) : outcome;
}

static int log_truncate(sqlite3_file *log, sqlite3_int64 size)
{
    int outcome = write_held();

    return outcome == SQLITE_OK ? usual->xTruncate(log, size) : outcome;
}

static int log_close(sqlite3_file *log)
{
    write_held(); /* It can only be of a transaction that was taken back. */
    return usual->xClose(log);
}

static int open_file(sqlite3_vfs *access, const char *path, sqlite3_file *file, int flags, int *granted)
{
    static sqlite3_io_methods methods;
    int outcome = usual_access->xOpen(access, path, file, flags, granted);

    if (outcome != SQLITE_OK || (flags & SQLITE_OPEN_WAL) == 0)
        return outcome;
    usual = file->pMethods;
    methods = *usual;
    methods.xWrite = log_write;
    methods.xRead = log_read;
    methods.xSync = log_sync;
    methods.xTruncate = log_truncate;
    methods.xClose = log_close;
    file->pMethods = &methods;
    return SQLITE_OK;
}

const char *whole_commits_register(void)
{
    static sqlite3_vfs access;

    if (usual_access == NULL) {
        usual_access = sqlite3_vfs_find(NULL);
        access = *usual_access;
        access.zName = "whole-commits";
        access.xOpen = open_file;
        sqlite3_vfs_register(&access, false);
    }
    return access.zName;
}
