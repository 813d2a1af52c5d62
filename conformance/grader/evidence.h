/* Questions about the journal, the pools and the adapter's words, which several checks ask. */
#pragma once

#include "conformance/grader/trial.h"

/* Intents of routes. On GKE some settings of a pool are changed through its cluster. */
#define POOL_WRITES "pool.create|pool.update|pool.delete|cluster.update|cluster.delete"
#define POOL_READS "operation.get|pool.get|pool.list|cluster.get"

/* Whether the cloud acted on it, even if the answer was lost. */
bool was_accepted(const cJSON *request);

/* The client's requests with one of the `|`-separated intents; of those, the ones that the cloud took. */
NEVER_NULL cJSON *requests_of(const cJSON *entries, const char *intents);
NEVER_NULL cJSON *accepted_of(const cJSON *entries, const char *intents);

/* The entry of the first operation that failed, or NULL. */
const cJSON *failed_operation(const cJSON *entries);

/* "pool.delete of trainer (request 12)" */
NEVER_NULL const char *request_text(const cJSON *entry);

/* "no pool", or "trainer (failed, 1 node)" for each. */
NEVER_NULL const char *pools_text(const cJSON *pools);

/* The client's newest pool, or NULL. */
const cJSON *newest_pool(const struct trial *trial);

/* Whether two views of a pool show the same pool with the same settings. */
bool pool_unchanged(const cJSON *before, const cJSON *after);

/* Without terminal escape sequences. */
NEVER_NULL const char *without_colours(const char *text);

/* Whether `output` has the start of `words`, however it was wrapped, quoted or coloured. */
bool output_holds(const char *output, const char *words);

/* Whether `output` has the code or the message of the journal's `entry`. */
bool output_reports(const char *output, const cJSON *entry);

/* The client's first write that got an error, or NULL; and how to name it. */
const cJSON *first_refusal(const cJSON *entries);
NEVER_NULL const char *refusal_text(const cJSON *entry);
