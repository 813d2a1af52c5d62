#include "kube/cohort.h"

#include <limits.h>

#include "pools/node.h"
#include "serve/clock.h"

/* The step out of each stage: what a scenario calls the stage, and the key that times the step. */
static const struct {
    const char *hold;
    const char *delay;
} steps[] = {
    [STAGE_UNREGISTERED] = {"unregistered", "register_after"},
    [STAGE_NOT_READY] = {"not-ready", "ready_after"},
    [STAGE_NO_DEVICES] = {"no-devices", "devices_after"},
};

static void start_up(struct cohort *cohort, struct call *call)
{
    long long left[COUNT(steps)] = {0};
    long long waited = 0;

    for (; cohort->stage < STAGE_STARTED; cohort->stage++) {
        long long delay = 0;

        moment_parse_span(json_string(cohort->conditions, steps[cohort->stage].delay), &delay);
        waited += delay;
        if (json_is(cohort->conditions, "hold", steps[cohort->stage].hold) ||
            (waited > 0 && !clock_has_reached(call, cohort->run->joined + waited)))
            break;
        left[cohort->stage] = cohort->run->joined + waited;
    }
    cohort->registered = left[STAGE_UNREGISTERED];
    cohort->ready = left[STAGE_NOT_READY];
}

void cohorts_add_pool(struct cohorts *cohorts, struct call *call, const struct pool *pool,
                      const struct software *installed)
{
    const cJSON *conditions = node_conditions(call, pool);
    const struct software *software = software_with_scenario(installed, conditions);
    int room = POOL_MAX_INSTANCES;

    if (pool->stopped)
        return;
    if (pool->due != 0)
        clock_has_reached(call, pool->due);
    for (size_t i = 0; i < pool->run_count; i++) {
        struct cohort cohort = {pool, &pool->runs[i], conditions, software};

        /* Only a snapshot that was tampered with has such runs. */
        if (cohort.run->count <= 0 || cohort.run->count > room || cohort.run->first > INT_MAX - room)
            continue;
        room -= cohort.run->count;
        if (cohort.run->joined != 0)
            start_up(&cohort, call);
        if (cohort.stage == STAGE_UNREGISTERED)
            continue;
        cohorts->items = arena_grow(cohorts->items, cohorts->count, sizeof(cohort));
        cohorts->items[cohorts->count++] = cohort;
    }
}
