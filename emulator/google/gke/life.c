#include "google/gke/life.h"

#include "google/gke/effects.h"
#include "google/gke/names.h"
#include "google/gke/operations.h"
#include "google/gke/records.h"
#include "google/gke/sizes.h"
#include "pools/life.h"
#include "pools/roll.h"
#include "serve/clock.h"
#include "serve/rules.h"

#define LEASE "lease"

static bool has_leases(const struct pool *view)
{
    for (size_t i = 0; i < view->run_count; i++) {
        if (life_course(&view->runs[i], LEASE) != NULL)
            return true;
    }
    return false;
}

cJSON *gke_life_facts(struct call *call, const struct pool *view, UNUSED const cJSON *course)
{
    return json_build("{repairs: %i, slice: %i, flex_start: %i, leased: %i}",
                      json_bool(document_get(call, GKE_POOL_KIND, view->id), "management.autoRepair"),
                      json_has(view->details, "slice_size"), json_is(view->details, "node.provisioning", "flex-start"),
                      has_leases(view));
}

/* The cloud's own operations are only there to be read, so they are over when they appear. */
static void record_operation(struct call *call, struct operation operation, const char *type)
{
    operation.id = gke_new_operation_id(call);
    operation.cloud = call->cloud->name;
    operation.data = json_build("{type: %s}", type);
    operation.state = OPERATION_SUCCEEDED;
    operation.started = operation.ended = clock_now(call);
    operation_save(call, &operation);
}

void gke_announce(struct call *call, struct pool *view, const struct instance *instance, const cJSON *phase)
{
    const char *path = gke_instance_path(view, instance->zone, gke_instance_name(view, instance));

    if (json_has(phase, "operation"))
        record_operation(call, (struct operation){.kind = "compute.plain", .target = path, .scope = path},
                         json_string(phase, "operation"));
    if (json_has(phase, "cluster_operation"))
        record_operation(call, (struct operation){.kind = GKE_UPDATE, .target = view->id, .scope = view->cluster_id},
                         json_string(phase, "cluster_operation"));
}

/* A group makes an instance again under its name. */
void gke_lose(struct call *call, struct pool *view, struct loss loss)
{
    for (size_t i = 0; i < loss.deleted.count; i++)
        gke_set_target(view, loss.deleted.items[i].zone, gke_target(view, loss.deleted.items[i].zone) - 1);
    for (size_t i = 0; i < loss.replaced.count; i++)
        json_append(gke_waiting(view, loss.replaced.items[i].zone),
                    json_new_string(gke_instance_name(view, &loss.replaced.items[i])));
    gke_launch(call, view);
    gke_join_and_save(call, view);
}

void gke_lease(struct call *call, struct run *run, const struct pool *view, long long seconds)
{
    long long lasts = seconds > 0 ? seconds : json_long(view->details, "node.run_seconds", 0);

    if (lasts > 0 && life_course(run, LEASE) == NULL)
        life_begin(call, run,
                   json_build("{event: '" LEASE "', run_seconds: %lld, run_duration: %s, requested: %i}", lasts,
                              text_printf("%llds", lasts), seconds > 0),
                   json_new_string("leased"));
}

void gke_lease_all(struct call *call, const struct pool *view)
{
    for (size_t i = 0; i < view->run_count; i++)
        gke_lease(call, &view->runs[i], view, 0);
}

/* A slice is made anew as a whole, and nodes that may be taken away at any time get no surge. */
struct problem *gke_begin_roll(struct call *call, struct pool *view, const cJSON *pool, long long span)
{
    const cJSON *settings = json_get(pool, "upgradeSettings");
    struct roll plan = {json_int(settings, "maxSurge", 0), .span = span, .from = view->version,
                        .to = json_string(pool, "version")};

    if (json_is(settings, "strategy", "BLUE_GREEN"))
        plan.surge = view->count;
    if (json_has(view->details, "slice_size") || !json_is(view->details, "node.provisioning", "standard"))
        plan.surge = 0;
    plan.batch = json_has(view->details, "slice_size")
                     ? view->count
                     : (int)least((long long)plan.surge + json_int(settings, "maxUnavailable", 0), view->count);

    const struct shortage *shortage =
        roll_begin(call, view, plan, rule_applies(call, "gke.upgrade.no-surge") ? gke_limits(call, view) : 0);
    if (shortage == NULL)
        return NULL;
    return late_failure(call, "gke.upgrade.no-surge", view->name,
                        shortage->kind == LIMIT_QUOTA   ? "quota"
                        : shortage->kind == LIMIT_STOCK ? "stock"
                                                        : "reservation",
                        shortage->name);
}

bool gke_renew(struct call *call, struct pool *view)
{
    if (gke_begin_roll(call, view, document_get(call, GKE_POOL_KIND, view->id), gke_duration("UPGRADE_NODES")) != NULL)
        return false;
    record_operation(call, (struct operation){.kind = GKE_UPDATE, .target = view->id, .scope = view->cluster_id},
                     "UPGRADE_NODES");
    return true;
}
