#include "base/table.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"

static const struct option options[] = {
    {"tenant", "ID", "only this subscription, account or project"},
    {"json", NULL, "print the control API's answer"},
    {0},
};

static const char *amount(const cJSON *line, const char *key)
{
    return json_has(line, key) ? text_printf("%.2f", json_number(line, key, 0)) : "no price";
}

static const char *report(const cJSON *cost)
{
    struct strings unpriced = json_strings(cost, "missing_prices");
    struct table table = {0};
    struct buffer out = {0};

    table_add(&table, "CLOUD", "CLUSTER", "POOL", "MACHINE", "NODES", "NODE-HOURS", "USD", "USD/HOUR");
    JSON_EACH (line, json_get(cost, "pools")) {
        table_add(&table, json_string(line, "cloud"), json_string(line, "cluster"), json_string(line, "name"),
                  json_string(line, "machine"),
                  json_bool(line, "deleted") ? "deleted" : json_as_text(json_get(line, "nodes")),
                  amount(line, "node_hours"), amount(line, "usd"), amount(line, "usd_per_hour"));
    }
    table_add(&table, "total", "", "", "", "", "", amount(cost, "usd"), amount(cost, "usd_per_hour"));
    buffer_printf(&out, "%s\n%s\n", table_text(&table), text_printable(json_string(cost, "note")));
    if (unpriced.count > 0)
        buffer_printf(&out, "The totals leave out what has no known price: %s.\n",
                      text_printable(strings_join(unpriced, ", ")));
    return buffer_text(&out);
}

static int run(const struct arguments *arguments)
{
    struct client client = option_client(arguments);
    const cJSON *cost = client_control(&client, "GET", option_route(arguments, "cost", "tenant"), NULL);

    client_close(&client);
    if (cost == NULL)
        return output_fault(&client);
    return output_write(NULL,
                        option_flag(arguments, "json") ? text_printf("%s\n", json_print_pretty(cost)) : report(cost));
}

const struct command command_cost = {
    .name = "cost",
    .summary = "Estimate what a running server's pools would have cost",
    .options = OPTION_TABLES(client_options, options),
    .run = run,
};
