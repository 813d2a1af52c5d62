#include "control/history.h"

#include <math.h>

#include "control/query.h"
#include "control/routes.h"
#include "kube/outlook.h"
#include "pools/driver.h"
#include "pools/quota.h"
#include "pools/trail.h"
#include "scenario/from.h"
#include "serve/confided.h"
#include "serve/journal.h"
#include "serve/rules.h"
#include "serve/secrets.h"

enum {
    LONGEST_COMMAND = 100,
};

static cJSON *limits_of(struct emulator *emulator, const struct pool *pool)
{
    const struct call *owner = pool_owner(emulator, pool);
    cJSON *limits = json_new_object();

    JSON_EACH (quota, owner != NULL ? pool->quota : NULL) {
        double limit = quota_limit(owner, pool->region, quota->string, json_bool(quota, "accelerators"));

        json_add(limits, quota->string, isnan(limit) ? NULL : cJSON_CreateNumber(limit));
    }
    return limits;
}

static cJSON *start_of(const cJSON *record)
{
    return record == NULL
               ? NULL
               : json_build("{files: %p, unknown: %p, refused: %p, made_up: %p}", json_get(record, "files"),
                            json_get(record, "unknown"), json_get(record, "refused"), json_get(record, "made_up"));
}

cJSON *history_of(struct emulator *emulator, const char *tenant)
{
    cJSON *trails = json_new_array();
    struct map clusters = {0};

    POOLS_EACH (pool, pools_list(emulator, tenant, "")) {
        json_assign(json_append(trails, trail_of(emulator, pool)),
                    json_build("{limits: %p, problem: %s, outlook: %p}", limits_of(emulator, pool), pool->problem,
                               outlook_of(emulator, pool, &clusters)));
    }
    trails_add_ended(emulator, tenant, trails);

    cJSON *history = json_build("{pools: %p, events: %p, from: %p}", trails, journal_events(emulator->journal, tenant),
                                start_of(from_record(emulator)));
    /* Messages may quote what a client sent. */
    secrets_remove(&(struct search){0}, json_get(history, "events"));
    secrets_remove(&(struct search){0}, json_get(history, "from"));
    JSON_EACH (trail, trails) {
        secrets_remove(&(struct search){0}, json_get(trail, "problem"));
        secrets_remove(&(struct search){0}, json_get(trail, "outlook.warnings"));
    }

    const struct hidden *confided = confided_secrets(emulator->store, tenant);
    if (confided != NULL)
        hidden_remove(confided, history);
    return history;
}

static enum result get_history(struct call *call)
{
    TRY(control_query_check(call, "tenant"));
    journal_commit(call->emulator->journal); /* What this very request settled. */
    return call_reply(call, 200, history_of(call->emulator, control_tenant(call)));
}

static enum result add_failed_command(struct call *call)
{
    const char *command = text_cut(json_string(call->body, "command"), LONGEST_COMMAND);
    int status = json_int(call->body, "status", 0);

    TRY(control_check_members(call, "tenant|command|status"));
    if (text_blank(command) || status == 0)
        return reject(call, "control.invalid",
                      "Give the 'command', and the 'status' other than 0 with which it ended.");
    journal_add_event(call->emulator->journal, json_build("{section: 'commands', tenant: %s, command: %s, status: %d}",
                                                          control_tenant(call), command, status));
    return call_reply(call, 200, json_new_object());
}

const struct route control_history_routes[] = {
    {"GetHistory", "GET", "/_drypool/history", get_history},
    {"AddFailedCommand", "POST", "/_drypool/history", add_failed_command},
    {0},
};
