/* Jobs that run side by side, each in a process of its own, so that one may block or die alone. */
#pragma once

#include "wire/json.h"

struct workers {
    size_t jobs;
    size_t at_once;
    const char *folder; /* Where answers are handed over. */
    void *context;

    /* Runs in the worker. */
    cJSON *(*work)(void *context, size_t job);

    /* Runs in the caller, as each job ends. `answer` is NULL if the worker died without one. */
    void (*done)(void *context, size_t job, cJSON *answer);
};

/* FAILED if a stop signal came (see process.h). All workers have ended either way. */
MUST_CHECK enum result workers_run(const struct workers *workers);
