/* The folder that holds a server's database, its CA and its clients' settings. */
#pragma once

#include "base/base.h"

#define DEFAULT_STATE_FOLDER "./.drypool"

struct state_folder {
    const char *path; /* Absolute. NULL while it is not open. */
    bool temporary;
    int lock;
};

/* Makes the folder if need be, and returns its absolute path. NULL, after a line on stderr, if it is unusable. */
const char *state_folder_prepare(const char *path);

/* Prepares the folder and locks it against other servers. With NULL it is temporary, and goes on closing. */
MUST_CHECK enum result state_folder_open(const char *path, struct state_folder *folder);
void state_folder_close(struct state_folder *folder);
