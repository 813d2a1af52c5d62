/* drypool clock: the virtual time of a running server. */
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"

static const struct option options[] = {
    {"advance", "SPAN", "first move it on by this much: 30s, 10m, 7d"},
    {"tenant", "ID", "only this subscription's, account's or project's, not every tenant's"},
    {0},
};

static void print_clock(const cJSON *clock, const char *whose)
{
    printf("%s%s%s\n", json_expand_text("{now} ({mode})", clock), whose != NULL ? "  " : "",
           text_printable(text_or(whose, "")));
}

static int run(const struct arguments *arguments)
{
    struct client client = option_client(arguments);
    const char *span = option_text(arguments, "advance");
    const cJSON *clock = span != NULL
                             ? client_control(&client, "POST", option_route(arguments, "clock/advance", "tenant"),
                                              json_build("{by: %s}", span))
                             : client_control(&client, "GET", option_route(arguments, "clock", "tenant"), NULL);
    bool shows_all = clock != NULL && option_text(arguments, "tenant") == NULL;
    const cJSON *tenants = shows_all ? json_get(client_control(&client, "GET", "tenants", NULL), "tenants") : NULL;

    client_close(&client);
    if (client.fault != NULL)
        return output_fault(&client);
    JSON_EACH (own, tenants)
        print_clock(own, json_string(own, "tenant"));
    print_clock(clock, json_first(tenants) != NULL ? "any other tenant" : NULL);
    return EXIT_SUCCESS;
}

const struct command command_clock = {
    .name = "clock",
    .summary = "Show or advance a running server's virtual time",
    .options = OPTION_TABLES(client_options, options),
    .run = run,
};
