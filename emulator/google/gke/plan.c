#include "google/gke/plan.h"

#include "google/compute/compute.h"
#include "google/gke/records.h"
#include "google/offers.h"
#include "gpu/topology.h"
#include "pools/instances.h"
#include "wire/fixture.h"

static const struct machine *machine_of(const struct call *call, const cJSON *pool)
{
    const cJSON *fallback = fixture("google/gke-defaults/machine_type");

    return google_machine(call, text_or(json_string(pool, "config.machineType"), fallback->valuestring));
}

struct plan *gke_plan(struct call *call, const cJSON *cluster, cJSON *pool, const cJSON *before)
{
    struct plan *plan = NEW(struct plan);

    *plan = (struct plan){call, cluster, pool, before, machine_of(call, pool)};

    const char *policy = gke_policy_path(plan);
    plan->policy = policy != NULL ? compute_find(call, policy) : NULL;
    return plan;
}

bool gke_changes(const struct plan *plan, const char *path)
{
    return plan->before == NULL || !json_equal(json_get(plan->before, path), json_get(plan->pool, path));
}

bool gke_has_gpus(const struct call *call, const cJSON *pool)
{
    const struct machine *machine = machine_of(call, pool);

    return json_has(pool, "config.accelerators") || (machine != NULL && machine->accelerator.kind == ACCELERATOR_GPU);
}

bool gke_has_tpus(const struct plan *plan)
{
    return plan->machine != NULL && plan->machine->accelerator.kind == ACCELERATOR_TPU;
}

const char *gke_plain_gpu_type(const char *type)
{
    return text_ends(type, "-vws") ? text_cut(type, text_length(type) - 4) : type;
}

bool gke_names_reservation(const cJSON *pool)
{
    return json_is(pool, "config.reservationAffinity.consumeReservationType", "SPECIFIC_RESERVATION");
}

enum offer gke_weigh_offer(const struct plan *plan, enum offer offer)
{
    bool built_in = plan->machine != NULL && plan->machine->accelerator.kind != ACCELERATOR_NONE;

    return offer == OFFER_NO && built_in && gke_names_reservation(plan->pool) ? OFFER_MAYBE : offer;
}

const char *gke_policy_path(const struct plan *plan)
{
    const char *name = json_string(plan->pool, "placementPolicy.policyName");

    if (name == NULL)
        return NULL;
    return compute_path(plan->call, text_printf("regions/%s", gke_cluster_region(plan->cluster)), "resourcePolicies",
                        name);
}

const char *gke_topology(const struct plan *plan)
{
    return text_or(json_string(plan->pool, "placementPolicy.tpuTopology"),
                   json_string(plan->policy, "workloadPolicy.acceleratorTopology"));
}

int gke_slice_size(const struct plan *plan)
{
    long long hosts = gke_has_tpus(plan) ? topology_hosts(gke_topology(plan), plan->machine->accelerator.count) : 0;

    return hosts > 1 ? (int)least(hosts, POOL_MAX_INSTANCES) : 0;
}

const char *gke_subnetwork(const cJSON *cluster, const cJSON *pool)
{
    return text_or(json_string(pool, "networkConfig.subnetwork"), json_string(cluster, "networkConfig.subnetwork"));
}

const char *gke_node_range(struct call *call, const cJSON *cluster, const cJSON *pool)
{
    const cJSON *subnetwork = compute_find(call, text_or(gke_subnetwork(cluster, pool), ""));

    return text_or(json_string(subnetwork, "ipCidrRange"), "10.128.0.0/20");
}
