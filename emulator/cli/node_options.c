#include "cli/node_options.h"

#include "base/text.h"

const struct option node_options[] = {
    {"cluster", "NAME", "the cluster whose nodes are meant"},
    {"tenant", "ID", "its subscription, account or project, where several have a cluster of that name"},
    {"pool", "NAME", "only this pool's nodes"},
    {"selector", "LABELS", "only nodes that match a label selector"},
    {0},
};

const char *node_options_path(const struct arguments *arguments)
{
    struct pairs query = {0};

    pairs_add(&query, "cluster", option_text(arguments, "cluster"));
    pairs_add(&query, "tenant", option_text(arguments, "tenant"));
    pairs_add(&query, "pool", option_text(arguments, "pool"));
    pairs_add(&query, "labelSelector", option_text(arguments, "selector"));
    return text_printf("nodes?%s", pairs_print_form(query));
}
