/* The server itself: health, CA, client settings, summary and reset. */
#include "control/query.h"
#include "control/routes.h"
#include "kube/outlook.h"
#include "scenario/from.h"
#include "scenario/scenario.h"
#include "serve/clock.h"
#include "serve/journal.h"
#include "serve/rules.h"
#include "wire/fixture.h"

static enum result get_health(struct call *call)
{
    return call_reply(call, 200, json_build("{status: 'ok', name: 'drypool', version: %s}", DRYPOOL_VERSION));
}

static enum result get_ca(struct call *call)
{
    return call_reply_text(call, 200, "application/x-pem-file", call->emulator->ca_pem);
}

/* The variables that need no file. `drypool env` adds the rest, with the files, on the client's machine. */
static enum result get_environment(struct call *call)
{
    const char *url = text_printf("http://%s", call->request->authority);
    const cJSON *adopted = json_get(from_record(call->emulator), "identity");
    cJSON *values = json_copy(fixture("environment/identity"));
    cJSON *variables = json_new_object();

    json_assign(values, adopted);
    json_set_string(values, "url", url);
    JSON_EACH (variable, json_expand(fixture("environment/set"), values)) {
        if (!text_contains(variable->valuestring, "{"))
            json_add(variables, variable->string, variable);
    }
    if (clock_is_instant(call))
        json_assign(variables, fixture("environment/set_while_instant"));
    return call_reply(call, 200,
                      json_build("{url: %s, clock: %s, ca_pem: %s, variables: %p, identity: %p}", url,
                                 clock_of(call)->mode, call->emulator->ca_pem, variables, adopted));
}

/* Those of the pools' software, which have no seq: they hold for as long as their cause does. */
static void add_standing_warnings(struct call *call, cJSON *summary)
{
    cJSON *standing = json_new_array();
    struct map clusters = {0};
    struct map said = {0};

    POOLS_EACH (pool, pools_list(call->emulator, control_tenant(call), ""))
        outlook_add_warnings(call->emulator, pool, &clusters, standing);
    JSON_EACH (warning, json_get(summary, "warnings"))
        map_add(&said, json_print(warning));
    JSON_EACH (warning, standing) {
        if (map_add(&said, json_print(warning)))
            json_set_bool(json_append(json_array_at(summary, "warnings"), warning), "standing", true);
    }
}

static enum result get_summary(struct call *call)
{
    long long since = 0;

    TRY(control_query_check(call, "tenant|since"));
    TRY(control_query_number(call, "since", &since));

    /* What this very request settled belongs in the summary. */
    journal_commit(call->emulator->journal);

    cJSON *summary = journal_summary(call->emulator->journal, control_tenant(call), since);
    add_standing_warnings(call, summary);
    json_set_int(summary, "last_seq", journal_last_seq(call->emulator->journal));
    return call_reply(call, 200, summary);
}

static enum result reset(struct call *call)
{
    const char *tenant = control_tenant(call);

    TRY(control_check_members(call, "tenant"));
    store_clear(call->emulator->store, tenant);
    scenario_reset(call->emulator, tenant);
    from_reset(call->emulator, tenant);
    clock_forget_mode(call->emulator, tenant);
    journal_commit(call->emulator->journal);
    journal_clear(call->emulator->journal, tenant);
    return call_reply(call, 200, json_build("{reset: %s}", text_or(tenant, "all")));
}

const struct route control_server_routes[] = {
    {"GetHealth", "GET", "/_drypool/health", get_health, ROUTE_PUBLIC},
    {"GetCa", "GET", "/_drypool/ca.pem", get_ca, ROUTE_PUBLIC},
    {"GetEnvironment", "GET", "/_drypool/env", get_environment},
    {"GetSummary", "GET", "/_drypool/summary", get_summary},
    {"Reset", "POST", "/_drypool/reset", reset},
    {0},
};
