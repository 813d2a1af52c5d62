#include "cli/conform_client.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/moment.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/bed_server.h"
#include "cli/client_plan.h"
#include "cli/grading_files.h"
#include "cli/grading_reports.h"
#include "conformance/grader/grader.h"
#include "conformance/grader/module.h"
#include "conformance/grader/process.h"
#include "conformance/grader/report.h"

enum {
    DEFAULT_DEADLINE = 120,
    MOST_DEFAULT_JOBS = 16,
    MOST_JOBS = 256,
    SEEDS = 1000000,
};

static const struct option options[] = {
    {"module", "FOLDER", "grade this Terraform module, not an adapter"},
    {"map", "FILE", "which of its variables take the intent (default: drypool.yaml in its folder)"},
    {"checks", "FILE", "add the checks of this YAML or JSON file", true},
    {"cloud", "CLOUD", "aks, eks or gke (default: all that the adapter has)", true},
    {"only", "ID", "run only this check; * is a wildcard", true},
    {"suite", "DATE", "run only the checks that existed on that day (YYYY-MM-DD)"},
    {"known", "FILE", "known failures, which do not fail the run unless they pass"},
    {"write-known", "FILE", "write this run's failures as such a file"},
    {"strict", NULL, "also fail the run on a failed or blocked SHOULD check"},
    {"jobs", "N", "checks at a time (default: two for each processor, at most 16)"},
    {"deadline", "SECONDS", "how long one run of the adapter may take (default 120)"},
    {"seed", "N", "the same tenants on every run"},
    {"keep", NULL, "leave each check's working folder and journal behind"},
    {"json", "FILE", "also write the report as JSON"},
    {"junit", "FILE", "also write it as JUnit XML"},
    {"html", "FILE", "also write it as a matrix of clients by checks"},
    {"merge", "FILE", "run nothing, and report on this JSON report", true},
    {"list", NULL, "run nothing, and list the checks"},
    {"schema", NULL, "run nothing, and print the JSON Schema of a file of checks"},
    {0},
};

static bool matches_any(const char *id, struct strings patterns)
{
    STRINGS_EACH (pattern, patterns) {
        if (check_id_matches(id, pattern))
            return true;
    }
    return false;
}

static enum result choose_checks(const struct arguments *arguments, struct checks suite, struct grading *grading)
{
    struct strings only = option_list(arguments, "only");
    struct strings clouds = strings_split(CLOUD_NAMES, '|');
    const char *day = option_text(arguments, "suite");

    grading->clouds = option_list(arguments, "cloud");
    TRY(option_check_date(arguments, "suite"));
    STRINGS_EACH (cloud, grading->clouds) {
        if (!strings_has(clouds, cloud))
            return log_failure("--cloud takes aks, eks or gke, not '%s'", cloud);
    }
    for (size_t i = 0; i < clouds.count && strings_has(only, SMOKE); i++)
        checks_add(&suite, suite_smoke(clouds.items[i]));
    STRINGS_EACH (pattern, only) {
        if (checks_unmatched(suite, pattern) != NULL)
            return log_failure("--only: %s", checks_unmatched(suite, pattern));
    }
    for (size_t i = 0; i < suite.count; i++) {
        struct check check = suite.items[i];

        if ((grading->clouds.count == 0 || strings_has(grading->clouds, check.cloud)) &&
            (only.count == 0 || matches_any(check.id, only)) &&
            (day == NULL || strcmp(text_or(json_string(check.facts, "since"), ""), day) <= 0))
            checks_add(&grading->checks, check);
    }
    return grading->checks.count > 0 ? OK
                                     : log_failure("--cloud, --only and --suite together leave no check; see --list");
}

static int list_checks(struct checks checks)
{
    cJSON *rows = json_new_object();
    struct table table = {0};

    for (size_t i = 0; i < checks.count; i++) {
        const struct check *check = &checks.items[i];
        cJSON *row = json_member(rows, check->id);

        json_append(json_array_at(row != NULL ? row : json_add(rows, check->id, json_copy(check->facts)), "on"),
                    json_new_string(check->cloud));
    }
    table_add(&table, "check", "level", "clouds", "claim");
    JSON_EACH (row, rows)
        table_add(&table, row->string, json_string(row, "level"), strings_join(json_strings(row, "on"), ","),
                  json_string(row, "claim"));
    fputs(table_text(&table), stdout);
    return EXIT_SUCCESS;
}

/* The adapter runs in a folder of the check's, where a relative path would lead nowhere. */
static const char *anchored(const char *word, bool is_program)
{
    char here[PATH_MAX];
    struct stat file;
    bool is_path = is_program ? text_contains(word, "/") : stat(word, &file) == 0 && S_ISREG(file.st_mode);

    if (!is_path || text_starts(word, "/") || getcwd(here, sizeof(here)) == NULL)
        return word;
    return text_printf("%s/%s", here, word);
}

static enum result plan_module(const struct arguments *arguments, struct bed *bed)
{
    const char *folder = option_text(arguments, "module");
    char whole[PATH_MAX];

    if (arguments->program[0] != NULL)
        return log_failure("--module runs no adapter, so '%s' has no place", arguments->program[0]);
    if (realpath(text_printf("%s/.", folder), whole) == NULL)
        return log_failure("--module: %s: %s", folder, strerror(errno));
    TRY(read_module_map(text_or(option_text(arguments, "map"), text_printf("%s/drypool.yaml", folder)),
                        &bed->module_map));
    bed->adapter = module_adapter(text_copy(whole), bed->module_map);
    return OK;
}

static enum result plan_adapter(const struct arguments *arguments, struct bed *bed)
{
    if (option_text(arguments, "module") != NULL)
        return plan_module(arguments, bed);
    if (option_text(arguments, "map") != NULL)
        return log_failure("--map goes with --module");
    if (arguments->program[0] == NULL)
        return log_failure(
            "name an adapter, as in: drypool conform client -- clients/reference/adapter; or a --module");
    for (char **word = arguments->program; *word != NULL; word++)
        strings_add(&bed->adapter, anchored(*word, word == arguments->program));
    return OK;
}

/* The end of the command that repeats one check. */
static const char *repeating_arguments(const struct arguments *arguments, long long seed)
{
    struct buffer command = {0};

    buffer_printf(&command, "--seed %lld --keep", seed);
    for (const struct option *option = command_options(arguments->command); option->name != NULL; option++) {
        struct strings values = option_list(arguments, option->name);

        if (!text_among(option->name, "strict|deadline|module|map|checks|pass|keep-env|unconfined"))
            continue;
        if (option->value == NULL && option_flag(arguments, option->name))
            buffer_printf(&command, " --%s", option->name);
        for (size_t i = 0; option->value != NULL && i < values.count; i++)
            buffer_printf(&command, " --%s %s", option->name, text_shell_quote(values.items[i]));
    }
    for (char **word = arguments->program; *word != NULL; word++)
        buffer_printf(&command, "%s %s", word == arguments->program ? " --" : "", text_shell_quote(*word));
    return buffer_text(&command);
}

static enum result plan_grading(const struct arguments *arguments, struct checks suite, struct grading *grading)
{
    struct bed *bed = &grading->bed;
    long long jobs = least(2 * most(sysconf(_SC_NPROCESSORS_ONLN), 1), MOST_DEFAULT_JOBS);
    long long deadline = DEFAULT_DEADLINE;
    const char *known = option_text(arguments, "known");

    TRY(plan_adapter(arguments, bed));
    bed->seed = (long long)(random_entropy() % SEEDS);
    TRY(option_int(arguments, "seed", 0, LLONG_MAX, &bed->seed));
    TRY(option_int(arguments, "jobs", 1, MOST_JOBS, &jobs));
    TRY(option_int(arguments, "deadline", 1, DAY / SECOND, &deadline));
    TRY(bed_server_plan(arguments));
    grading->jobs = (size_t)jobs;
    bed->patience = deadline * SECOND;
    bed->keep = option_flag(arguments, "keep");
    grading->arguments = repeating_arguments(arguments, bed->seed);
    return known != NULL ? read_known(known, suite, &grading->known) : OK;
}

static cJSON *grade(struct grading *grading)
{
    struct bed *bed = &grading->bed;
    struct bed_server server;
    cJSON *results = NULL;

    process_catch_stop_signals();
    bed->folder = file_make_temporary_folder();
    if (bed->folder == NULL) {
        log_line("cannot make a temporary folder: %s", strerror(errno));
        return NULL;
    }
    bed->folder = anchored(bed->folder, true);
    if (bed_server_start(bed->seed, bed->folder, &server) == OK) {
        bed->client = &server.client;
        bed->environment = bed_server_environment;
        bed->confine = bed_server_confine;
        results = grader_run(grading);
        bed_server_stop(&server);
    }
    if (bed->keep)
        log_line("the checks' folders are kept in %s", bed->folder);
    else
        file_remove_tree(bed->folder);
    return results;
}

static int print_schema(const struct arguments *arguments)
{
    if (option_alone(arguments, "schema", "") != OK)
        return EXIT_USAGE;
    puts(json_print_pretty(suite_file("checks.schema")));
    return EXIT_SUCCESS;
}

static int run(const struct arguments *arguments)
{
    struct checks suite = suite_checks();
    struct grading grading = {0};

    if (option_flag(arguments, "schema"))
        return print_schema(arguments);
    if (option_flag(arguments, "list") && option_alone(arguments, "list", "cloud|only|suite|checks") != OK)
        return EXIT_USAGE;
    if (reports_withdraw(arguments) != OK || read_checks(option_list(arguments, "checks"), &suite) != OK)
        return EXIT_USAGE;
    if (option_list(arguments, "merge").count > 0) {
        bool is_alone = option_alone(arguments, "merge", "strict|checks|write-known|json|junit|html") == OK;

        return is_alone ? reports_merge(arguments, suite) : EXIT_USAGE;
    }
    if (choose_checks(arguments, suite, &grading) != OK)
        return EXIT_USAGE;
    if (option_flag(arguments, "list"))
        return list_checks(grading.checks);
    if (plan_grading(arguments, suite, &grading) != OK)
        return EXIT_USAGE;

    const cJSON *results = grade(&grading);
    if (process_stop_signal() != 0)
        return EXIT_BY_SIGNAL + process_stop_signal();
    return results != NULL ? reports_publish(arguments, results, option_flag(arguments, "strict"), suite) : GRADE_NONE;
}

const struct command conform_client = {
    .name = "client",
    .operands = "[-- ADAPTER...]",
    .summary = "Grade a provisioning client against known kinds of bug",
    .options = OPTION_TABLES(options, keep_options, confinement_options),
    .run = run,
    .runs_program = true,
};
