#include "cli/state_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "exec/path.h"

const char *state_folder_prepare(const char *path)
{
    char absolute[PATH_MAX];

    /* A folder that holds the user's own files is not drypool's to hide from git. */
    if (file_make_folder(path) == OK && realpath(path, absolute) != NULL && access(path, R_OK | W_OK | X_OK) == 0 &&
        (path_entries(path).count > 0 || file_write(text_printf("%s/.gitignore", path), "*\n", 0644) == OK))
        return text_copy(absolute);
    log_line("cannot use the state folder %s: %s", path, strerror(errno));
    return NULL;
}

enum result state_folder_open(const char *path, struct state_folder *folder)
{
    const char *chosen = path != NULL ? path : file_make_temporary_folder();

    if (chosen == NULL)
        return log_failure("cannot make a temporary folder: %s", strerror(errno));

    const char *absolute = state_folder_prepare(chosen);
    if (absolute == NULL)
        return FAILED;

    /* The lock is on the folder itself: it needs no file, and dies with the process. */
    *folder = (struct state_folder){absolute, path == NULL, open(absolute, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (flock(folder->lock, LOCK_EX | LOCK_NB) == 0)
        return OK;
    if (errno == EWOULDBLOCK)
        return log_failure("the state folder %s is in use by another drypool; use --state DIR or --ephemeral, or "
                           "set DRYPOOL_URL to share that server",
                           chosen);
    return log_failure("cannot lock the state folder %s: %s", chosen, strerror(errno));
}

void state_folder_close(struct state_folder *folder)
{
    if (folder->path == NULL)
        return;
    if (folder->temporary)
        file_remove_tree(folder->path);
    close(folder->lock);
    folder->path = NULL;
}
