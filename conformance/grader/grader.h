/* A whole run: describe, the smoke run on each cloud, then the checks. */
#pragma once

#include "conformance/grader/bed.h"
#include "conformance/grader/suite.h"

struct grading {
    struct bed bed;
    struct checks checks;  /* Those on clouds that the adapter lacks are left out. */
    struct strings clouds; /* That the user named, and which the adapter must therefore have. */
    const cJSON *known;
    size_t jobs;
    const char *arguments; /* The end of the command that repeats a check. */
};

/*
 * Returns the results, those of failed smoke runs among them. NULL, with the cause logged, if the adapter gave no sound
 * description or the run was interrupted.
 */
cJSON *grader_run(struct grading *grading);
