#include "google/gke/addresses.h"

#include "base/cidr.h"
#include "google/compute/compute.h"
#include "google/gke/defaults.h"
#include "google/gke/records.h"
#include "pools/instances.h"
#include "pools/usage.h"
#include "serve/rules.h"

#define USUAL_POD_RANGE "/14"

enum {
    RESERVED_IN_SUBNETWORK = 4,
};

const char *gke_pod_block(struct call *call, const char *asked)
{
    const char *size = text_or(asked, USUAL_POD_RANGE);
    struct cidr block;

    if (!text_starts(size, "/"))
        return asked;

    const char *text = text_printf("10.%d.0.0%s", 4 + 4 * random_below(call_random(call), 31), size);
    return cidr_parse(text, &block) ? text_printf("%s%s", cidr_host(block, 0), size) : text;
}

static const cJSON *subnetwork_of(const struct plan *plan)
{
    return compute_find(plan->call, text_or(json_string(plan->pool, "networkConfig.subnetwork"), ""));
}

/* NULL unless the subnetwork has the secondary range that the pool names. */
static const char *secondary_block(const struct plan *plan, const cJSON *subnetwork)
{
    const char *name = text_or(json_string(plan->pool, "networkConfig.podRange"), "");

    return json_string(json_find(json_get(subnetwork, "secondaryIpRanges"), "rangeName", name), "ipCidrRange");
}

void gke_choose_ranges(const struct plan *plan)
{
    cJSON *config = json_object_at(plan->pool, "networkConfig");
    const cJSON *policy = json_get(plan->cluster, "ipAllocationPolicy");
    const char *subnetwork = gke_subnetwork(plan->cluster, plan->pool);
    const char *scope = text_printf("regions/%s", gke_cluster_region(plan->cluster));

    /* A bare name means the cluster's own, even in a Shared VPC. */
    if (text_equal(subnetwork, json_string(plan->cluster, "subnetwork")))
        subnetwork = json_string(plan->cluster, "networkConfig.subnetwork");
    json_set_string(config, "subnetwork", compute_path(plan->call, scope, "subnetworks", subnetwork));
    if (json_bool(config, "createPodRange") && !json_has(config, "podRange")) {
        json_set_string(config, "podRange",
                        text_printf("gke-%s-pods-%s", json_string(plan->pool, "name"),
                                    random_text(call_random(plan->call), RANDOM_HEX, 8)));
    }
    gke_fill_string(config, "podRange", json_string(policy, "clusterSecondaryRangeName"));

    const char *block =
        json_is(config, "podRange", json_string(policy, "clusterSecondaryRangeName"))
            ? json_string(policy, "clusterIpv4CidrBlock")
            : text_or(secondary_block(plan, subnetwork_of(plan)), json_string(config, "podIpv4CidrBlock"));
    json_set_string(config, "podIpv4CidrBlock", gke_pod_block(plan->call, block));
}

static void add_use(cJSON *uses, const char *range, const char *block, int reserved, long long per_node)
{
    struct cidr cidr;

    if (cidr_parse(text_or(block, ""), &cidr))
        json_add(uses, range,
                 json_build("{size: %lld, per_node: %lld}", (long long)cidr_size(cidr) - reserved, per_node));
}

cJSON *gke_address_use(const struct plan *plan)
{
    const cJSON *config = json_get(plan->pool, "networkConfig");
    const cJSON *policy = json_get(plan->cluster, "ipAllocationPolicy");
    const char *subnetwork = text_or(json_string(config, "subnetwork"), "");
    const char *range = text_or(json_string(config, "podRange"), "");
    const char *block = json_string(config, "podIpv4CidrBlock");
    const cJSON *found = subnetwork_of(plan);
    bool made_up =
        secondary_block(plan, found) == NULL && !text_starts(range, "gke-") && text_ends(block, USUAL_POD_RANGE);
    cJSON *uses = json_new_object();

    /* With further ranges, GKE picks among them by rules that are not known. */
    if (json_bool(policy, "autoIpamConfig.enabled") || json_has(policy, "additionalIpRangesConfigs"))
        return uses;
    add_use(uses, subnetwork, json_string(found, "ipCidrRange"), RESERVED_IN_SUBNETWORK, 1);
    if (!made_up && !json_has(policy, "additionalPodRangesConfig.podRangeNames"))
        add_use(uses, text_printf("%s-%s", subnetwork, range), block, 0,
                1LL << (32 - json_int(plan->pool, "podIpv4CidrSize", 24)));
    return uses;
}

const char *gke_fit_addresses(struct call *call, const struct pool *view, int *count)
{
    const cJSON *usage = usage_of_region(call, view->cloud, view->region);
    const char *full = NULL;

    JSON_EACH (use, rule_applies(call, "gke.addresses.exhausted") ? view->addresses : NULL) {
        long long left = json_long(use, "size", 0) - (long long)usage_read(usage, address_meter(use->string), view);
        long long room = most(left / most(json_long(use, "per_node", 1), 1) - instances_count(view, NULL), 0);

        if (room < *count) {
            *count = (int)room;
            full = use->string;
        }
    }
    return full;
}
