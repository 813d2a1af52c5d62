/* drypool scenario: the built-in scenarios, and checking one's own. */
#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/parts.h"
#include "scenario/scenario.h"

static int list(const struct arguments *arguments)
{
    const cJSON *scenarios = scenario_built_ins();
    struct table table = {0};

    JSON_EACH (scenario, scenarios)
        table_add(&table, json_string(scenario, "name"), json_string(scenario, "about"));
    if (option_flag(arguments, "json"))
        puts(json_print_pretty(scenarios));
    else
        fputs(table_text(&table), stdout);
    return EXIT_SUCCESS;
}

static int show(const struct arguments *arguments)
{
    const char *fault = NULL;

    if (arguments->operands.count != 1)
        return usage_error("name one scenario; `drypool scenario list` has them all");

    const char *text = scenario_text(arguments->operands.items[0], &fault);
    if (text == NULL)
        return usage_error("%s", fault);
    fputs(text, stdout);
    return EXIT_SUCCESS;
}

static int print_schema(UNUSED const struct arguments *arguments)
{
    puts(json_print_pretty(scenario_schema()));
    return EXIT_SUCCESS;
}

/* Loads them as `serve` would, in order, so that one may build on another. */
static int check(const struct arguments *arguments)
{
    const char *fault = NULL;
    int status = EXIT_SUCCESS;

    if (arguments->operands.count == 0)
        return usage_error("name the files to check");

    struct emulator *emulator = emulator_in_memory((struct settings){0}, all_parts);
    STRINGS_EACH (path, arguments->operands) {
        if (scenario_load(emulator, path, &fault) == OK) {
            printf("%s: fine\n", text_printable(path));
        } else {
            log_line("%s", fault);
            status = EXIT_FAILURE;
        }
    }
    emulator_free(emulator);
    return status;
}

static const struct option list_options[] = {
    {"json", NULL, "print JSON, with the link to each report"},
    {0},
};

const struct command command_scenario = {
    .name = "scenario",
    .summary = "List, show and check scenarios",
    .subcommands =
        (const struct command *const[]){
            &(const struct command){"list", NULL, "List the built-in scenarios", OPTION_TABLES(list_options), list},
            &(const struct command){"show", "NAME", "Print a built-in scenario as YAML", NULL, show},
            &(const struct command){"check", "FILE...", "Check scenario files without starting a server", NULL, check},
            &(const struct command){"schema", NULL, "Print the JSON Schema of scenario files", NULL, print_schema},
            NULL,
        },
};
