#include "base/log.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/output.h"

/* Each is the control API's parameter of the same name. */
static const struct option filters[] = {
    {"since", "SEQ", "only entries after this one"},
    {"limit", "N", "only the newest N"},
    {"tenant", "ID", "only this subscription, account or project"},
    {"cloud", "CLOUD", "only aks, eks or gke"},
    {"type", "TYPE", "only request, operation or connect"},
    {"operation", "PATTERN", "by the API's name for the request, or by its intent, such as pool.create"},
    {"resource", "PATTERN", "by the name of what was acted on"},
    {"rule", "PATTERN", "by the rule that refused, warned or failed"},
    {"status", "PATTERN", "by the HTTP status, such as 4*"},
    {"write", NULL, "only requests that may change something"},
    {"problem", NULL, "only refusals, warnings, failures and injected faults"},
    {0},
};

static const struct option options[] = {
    {"format", "FORMAT", "table (default), jsonl, or case for a file that 'conform cases' replays"},
    {0},
};

static const char *journal_path(const struct arguments *arguments, const char *format)
{
    struct pairs query = {0};

    for (const struct option *filter = filters; filter->name != NULL; filter++) {
        if (filter->value != NULL)
            pairs_add(&query, filter->name, option_text(arguments, filter->name));
        else if (option_flag(arguments, filter->name))
            pairs_add(&query, filter->name, "true");
    }
    pairs_add(&query, "format", format);
    return text_printf("journal?%s", pairs_print_form(query));
}

/* The first of the `|`-separated paths that the entry has. */
static const char *first_of(const cJSON *entry, const char *paths)
{
    struct strings list = strings_split(paths, '|');

    STRINGS_EACH (path, list) {
        if (json_has(entry, path))
            return text_cut(json_as_text(json_get(entry, path)), 80);
    }
    return NULL;
}

static const char *tabulate(const cJSON *journal)
{
    struct table table = {0};

    table_add(&table, "SEQ", "CLOUD", "WHAT", "RESOURCE", "OUTCOME", "RULE OR FAULT");
    JSON_EACH (entry, json_get(journal, "entries")) {
        const char *target = json_string(entry, "target");

        table_add(&table, first_of(entry, "seq"), first_of(entry, "cloud"),
                  first_of(entry, "operation|kind|not_imitated.route|host"),
                  target != NULL ? text_tail(target, '/') : first_of(entry, "resource"),
                  json_bool(entry, "dropped") ? "dropped" : first_of(entry, "outcome|status"),
                  first_of(entry, "rule|warnings.0.rule|fault"));
    }
    return table_text(&table);
}

static int run(const struct arguments *arguments)
{
    struct client client = option_client(arguments);
    const char *format = text_or(option_text(arguments, "format"), "table");
    bool as_table = text_equal(format, "table");

    if (!text_among(format, "table|jsonl|case"))
        return usage_error("--format takes table, jsonl or case, not '%s'", format);

    const cJSON *journal = client_control(&client, "GET", journal_path(arguments, "json"), NULL);
    const char *text = journal == NULL ? NULL
                       : as_table      ? tabulate(journal)
                                       : client_control_text(&client, "GET", journal_path(arguments, format), NULL);
    client_close(&client);
    if (json_bool(journal, "dropped"))
        log_line("the journal has dropped older entries; a server with a larger --journal-size keeps more");
    return text != NULL ? output_write(NULL, text) : output_fault(&client);
}

const struct command command_journal = {
    .name = "journal",
    .summary = "Show what clients asked of a running server, or export it",
    .options = OPTION_TABLES(client_options, filters, options),
    .run = run,
};
