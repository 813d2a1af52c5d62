/*
 * Commands and their arguments. A file cli/command_NAME.c that defines `const struct command command_NAME` is a
 * command; the build lists them. Every option also has a variable: --as-of is DRYPOOL_AS_OF.
 */
#pragma once

#include "net/client.h"

enum {
    EXIT_USAGE = 2,
    EXIT_BY_SIGNAL = 128, /* Plus its number. */
};

/* A table ends in a row of zeros. */
struct option {
    const char *name;  /* Without the dashes. */
    const char *value; /* Its placeholder, such as "DIR"; NULL for a switch. */
    const char *help;
    bool repeatable; /* Its variable is then a list with commas. */
};

struct arguments {
    const struct command *command;
    struct pairs flags; /* As given on the command line. */
    struct strings operands;
    char **program; /* For a command that `runs_program`: its argv, which may be empty. */
};

struct command {
    const char *name;
    const char *operands; /* For the usage line: "[FILE...]". NULL if it takes none. */
    const char *summary;
    const struct option *const *options; /* Tables; ends in NULL. May be NULL. */
    int (*run)(const struct arguments *arguments);
    bool runs_program;                        /* Options end at "--" or at the first operand. */
    const struct command *const *subcommands; /* Instead of `run`; ends in NULL. */

    /* Called with its words after any failure, also one to read them. May be NULL. */
    void (*on_failure)(char **argv);
};

#define OPTION_TABLES(...) ((const struct option *const[]){__VA_ARGS__, NULL})

/* The program itself, whose subcommands are all the commands. */
extern const struct command drypool_command;

/* Parses `argv`, which follows the words in `path`, and runs the command. Returns the exit status. */
int command_run(const struct command *command, const char *path, char **argv);

/* Those of all its tables, as one. */
NEVER_NULL const struct option *command_options(const struct command *command);

/* The last flag of that name, or else its variable, or else NULL. */
const char *option_text(const struct arguments *arguments, const char *name);
struct strings option_list(const struct arguments *arguments, const char *name);
bool option_flag(const struct arguments *arguments, const char *name);

/* For an option that sets the others aside: refuses, on stderr, any flag but its `|`-separated `companions`. */
MUST_CHECK enum result option_alone(const struct arguments *arguments, const char *name, const char *companions);

/* Leaves `*number` alone if the option is not given, and says on stderr if it is out of range. */
MUST_CHECK enum result option_int(const struct arguments *arguments, const char *name, long long lowest,
                                  long long highest, long long *number);

/* Says on stderr if the option is given and is no date. */
MUST_CHECK enum result option_check_date(const struct arguments *arguments, const char *name);

/* A route of the control API, with the `|`-separated options as its query. */
NEVER_NULL const char *option_route(const struct arguments *arguments, const char *route, const char *names);

/* "DRYPOOL_AS_OF" for "as-of". */
NEVER_NULL const char *option_variable(const char *name);

/* --url and --token, and the client that they give. Without a URL it is for the default address. */
extern const struct option client_options[];
struct client option_client(const struct arguments *arguments);

/* Says what is wrong on stderr and returns EXIT_USAGE. */
PRINTF(1) int usage_error(const char *format, ...);
