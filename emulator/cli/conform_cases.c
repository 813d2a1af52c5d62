#include "cli/conform_cases.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/moment.h"
#include "base/regex.h"
#include "cli/parts.h"
#include "conformance/case_file.h"
#include "conformance/case_run.h"
#include "conformance/transcript.h"
#include "serve/call.h"

static const struct option options[] = {
    {"url", "URL", "the emulator to test (default: a drypool of its own, in memory)"},
    {"token", "TOKEN", "its control token, if it has one"},
    {"only", "REGEX", "run only the cases whose name matches"},
    {"header", "'NAME: VALUE'", "add to every request, as in 'x-moto-account-id: {account}'", true},
    {"until", "SPAN", "how long a step may be repeated (default 10s)"},
    {"record", "DIR", "write each file's transcript there, instead of comparing it"},
    {0},
};

struct score {
    int passed;
    int failed;
    int skipped;
};

static void count(struct score *score, const char *name, const char *mismatch)
{
    if (mismatch != NULL)
        printf("FAIL %s: %s\n", text_printable(name), text_printable(mismatch));
    *(mismatch != NULL ? &score->failed : &score->passed) += 1;
    fflush(stdout);
}

static void run_remotely(struct case_runner *runner, const cJSON *file, const char *only, struct score *score)
{
    JSON_EACH (test_case, json_get(file, "cases")) {
        const char *name = json_string(test_case, "name");

        if (!regex_matches(name, only))
            continue;
        if (!runner->is_drypool && case_needs_drypool(file, test_case))
            score->skipped++;
        else
            count(score, name, case_run(runner, file, test_case));
    }
}

/* A transcript builds on its file's earlier cases, so all of them run, and `only` picks those that count. */
static void run_here(const cJSON *file, const char *only, const char *folder, struct score *score)
{
    struct transcript transcript = transcript_record(all_parts, file);
    bool is_compared = folder == NULL && strings_has(case_file_names(), file->string);

    JSON_EACH (test_case, json_get(file, "cases")) {
        const char *name = json_string(test_case, "name");
        const char *mismatch = json_as_text(json_member(transcript.mismatches, name));

        if (mismatch == NULL && is_compared)
            mismatch = transcript_compare(transcript_golden(file->string), transcript.text, name);
        if (regex_matches(name, only))
            count(score, name, mismatch);
    }
    if (folder == NULL)
        return;

    const char *path = text_printf("%s/%s.txt", folder, regex_capture(file->string, "([^/]*?)(?:\\.json)?$"));
    if (file_write(path, transcript.text, 0644) != OK)
        count(score, path, strerror(errno));
}

/* Built-in cases set every tenant's clock and restore snapshots, so DRYPOOL_URL does not count for them. */
static bool is_remote(const struct arguments *arguments)
{
    bool has_built_in = arguments->operands.count == 0;

    STRINGS_EACH (name, arguments->operands)
        has_built_in |= strings_has(case_file_names(), name);
    return (has_built_in ? pairs_get(arguments->flags, "url") : option_text(arguments, "url")) != NULL;
}

static enum result configure(const struct arguments *arguments, struct case_runner *runner)
{
    struct strings headers = option_list(arguments, "header");
    const char *until = text_or(option_text(arguments, "until"), "10s");
    const char *only = text_or(option_text(arguments, "only"), "");

    if (!moment_parse_span(until, &runner->patience) &&
        !moment_parse_span(text_printf("%ss", until), &runner->patience))
        return log_failure("--until takes a span such as 10s, not '%s'", until);
    if (option_text(arguments, "record") != NULL && is_remote(arguments))
        return log_failure("--record needs a drypool of its own, so it excludes --url");
    if (regex_fault(only) != NULL)
        return log_failure("--only %s: %s", only, regex_fault(only));
    STRINGS_EACH (header, headers) {
        if (!regex_matches(header, "^[-\\w]+:"))
            return log_failure("--header takes 'NAME: VALUE', not '%s'", header);
        pairs_add(&runner->headers, text_head(header, ':'), text_trim(strchr(header, ':') + 1));
    }
    runner->random.state = random_entropy();
    return OK;
}

static cJSON *load_files(struct strings names)
{
    cJSON *files = json_new_object();
    const char *fault;

    STRINGS_EACH (name, names) {
        if (json_add(files, name, case_file_load(name, &fault)) == NULL) {
            log_line("%s", fault);
            return NULL;
        }
    }
    return files;
}

static enum result greet(struct case_runner *runner)
{
    const struct response *health = client_send(runner->client, request_new("GET", "/_drypool/health", NULL));

    if (health == NULL)
        return log_failure("%s", runner->client->fault);
    runner->is_drypool = json_is(json_parse_own(health->body), "name", "drypool");
    return OK;
}

static int run(const struct arguments *arguments)
{
    struct client client = option_client(arguments);
    struct case_runner runner = {.client = &client};
    const cJSON *files = load_files(arguments->operands.count > 0 ? arguments->operands : case_file_names());
    const char *only = text_or(option_text(arguments, "only"), "");
    struct score score = {0};

    if (files == NULL || configure(arguments, &runner) != OK || (is_remote(arguments) && greet(&runner) != OK))
        return EXIT_USAGE;
    JSON_EACH (file, files) {
        struct arena scratch = {0};
        struct arena *outer = arena_enter(&scratch);

        if (is_remote(arguments))
            run_remotely(&runner, file, only, &score);
        else
            run_here(file, only, option_text(arguments, "record"), &score);
        arena_enter(outer);
        arena_release(&scratch);
    }
    client_close(&client);
    printf("%d passed, %d failed%s\n", score.passed, score.failed,
           score.skipped > 0 ? text_printf(", %d skipped", score.skipped) : "");
    return score.passed > 0 && score.failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command conform_cases = {
    .name = "cases",
    .operands = "[FILE...]",
    .summary = "Run cases, by default the built-in ones, against drypool or another emulator",
    .options = OPTION_TABLES(options),
    .run = run,
};
