/* What is compiled in for people to read: the dashboard, the OpenAPI file and the rules. */
#include "base/embedded.h"
#include "control/routes.h"
#include "serve/rules.h"
#include "wire/yaml_tree.h"

#define ASSETS "emulator/control/assets/"

/* Nothing inline and nothing from elsewhere. Trusted types make the browser refuse any string as markup. */
#define POLICY                                                                                      \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " \
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"

static const char *content_type(const char *name)
{
    static struct pair types[] = {
        {"html", "text/html; charset=utf-8"},
        {"css", "text/css; charset=utf-8"},
        {"js", "text/javascript; charset=utf-8"},
        {"svg", "image/svg+xml"},
    };

    return text_or(pairs_get((struct pairs){types, COUNT(types)}, text_tail(name, '.')), "text/plain; charset=utf-8");
}

static enum result get_asset(struct call *call)
{
    const char *name = text_or(call->route->data, call_parameter(call, "file"));
    const char *text = embedded_text(text_printf(ASSETS "%s", name));

    if (text == NULL)
        return reject(call, "control.unknown-route", "GET", request_path(call->request));
    response_add_header(&call->response, "Content-Security-Policy", POLICY);
    return call_reply_text(call, 200, content_type(name), text);
}

static enum result get_openapi(struct call *call)
{
    const char *text = embedded_text(ASSETS "openapi.yaml");
    const char *fault = NULL;

    return call_reply(call, 200, json_first(yaml_parse_documents(text, text_length(text), &fault)));
}

static cJSON *show_rule(const char *id)
{
    cJSON *rule = json_build("{id: %s}", id);

    json_assign(rule, rule_find(id));
    return rule;
}

static enum result list_rules(struct call *call)
{
    struct strings ids = rule_ids();
    cJSON *rules = json_new_array();

    STRINGS_EACH (id, ids)
        json_append(rules, show_rule(id));
    return call_reply(call, 200, json_build("{rules: %p}", rules));
}

static enum result get_rule(struct call *call)
{
    const char *id = call_parameter(call, "id");

    if (rule_find(id) == NULL)
        return reject(call, "control.no-rule", id, strings_nearest(rule_ids(), id));
    return call_reply(call, 200, show_rule(id));
}

/* The files hold no state, and the page must load before it can ask for the token. */
const struct route control_dashboard_routes[] = {
    {"GetDashboard", "GET", "/_drypool", get_asset, ROUTE_PUBLIC, NULL, "index.html"},
    {"GetAsset", "GET", "/_drypool/assets/{file}", get_asset, ROUTE_PUBLIC},
    {"GetOpenApi", "GET", "/_drypool/openapi.json", get_openapi, ROUTE_PUBLIC},
    {"ListRules", "GET", "/_drypool/rules", list_rules},
    {"GetRule", "GET", "/_drypool/rules/{id}", get_rule},
    {0},
};
