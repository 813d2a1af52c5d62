#include "cli/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/moment.h"
#include "base/table.h"
#include "base/text.h"

#define YES "1|true|yes|on"
#define NO "0|false|no|off"

#define COMMAND_FILE(name) extern const struct command name;
#include "commands.inc"
#undef COMMAND_FILE

static const struct command *const commands[] = {
#define COMMAND_FILE(name) &(name),
#include "commands.inc" /* NOLINT(readability-duplicate-include) */
    NULL,
};

const struct command drypool_command = {
    .name = "drypool",
    .summary = "A local emulator of the AKS, EKS and GKE node-pool APIs, and a grader of their clients",
    .subcommands = commands,
};

const struct option client_options[] = {
    {"url", "URL", "the running server (default http://127.0.0.1:4680)"},
    {"token", "TOKEN", "its control token, if it has one"},
    {0},
};

int usage_error(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    log_line("%s", text_vprintf(format, args));
    va_end(args);
    return EXIT_USAGE;
}

const char *option_variable(const char *name)
{
    return text_printf("DRYPOOL_%s", text_upper(text_replace(name, "-", "_")));
}

const char *option_text(const struct arguments *arguments, const char *name)
{
    struct strings given = pairs_get_all(arguments->flags, name);

    return given.count > 0 ? given.items[given.count - 1] : text_or(getenv(option_variable(name)), NULL);
}

struct strings option_list(const struct arguments *arguments, const char *name)
{
    struct strings given = pairs_get_all(arguments->flags, name);
    struct strings listed = given.count > 0 ? (struct strings){0} : strings_split(getenv(option_variable(name)), ',');

    STRINGS_EACH (item, listed)
        strings_add(&given, text_or(text_trim(item), NULL));
    return given;
}

bool option_flag(const struct arguments *arguments, const char *name)
{
    return text_among(text_lower(text_trim(option_text(arguments, name))), YES);
}

enum result option_alone(const struct arguments *arguments, const char *name, const char *companions)
{
    for (size_t i = 0; i < arguments->flags.count; i++) {
        const char *other = arguments->flags.items[i].name;

        if (!text_equal(other, name) && !text_among(other, companions))
            return log_failure("--%s has no effect beside --%s", other, name);
    }
    return OK;
}

enum result option_int(const struct arguments *arguments, const char *name, long long lowest, long long highest,
                       long long *number)
{
    const char *text = option_text(arguments, name);

    if (text == NULL || (text_to_int(text, number) && *number >= lowest && *number <= highest))
        return OK;
    return log_failure("--%s takes a whole number from %lld to %lld, not '%s'", name, lowest, highest, text);
}

enum result option_check_date(const struct arguments *arguments, const char *name)
{
    const char *text = option_text(arguments, name);

    if (text == NULL || moment_parse_date(text, &(long long){0}))
        return OK;
    return log_failure("--%s takes a date such as 2024-05-01, not '%s'", name, text);
}

const char *option_route(const struct arguments *arguments, const char *route, const char *names)
{
    struct strings list = strings_split(names, '|');
    struct pairs query = {0};

    STRINGS_EACH (name, list)
        pairs_add(&query, name, option_text(arguments, name));
    return text_printf("%s?%s", route, pairs_print_form(query));
}

struct client option_client(const struct arguments *arguments)
{
    char *url = text_copy(text_or(option_text(arguments, "url"), "http://127.0.0.1:4680"));

    while (text_ends(url, "/"))
        url[strlen(url) - 1] = '\0';
    return (struct client){
        .url = text_contains(url, "://") ? url : text_printf("http://%s", url),
        .token = option_text(arguments, "token"),
    };
}

const struct option *command_options(const struct command *command)
{
    struct option *all = NULL;
    size_t count = 0;

    for (const struct option *const *table = command->options; table != NULL && *table != NULL; table++) {
        for (const struct option *option = *table; option->name != NULL; option++) {
            all = arena_grow(all, count, sizeof(*all));
            all[count++] = *option;
        }
    }
    all = arena_grow(all, count, sizeof(*all));
    all[count] = (struct option){0};
    return all;
}

static int print_help(const struct command *command, const char *path)
{
    struct table table = {0};

    for (const struct command *const *sub = command->subcommands; sub != NULL && *sub != NULL; sub++)
        table_add(&table, "", (*sub)->name, (*sub)->summary);
    for (const struct option *option = command_options(command); option->name != NULL; option++) {
        table_add(&table, "", text_printf("--%s %s", option->name, text_or(option->value, "")),
                  text_printf("%s%s", option->help, option->repeatable ? "; repeatable" : ""));
    }
    if (command->subcommands != NULL) {
        printf("usage: %s COMMAND ...\n\n%s.\n\n%s\n'%s COMMAND --help' says more.%s\n", path, command->summary,
               table_text(&table), path, command == &drypool_command ? " 'drypool --version' prints the version." : "");
        return EXIT_SUCCESS;
    }
    printf("usage: %s%s %s\n\n%s.\n", path, table.count > 0 ? " [options]" : "", text_or(command->operands, ""),
           command->summary);
    if (table.count > 0)
        printf("\n%s\nEach option has a variable too: --some-name is DRYPOOL_SOME_NAME.\n", table_text(&table));
    return EXIT_SUCCESS;
}

static const struct option *find_option(const struct command *command, const char *word, const char *path)
{
    struct strings names = {0};

    for (const struct option *option = command_options(command); option->name != NULL; option++) {
        if (text_equal(text_after(word, "--"), option->name))
            return option;
        strings_add(&names, option->name);
    }
    strings_add(&names, "help");
    usage_error("'%s' has no option %s; did you mean --%s?", path, word,
                strings_nearest(names, word + strspn(word, "-")));
    return NULL;
}

/* Reads the option at `*argv`, and leaves that on its last word. */
static enum result take_option(struct arguments *arguments, const char *path, char ***argv)
{
    const char *word = text_head(**argv, '=');
    const char *value = text_after(**argv + strlen(word), "=");
    const struct option *option = find_option(arguments->command, word, path);

    if (option == NULL)
        return FAILED;
    if (option->value == NULL && value != NULL)
        return log_failure("%s takes no value", word);
    if (option->value != NULL && value == NULL && (*argv)[1] != NULL && !text_starts((*argv)[1], "--"))
        value = *++*argv;
    if (option->value != NULL && text_blank(value))
        return log_failure("%s needs a value: %s %s", word, word, option->value);

    /* The last one counts, so that a wrapper's defaults can be overridden. */
    const char *earlier =
        pairs_get(arguments->flags, option->name) != NULL ? option_text(arguments, option->name) : NULL;
    if (!option->repeatable && value != NULL && earlier != NULL && !text_equal(earlier, value))
        log_line("%s takes one value, so '%s' is ignored in favour of '%s'", word, earlier, value);
    pairs_add(&arguments->flags, option->name, text_or(value, "yes"));
    return OK;
}

static enum result check_switches(const struct arguments *arguments)
{
    for (const struct option *option = command_options(arguments->command); option->name != NULL; option++) {
        const char *word = text_trim(option_text(arguments, option->name));

        if (option->value == NULL && !text_blank(word) && !text_among(text_lower(word), YES "|" NO))
            return log_failure("%s must be one of %s, not '%s'", option_variable(option->name),
                               text_replace(YES "|" NO, "|", ", "), word);
    }
    return OK;
}

static int run_subcommand(const struct command *command, const char *path, char **argv)
{
    struct strings names = {0};

    for (const struct command *const *sub = command->subcommands; *sub != NULL; sub++) {
        if (text_equal((*sub)->name, *argv)) {
            int status = command_run(*sub, text_printf("%s %s", path, *argv), argv + 1);

            if (status != EXIT_SUCCESS && (*sub)->on_failure != NULL)
                (*sub)->on_failure(argv + 1);
            return status;
        }
        strings_add(&names, (*sub)->name);
    }
    if (text_among(*argv, "--help|-h|help"))
        return print_help(command, path);
    if (*argv == NULL)
        return usage_error("'%s' needs a command: %s. See '%s --help'", path, strings_join(names, ", "), path);
    return usage_error("'%s' has no command '%s'; did you mean '%s'?", path, *argv, strings_nearest(names, *argv));
}

int command_run(const struct command *command, const char *path, char **argv)
{
    struct arguments arguments = {command};

    if (command->subcommands != NULL)
        return run_subcommand(command, path, argv);
    for (; *argv != NULL && !text_equal(*argv, "--"); argv++) {
        bool is_option = **argv == '-' && (*argv)[1] != '\0';

        if (text_among(*argv, "--help|-h"))
            return print_help(command, path);
        if (!is_option && command->runs_program)
            break;
        if (!is_option)
            strings_add(&arguments.operands, *argv);
        else if (take_option(&arguments, path, &argv) != OK)
            return EXIT_USAGE;
    }
    arguments.program = argv + text_equal(*argv, "--");
    for (argv = arguments.program; !command->runs_program && *argv != NULL; argv++)
        strings_add(&arguments.operands, *argv);
    if (command->operands == NULL && arguments.operands.count > 0)
        return usage_error("'%s' takes no operand such as '%s'", path, arguments.operands.items[0]);
    return check_switches(&arguments) == OK ? command->run(&arguments) : EXIT_USAGE;
}
