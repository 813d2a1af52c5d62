#include "kube/furniture.h"

#include "kube/nvidia/controllers.h"
#include "kube/objects.h"
#include "wire/fixture.h"

static void deliver_set(struct site *site, const char *set, const cJSON *variables)
{
    JSON_EACH (row, fixture("kubernetes/furniture/sets/%s", text_or(set, "none"))) {
        if (json_has(row, "set"))
            deliver_set(site, json_string(row, "set"), variables);
        else
            objects_ensure(site, json_string(row, "resource"), json_expand(json_get(row, "object"), variables));
    }
}

void furniture_deliver(struct site *site)
{
    if (!site_has(site, "namespaces", "default")) {
        deliver_set(site, "all", NULL);
        deliver_set(site, site->cluster->cloud, NULL);
    }
    JSON_EACH (order, cluster_take_orders(site->call, site->cluster->id))
        deliver_set(site, json_string(order, "set"), json_get(order, "variables"));
    nvidia_furnish(site);
}
