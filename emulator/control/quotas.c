/* Quotas: their limits, and what pools use of them. */
#include <math.h>

#include "base/map.h"
#include "control/census.h"
#include "control/query.h"
#include "control/routes.h"
#include "pools/capacity.h"
#include "pools/usage.h"
#include "scenario/scenario.h"
#include "serve/rules.h"

static const char *region_of(const struct pool *pool, const cJSON *quota)
{
    return quota_describe(pool->cloud, quota->string).is_global ? "global" : pool->region;
}

static cJSON *new_usage(struct emulator *emulator, const struct pool *pool, const cJSON *quota)
{
    struct call *owner = call_new(emulator, emulator_cloud(emulator, pool->cloud), pool->tenant);
    double limit = quota_limit(owner, pool->region, quota->string, json_bool(quota, "accelerators"));
    cJSON *row =
        json_build("{cloud: %s, tenant: %s, region: %s, name: %s, title: %s, used: 0}", pool->cloud, pool->tenant,
                   region_of(pool, quota), quota->string, quota_describe(pool->cloud, quota->string).title);

    if (!isnan(limit))
        json_set_number(row, "limit", limit);
    return row;
}

cJSON *control_quota_usage(struct emulator *emulator, struct pool *pools)
{
    cJSON *usage = json_new_array();
    struct map rows = {0};

    POOLS_EACH (pool, pools) {
        JSON_EACH (quota, pool->quota) {
            const char *key =
                text_printf("%s\n%s\n%s\n%s", pool->cloud, pool->tenant, region_of(pool, quota), quota->string);
            cJSON *row = map_get(&rows, key);

            if (row == NULL) {
                row = json_append(usage, new_usage(emulator, pool, quota));
                map_put(&rows, key, row);
            }
            json_set_number(row, "used",
                            json_number(row, "used", 0) + usage_of_quota(quota, instances_count(pool, NULL)));
        }
    }
    return usage;
}

static enum result list_quotas(struct call *call)
{
    const char *tenant = control_tenant(call);
    cJSON *quotas = json_new_array();
    cJSON *usage = json_new_array();
    struct census census;

    TRY(control_query_check(call, "tenant"));
    if (!census_take(call, &census))
        return OK;
    for (size_t i = 0; i < census.count; i++) {
        STRINGS_EACH (row, census.items[i]->usage)
            json_append(usage, cJSON_CreateRaw(row));
    }
    JSON_EACH (entry, conditions_get(call->emulator, "quotas")) {
        if (tenant == NULL || condition_covers(entry, "tenant", tenant))
            json_append(quotas, entry);
    }
    return call_reply(call, 200, json_build("{quotas: %p, usage: %p}", quotas, usage));
}

static cJSON *scope_of(const cJSON *entry)
{
    cJSON *scope = json_copy(entry);

    json_merge(scope, json_build("{limit: null, scenario: null}"));
    return scope;
}

/* The new entry takes the place of an earlier one with the same scope. */
static void drop_replaced(struct emulator *emulator, const cJSON *added)
{
    const cJSON *scope = scope_of(added);
    cJSON *kept = NULL;
    int index = 0;

    JSON_EACH (entry, conditions_get(emulator, "quotas")) {
        if (entry->next != NULL && text_equal(json_string(entry, "tenant"), json_string(scope, "tenant")) &&
            json_equal(scope_of(entry), scope)) {
            kept = kept != NULL ? kept : json_copy(conditions_get(emulator, "quotas"));
            json_detach(kept, json_get(kept, text_int(index--)));
        }
        index++;
    }
    if (kept != NULL)
        conditions_set(emulator, "quotas", kept);
}

static enum result set_quota(struct call *call)
{
    const char *cause = NULL;
    const cJSON *outcome = scenario_add(call->emulator, call->body, "quotas", control_tenant(call), &cause);

    if (outcome == NULL)
        return reject(call, "control.invalid", cause);

    const cJSON *quotas = conditions_get(call->emulator, "quotas");
    cJSON *added = json_copy(json_get(quotas, text_int(json_count(quotas) - 1)));
    drop_replaced(call->emulator, added);
    json_set(added, "warnings", json_get(outcome, "warnings"));
    return call_reply(call, 200, added);
}

static enum result delete_quotas(struct call *call)
{
    TRY(control_check_members(call, "tenant"));
    scenario_lift(call->emulator, (struct selection){.list = "quotas", .tenant = control_tenant(call)});
    return call_reply(call, 200, json_new_object());
}

const struct route control_quota_routes[] = {
    {"ListQuotas", "GET", "/_drypool/quotas", list_quotas},
    {"SetQuota", "PUT", "/_drypool/quotas", set_quota},
    {"AddQuota", "POST", "/_drypool/quotas", set_quota},
    {"DeleteQuotas", "DELETE", "/_drypool/quotas", delete_quotas},
    {0},
};
