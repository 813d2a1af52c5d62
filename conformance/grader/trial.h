/*
 * One check being tried on one client, in a tenant and a process of its own.
 *
 * Whatever returns FAILED here has recorded a verdict other than a pass.
 */
#pragma once

#include "base/text.h"
#include "conformance/grader/bed.h"
#include "conformance/grader/process.h"
#include "conformance/grader/suite.h"

struct trial {
    const struct bed *bed;
    const struct check *check;
    const cJSON *cloud; /* The file under clouds/. */
    const char *tenant;
    const char *folder;
    struct strings environment;
    cJSON *variables;

    const cJSON *pool;     /* The intent: the base pool with the check's `pool` changes. */
    const cJSON *then;     /* That, with its `then` changes. */
    const cJSON *previous; /* The last that was applied with success. */
    const cJSON *faults;   /* Those that its conditions have put in force, with their ids. */

    /* As of the last observe(). Pools are neutral views. */
    cJSON *journal;
    long long last_seq;
    cJSON *pools;     /* The client's, oldest first. */
    cJSON *bed_pools; /* Those that were there before the client came. */
    struct strings bed_names;

    cJSON *result;
    bool requiring; /* What is looked at now is a precondition, so a miss blocks the check and does not fail it. */
};

/* One run of the adapter. */
struct step {
    /* Optional, from the check: see struct process. */
    bool (*watch)(void *context, pid_t group);
    void *context;
    bool excused; /* The watcher has disturbed it, so it may end in any way but late. */

    const char *verb;
    const cJSON *intent;
    bool succeeded;
    const char *ending;  /* "apply exited with status 1" */
    const char *output;  /* Both streams. */
    const cJSON *answer; /* Of a verb that answers, if it succeeded. */
    cJSON *entries;      /* What the journal gained meanwhile. */
    const cJSON *before; /* The client's pools. */
};

/* The result, as the JSON report holds it. */
NEVER_NULL cJSON *trial_run(const struct bed *bed, const struct check *check);

/* A result with only the verdict and its reason, which may be NULL. */
NEVER_NULL cJSON *trial_result(const struct check *check, const char *verdict, const char *reason);

/* Runs `describe`: {description} if the answer is sound, else {fault, output}. */
NEVER_NULL cJSON *trial_describe(const struct bed *bed);

/* Verdicts (trial.c). The first one counts. */

#define fail(trial, wanted, ...) (trial_fail(trial, wanted, text_printf(__VA_ARGS__)), FAILED)
#define blocked(trial, ...) (trial_conclude(trial, "blocked", text_printf(__VA_ARGS__)), FAILED)
#define crashed(trial, ...) (trial_conclude(trial, "crash", text_printf(__VA_ARGS__)), FAILED)

void trial_conclude(struct trial *trial, const char *verdict, const char *reason);
void trial_fail(struct trial *trial, const char *wanted, const char *found);

/* Runs the check's `steps` (script.c). */
MUST_CHECK enum result script_run(struct trial *trial);

/* The adapter (step.c) */

/* FAILED if the adapter broke the protocol or declined. Exit status 1 is for the check to judge. */
MUST_CHECK enum result perform(struct trial *trial, const char *verb, const cJSON *pool, struct step *step);

/* As perform(), under a watcher (watchers.c): with SIGINT at its first poll; until it has sent too many creates. */
MUST_CHECK enum result perform_interrupted(struct trial *trial, const char *verb, const cJSON *pool, struct step *step);
MUST_CHECK enum result perform_bounded(struct trial *trial, const char *verb, const cJSON *pool, struct step *step,
                                       int most_creates);

/* The bed's own hand (stage.c). A request that fails blocks the check. */

/* Makes the cluster and whatever the check's `arrange` adds. */
MUST_CHECK enum result stage_build(struct trial *trial);
MUST_CHECK enum result stage_send_all(struct trial *trial, const cJSON *requests);

/* The pool `name` in the cloud's own shape. */
MUST_CHECK enum result stage_read_pool(struct trial *trial, const char *name, const cJSON **document);

/* A request to the control API, limited to the tenant. `body` and `answer` may be NULL. */
MUST_CHECK enum result stage_control(struct trial *trial, const char *method, const char *route, const cJSON *body,
                                     const cJSON **answer);

/* Sets the check's `conditions`; lifts them. */
MUST_CHECK enum result stage_impose(struct trial *trial);
MUST_CHECK enum result stage_lift(struct trial *trial);

/* Brings trial->journal up to date; observe() also the pools. */
MUST_CHECK enum result observe_journal(struct trial *trial);
MUST_CHECK enum result observe(struct trial *trial);
