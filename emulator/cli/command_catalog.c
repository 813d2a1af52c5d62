/* drypool catalog: what a user asks after a refusal. */
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "cli/catalog/layouts.h"
#include "cli/command.h"
#include "cli/parts.h"

static const struct option options[] = {
    {"cloud", "CLOUD", "only aks, eks or gke"},
    {"as-of", "DATE", "offer the GPUs that were not yet retired on that day"},
    {"json", NULL, "print a JSON array instead of a table"},
    {0},
};

static const struct option mig_options[] = {
    {"layouts", NULL, "list every valid mix of instances on one GPU"},
    {"config", "FILE", "judge the configs of a MIG manager's file, on the machines or GPUs that NAME means"},
    {0},
};

static int answer(const struct arguments *arguments, struct entries all)
{
    bool is_mig = text_equal(arguments->command->name, "mig");
    const char *file = is_mig ? option_text(arguments, "config") : NULL;
    const struct question *question = file != NULL ? &config_question
                                      : is_mig && option_flag(arguments, "layouts")
                                          ? &layouts_question
                                          : question_find(arguments->command->name);
    const char *query = text_or(strings_at(arguments->operands, 0), "*");
    struct entries entries = entries_matching(all, query);
    const char *fault = NULL;
    const cJSON *rows = file != NULL ? layouts_judge_file(file, entries, arguments->operands.count > 0, &fault)
                                     : question_ask(question, entries);

    if (file != NULL && option_flag(arguments, "layouts"))
        return usage_error("give either --layouts or --config");
    if (rows == NULL) {
        log_line("%s", fault);
        return EXIT_FAILURE;
    }
    if (entries.count == 0) {
        log_line("the catalog has no machine or accelerator '%s'. Did you mean '%s'?", query,
                 entries_nearest(all, query));
        return EXIT_FAILURE;
    }
    if (json_first(rows) == NULL) {
        log_line("the catalog has no %s for '%s'", question->lack, query);
        return EXIT_FAILURE;
    }
    if (option_flag(arguments, "json"))
        puts(json_print_pretty(rows));
    else
        fputs(question_table(question, rows), stdout);
    JSON_EACH (row, rows) {
        if (cJSON_IsFalse(json_get(row, "valid")))
            return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

static int run(const struct arguments *arguments)
{
    const char *cloud = option_text(arguments, "cloud");
    struct settings settings = {.clock = "instant", .as_of = option_text(arguments, "as-of"), .journal_size = 1};
    bool needs_name = arguments->command->operands[0] != '[';

    if (arguments->operands.count > 1 || (needs_name && arguments->operands.count == 0))
        return usage_error("catalog %s takes one name, such as a100 or a2-highgpu-1g", arguments->command->name);
    if (option_check_date(arguments, "as-of") != OK)
        return EXIT_USAGE;

    /* The clouds' look-ups are asked as a server would ask them. */
    struct emulator *emulator = emulator_in_memory(settings, all_parts);

    int status = cloud == NULL || emulator_cloud(emulator, cloud) != NULL
                     ? answer(arguments, entries_of(emulator, cloud))
                     : usage_error("--cloud takes aks, eks or gke, not '%s'", cloud);
    emulator_free(emulator);
    return status;
}

#define QUESTION(name, operands, summary) \
    (&(const struct command){name, operands, summary, OPTION_TABLES(options), run})

const struct command command_catalog = {
    .name = "catalog",
    .summary = "Look up machines, GPUs, MIG sizes, topologies, zones and prices",
    .subcommands =
        (const struct command *const[]){
            QUESTION("machines", "[NAME]", "List machines, such as those with one kind of GPU"),
            QUESTION("gpus", "[NAME]", "List GPUs, TPUs and other accelerators"),
            &(const struct command){"mig", "[NAME]", "List a GPU's MIG sizes or layouts, or judge a MIG manager's file",
                                    OPTION_TABLES(options, mig_options), run},
            QUESTION("topologies", "[NAME]", "List the topologies of a TPU, with the nodes that each needs"),
            QUESTION("zones", "NAME", "List the zones that offer a machine or accelerator"),
            QUESTION("prices", "NAME", "List on-demand prices in US dollars"),
            NULL,
        },
};
