/* Running an adapter, which may hang, crash, print without end or leave children behind. */
#pragma once

#include <sys/types.h>

#include "base/list.h"

enum process_end {
    PROCESS_EXITED,
    PROCESS_SIGNALED,
    PROCESS_LATE,
    PROCESS_STOPPED,     /* By the watcher, or because drypool itself was told to stop. */
    PROCESS_NOT_STARTED, /* `status` is then the errno. */
};

struct process {
    /* The caller gives these. */
    struct strings argv;
    struct strings environment; /* NAME=value */
    const char *folder;
    const char *input;
    long long patience;

    /* Called in the new process, which it may leave behind as a supervisor, returning in a child. May be NULL. */
    void (*confine)(void);

    /* Called about twenty times a second while it runs; false ends it. May be NULL. */
    bool (*watch)(void *context, pid_t group);
    void *context;

    enum process_end end;
    int status;      /* The exit status, or the signal's number. */
    const char *out; /* Of a long stream, only the end. NULs are replaced. */
    const char *err;
    long long took;
};

/* On return no child of this process is left, so it must have no others: call it in a worker. */
void process_run(struct process *process);

/* "exited with status 7", "missed its deadline of 120 s", ... */
NEVER_NULL const char *process_end_text(const struct process *process);

/* From now on SIGINT, SIGTERM and SIGHUP only interrupt waits. The second gives the signal that came, or 0. */
void process_catch_stop_signals(void);
int process_stop_signal(void);
