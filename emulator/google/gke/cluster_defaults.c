/* What GKE fills in on a cluster. */
#include "google/gke/clusters.h"

#include "google/gke/records.h"
#include "wire/fixture.h"

/* A row is {old, new, negated?}: two paths that hold one setting. The one that the request changed wins. */
static void mirror(cJSON *cluster, const cJSON *before, const cJSON *row)
{
    const char *from = json_string(row, "new");
    const char *to = json_string(row, "old");

    if (json_equal(json_get(cluster, from), json_get(before, from))) {
        from = to;
        to = json_string(row, "new");
    }
    if (json_equal(json_get(cluster, from), json_get(before, from)))
        return;
    json_set(cluster, to,
             json_bool(row, "negated") ? cJSON_CreateBool(!json_bool(cluster, from)) : json_get(cluster, from));
}

static void set_fingerprint(cJSON *cluster, const char *path, const char *of)
{
    json_remove(cluster, path);
    json_set_string(cluster, path,
                    random_text(random_from(text_or(json_as_text(json_get(cluster, of)), "")), RANDOM_HEX, 8));
}

void gke_fill_cluster(cJSON *cluster, const cJSON *before)
{
    JSON_EACH (row, fixture("gke/cluster_mirrors"))
        mirror(cluster, before, row);
    gke_fill(cluster, fixture("gke/cluster_defaults"));
    json_set_bool(cluster, "ipAllocationPolicy.useIpAliases", !json_bool(cluster, "ipAllocationPolicy.useRoutes"));
    JSON_EACH (path, fixture("gke/cluster_flags_without_presence")) {
        if (!json_bool(cluster, path->valuestring))
            json_remove(cluster, path->valuestring);
    }
    json_object_at(cluster, "maintenancePolicy");
    set_fingerprint(cluster, "maintenancePolicy.resourceVersion", "maintenancePolicy");
    set_fingerprint(cluster, "labelFingerprint", "resourceLabels");
}
