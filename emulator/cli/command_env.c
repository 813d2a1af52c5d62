#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/regex.h"
#include "base/text.h"
#include "cli/client_plan.h"
#include "cli/output.h"
#include "cli/state_folder.h"

static const struct option options[] = {
    {"state", "DIR", "where the clients' settings files go (default " DEFAULT_STATE_FOLDER ")"},
    {"json", NULL, "print one JSON object, in which null marks a variable to remove"},
    {0},
};

static void print_shell(const struct environment *environment)
{
    STRINGS_EACH (name, environment->unset) {
        if (regex_matches(name, "^\\w+$"))
            printf("unset %s\n", name);
    }
    for (size_t i = 0; i < environment->set.count; i++)
        printf("export %s=%s\n", environment->set.items[i].name, text_shell_quote(environment->set.items[i].value));
}

static void print_json(const struct environment *environment)
{
    cJSON *variables = json_new_object();

    STRINGS_EACH (name, environment->unset)
        json_put(variables, name, cJSON_CreateNull());
    for (size_t i = 0; i < environment->set.count; i++)
        json_put(variables, environment->set.items[i].name, json_new_string(environment->set.items[i].value));
    puts(json_print_pretty(variables));
}

static int print_environment(const struct arguments *arguments)
{
    struct client client = option_client(arguments);
    struct environment_plan plan;
    struct environment environment;

    if (plan_environment(arguments, NULL, &plan) != OK)
        return EXIT_USAGE;
    if (client_control(&client, "GET", "clock", NULL) == NULL)
        return output_fault(&client);

    const char *state = state_folder_prepare(text_or(option_text(arguments, "state"), DEFAULT_STATE_FOLDER));
    if (state == NULL)
        return EXIT_FAILURE;
    plan.folder = text_printf("%s/clients", state);
    if (environment_prepare(&client, &plan, &environment) != OK)
        return EXIT_FAILURE;
    client_close(&client);
    (option_flag(arguments, "json") ? print_json : print_shell)(&environment);
    return EXIT_SUCCESS;
}

/* `eval "$(drypool env)"` does not see the exit status, and would go on with the real credentials. */
static void disarm_shell(char **argv)
{
    const struct environment environment = environment_disarmed();

    for (; *argv != NULL; argv++) {
        if (text_equal(*argv, "--json"))
            return;
    }
    if (isatty(STDOUT_FILENO))
        return;
    print_shell(&environment);
    puts("false");
}

const struct command command_env = {
    .name = "env",
    .summary = "Print the client environment for a running server, as shell exports or JSON",
    .options = OPTION_TABLES(client_options, options, environment_options, keep_options),
    .run = print_environment,
    .on_failure = disarm_shell,
};
