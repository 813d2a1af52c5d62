#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/table.h"
#include "base/text.h"
#include "cli/node_options.h"
#include "cli/output.h"
#include "kube/members.h"
#include "kube/outlook.h"
#include "kube/table.h"

static const struct option options[] = {
    {"json", NULL, "print a Kubernetes NodeList"},
    {0},
};

/* Extended resources are those with a domain. */
static const char *devices(const cJSON *node)
{
    struct strings found = {0};

    JSON_EACH (resource, json_get(node, "status.allocatable")) {
        if (text_contains(resource->string, "/"))
            strings_add(&found, text_printf("%s=%s", resource->string, text_or(json_as_text(resource), "")));
    }
    return text_or(strings_join(found, ","), NULL);
}

static const char *taints(const cJSON *node)
{
    struct strings found = {0};

    JSON_EACH (taint, json_get(node, "spec.taints"))
        strings_add(&found, taint_text(taint));
    return text_or(strings_join(found, ","), NULL);
}

/* Why the pools' nodes offer other devices than one might expect. */
static void print_warnings(const struct arguments *arguments, struct client *client)
{
    const char *wanted = option_text(arguments, "pool");

    JSON_EACH (pool, json_get(client_control(client, "GET", option_route(arguments, "pools", "cluster|tenant"), NULL),
                              "pools")) {
        JSON_EACH (warning, wanted == NULL || json_is(pool, "name", wanted) ? json_get(pool, "warnings") : NULL)
            log_line("warning %s: %s", json_string(warning, "rule"), outlook_message(pool, warning));
    }
}

static int print_nodes(const struct arguments *arguments)
{
    struct client client = option_client(arguments);
    const char *list = client_control_text(&client, "GET", node_options_path(arguments), NULL);
    struct table table = {0};

    if (list != NULL && !option_flag(arguments, "json"))
        print_warnings(arguments, &client);
    client_close(&client);
    if (list == NULL)
        return output_fault(&client);
    if (option_flag(arguments, "json")) {
        puts(list);
        return EXIT_SUCCESS;
    }
    table_add(&table, "NAME", "STATUS", "MACHINE", "ZONE", "DEVICES", "TAINTS");
    JSON_EACH (node, json_get(json_parse_own(list), "items"))
        table_add(&table, json_string(node, "metadata.name"), table_node_status(node),
                  object_label(node, "node.kubernetes.io/instance-type"),
                  object_label(node, "topology.kubernetes.io/zone"), devices(node), taints(node));
    fputs(table_text(&table), stdout);
    return EXIT_SUCCESS;
}

const struct command command_nodes = {
    .name = "nodes",
    .summary = "List a running server's pools as Kubernetes nodes",
    .options = OPTION_TABLES(client_options, node_options, options),
    .run = print_nodes,
};
