#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    LARGEST_FILE = 256 * 1024 * 1024,
    OPEN_FOLDERS = 16,
};

char *file_read(const char *path, size_t *size)
{
    int fd = text_equal(path, "-") ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    struct buffer content = {0};
    char chunk[16384];
    ssize_t got;

    if (fd < 0)
        return NULL;
    buffer_add(&content, "");
    while ((got = read(fd, chunk, sizeof(chunk))) > 0 && content.size < LARGEST_FILE)
        buffer_add_bytes(&content, chunk, (size_t)got);

    int error = got > 0 ? EFBIG : errno;
    close(fd);
    errno = error;
    if (size != NULL)
        *size = content.size;
    return got == 0 ? content.data : NULL;
}

static bool write_all(int fd, const char *text)
{
    for (size_t left = strlen(text); left > 0;) {
        ssize_t written = write(fd, text, left);

        if (written < 0)
            return false;
        text += written;
        left -= (size_t)written;
    }
    return true;
}

enum result file_write(const char *path, const char *text, mode_t mode)
{
    struct stat existing;

    /* Renaming over a device or a pipe, such as /dev/stdout, would replace it. */
    bool in_place = stat(path, &existing) == 0 && !S_ISREG(existing.st_mode);
    char *draft = text_printf("%s.XXXXXX", path);
    int fd = in_place ? open(path, O_WRONLY | O_CLOEXEC) : mkostemp(draft, O_CLOEXEC);

    if (fd < 0)
        return FAILED;

    bool done = write_all(fd, text) && (in_place || (fchmod(fd, mode) == 0 && rename(draft, path) == 0));
    int error = errno;
    close(fd);
    if (!done && !in_place)
        unlink(draft);
    errno = error;
    return done ? OK : FAILED;
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

enum result file_make_folder(const char *path)
{
    struct stat made;

    for (const char *slash = path; *slash != '\0' && (slash = strchr(slash + 1, '/')) != NULL;) {
        if (slash[1] != '\0' && mkdir(text_slice(path, (size_t)(slash - path)), 0777) != 0 && errno != EEXIST)
            return FAILED;
    }
    if ((mkdir(path, 0700) != 0 && errno != EEXIST) || stat(path, &made) != 0)
        return FAILED;
    errno = ENOTDIR;
    return S_ISDIR(made.st_mode) ? OK : FAILED;
}

char *file_make_temporary_folder(void)
{
    return mkdtemp(text_printf("%s/drypool-XXXXXX", text_or(getenv("TMPDIR"), "/tmp")));
}

static int remove_entry(const char *path, UNUSED const struct stat *info, UNUSED int type, UNUSED struct FTW *walk)
{
    remove(path);
    return 0;
}

void file_remove_tree(const char *path)
{
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
