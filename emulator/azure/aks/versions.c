/* Which Kubernetes versions AKS offers, and the routes that list them. */
#include "azure/aks/change.h"
#include "pools/kubernetes.h"
#include "wire/fixture.h"

#define MINORS "azure/aks/minors"
#define FILLS_BARE_MINOR_SINCE "2023-10-01"

static const cJSON *row_of(int minor)
{
    return json_member(fixture(MINORS), text_printf("1.%d", minor));
}

static bool is_released(const struct call *call, const cJSON *row)
{
    return !emulator_is_before(call->emulator, json_string(row, "released"));
}

/* Without --as-of, the state that the fixture gives holds, whatever today's date is. */
static enum aks_support support_of(const struct call *call, const cJSON *row)
{
    const struct emulator *emulator = call->emulator;

    if (emulator->settings.as_of == NULL)
        return json_is(row, "state", "supported")   ? AKS_SUPPORTED
               : json_is(row, "state", "long-term") ? AKS_LONG_TERM_ONLY
                                                    : AKS_UNKNOWN_VERSION;
    if (!is_released(call, row))
        return AKS_UNKNOWN_VERSION;
    if (emulator_is_before(emulator, json_string(row, "ends")))
        return AKS_SUPPORTED;
    return emulator_is_before(emulator, json_string(row, "long_term_ends")) ? AKS_LONG_TERM_ONLY : AKS_UNKNOWN_VERSION;
}

/* Rows are newest first. NULL for a day before the oldest. */
static const cJSON *newest_row(const struct call *call)
{
    const cJSON *row = json_first(fixture(MINORS));

    while (row != NULL && !is_released(call, row))
        row = row->next;
    return row;
}

enum aks_support aks_version_support(const struct call *call, const char *version)
{
    const cJSON *newest = newest_row(call);
    int minor = text_contains(version, "-") ? -1 : kubernetes_minor(version);
    const cJSON *row = row_of(minor);

    if (minor < 0)
        return AKS_UNKNOWN_VERSION;
    if (newest == NULL)
        return AKS_SUPPORTED; /* Nothing is known about that day. */

    int ahead = minor - kubernetes_minor(newest->string);
    if (ahead > 0)
        return ahead <= MINORS_AHEAD_ACCEPTED ? AKS_NEWER_THAN_CATALOG : AKS_UNKNOWN_VERSION;
    if (row == NULL)
        return AKS_UNKNOWN_VERSION;

    bool newer_patch = kubernetes_patch(version) > kubernetes_patch(json_string(row, "patch"));
    return support_of(call, row) == AKS_SUPPORTED && newer_patch ? AKS_NEWER_THAN_CATALOG : support_of(call, row);
}

const char *aks_default_version(const struct call *call)
{
    struct strings minors = json_keys(fixture(MINORS));
    const cJSON *newest = newest_row(call);

    /* The second newest; or the oldest, on a day before the fixture starts. */
    return newest != NULL && newest->next != NULL ? newest->next->string : strings_at(minors, minors.count - 1);
}

const char *aks_full_version(const char *version, const char *current)
{
    int minor = kubernetes_minor(version);

    if (minor < 0 || kubernetes_patch(version) >= 0)
        return version;
    if (minor == kubernetes_minor(current))
        return current;
    return text_or(json_string(row_of(minor), "patch"), text_printf("%s.0", version));
}

const char *aks_version_as_filled(const struct call *call, const char *version)
{
    return emulator_is_before(call->emulator, FILLS_BARE_MINOR_SINCE) ? aks_full_version(version, NULL) : version;
}

/* The offered patches above `low` and up to `high`, newest first. */
static struct strings patches_between(const struct call *call, const char *low, const char *high)
{
    struct strings patches = {0};

    JSON_EACH (row, fixture(MINORS)) {
        const char *patch = json_string(row, "patch");

        if (support_of(call, row) != AKS_UNKNOWN_VERSION && kubernetes_version_compare(patch, low) > 0 &&
            kubernetes_version_compare(patch, high) <= 0)
            strings_add(&patches, patch);
    }
    return patches;
}

static struct strings next_minor_patches(const struct call *call, const char *patch)
{
    return patches_between(call, patch, text_printf("1.%d.9999", kubernetes_minor(patch) + 1));
}

static cJSON *as_upgrades(struct strings patches)
{
    cJSON *upgrades = json_new_array();

    STRINGS_EACH (patch, patches)
        json_append(upgrades, json_build("{kubernetesVersion: %s}", patch));
    return upgrades;
}

static enum result list_versions(struct call *call)
{
    cJSON *values = json_new_array();

    JSON_EACH (row, fixture(MINORS)) {
        const char *patch = json_string(row, "patch");
        enum aks_support support = support_of(call, row);

        if (support != AKS_UNKNOWN_VERSION) {
            json_append(values,
                        json_build("{version: %s, isDefault: %i, isPreview: false, capabilities: {supportPlan: [%s, "
                                   "'AKSLongTermSupport']}, patchVersions: {%s: {upgrades: %p}}}",
                                   row->string, text_equal(row->string, aks_default_version(call)),
                                   support == AKS_SUPPORTED ? "KubernetesOfficial" : NULL, patch,
                                   json_new_strings(next_minor_patches(call, patch))));
        }
    }
    return call_reply(call, 200, json_build("{values: %p}", values));
}

/* The older way to list versions, which Terraform's data source still takes. */
static enum result list_orchestrators(struct call *call)
{
    cJSON *orchestrators = json_new_array();

    JSON_EACH (row, fixture(MINORS)) {
        const char *patch = json_string(row, "patch");

        if (support_of(call, row) != AKS_UNKNOWN_VERSION)
            json_append(orchestrators,
                        json_build("{orchestratorType: 'Kubernetes', orchestratorVersion: %s, default: %i}", patch,
                                   text_equal(row->string, aks_default_version(call))));
    }
    return call_reply(
        call, 200,
        json_build("{id: %s, name: 'default', type: 'Microsoft.ContainerService/locations/orchestrators', "
                   "properties: {orchestrators: %p}}",
                   request_path(call->request), orchestrators));
}

static enum result list_pool_versions(struct call *call)
{
    cJSON *cluster;
    cJSON *versions = json_new_array();

    TRY(aks_load_cluster(call, &cluster));

    const char *current = json_string(cluster, "properties.currentKubernetesVersion");
    struct strings patches = patches_between(call, text_printf("1.%d", kubernetes_minor(current) - 3), current);
    strings_add_unique(&patches, current);
    STRINGS_EACH (patch, patches)
        json_append(versions, json_build("{kubernetesVersion: %s, default: %i, isPreview: false}", patch,
                                         text_equal(patch, current)));
    return call_reply(call, 200,
                      json_build("{id: %s, name: 'default', properties: {agentPoolVersions: %p}}",
                                 request_path(call->request), versions));
}

static enum result get_pool_upgrades(struct call *call)
{
    cJSON *cluster;
    cJSON *pool;

    TRY(aks_load_pool(call, &cluster, &pool));

    const cJSON *properties = json_get(pool, "properties");
    const cJSON *former = document_get(call, AKS_FORMER_KIND, aks_key(pool));
    const char *own = json_string(properties, "currentOrchestratorVersion");
    struct strings patches = patches_between(call, own, json_string(cluster, "properties.currentKubernetesVersion"));
    return call_reply(
        call, 200,
        json_build("{id: %s, name: 'default', type: '" AKS_PROVIDER
                   "/managedClusters/agentPools/upgradeProfiles', properties: {kubernetesVersion: %s, osType: %s, "
                   "latestNodeImageVersion: %s, upgrades: %p, recentlyUsedVersions: %p}}",
                   text_printf("%s/upgradeProfiles/default", json_string(pool, "id")), own,
                   json_string(properties, "osType"), json_string(properties, "nodeImageVersion"), as_upgrades(patches),
                   former != NULL ? json_build("[%p]", former) : NULL));
}

static enum result get_cluster_upgrades(struct call *call)
{
    cJSON *cluster;

    TRY(aks_load_cluster(call, &cluster));

    const char *current = json_string(cluster, "properties.currentKubernetesVersion");
    return call_reply(
        call, 200,
        json_build("{id: %s, name: 'default', type: '" AKS_PROVIDER
                   "/managedClusters/upgradeprofiles', properties: {controlPlaneProfile: {kubernetesVersion: %s, "
                   "osType: 'Linux', upgrades: %p}, agentPoolProfiles: null}}",
                   text_printf("%s/upgradeProfiles/default", json_string(cluster, "id")), current,
                   as_upgrades(next_minor_patches(call, current))));
}

const struct route aks_version_routes[] = {
    {"ManagedClusters_ListKubernetesVersions", "GET",
     ARM_SUBSCRIPTION "/providers/" AKS_PROVIDER "/locations/{location}/kubernetesVersions", list_versions,
     ROUTE_RULES},
    {"ContainerServices_ListOrchestrators", "GET",
     ARM_SUBSCRIPTION "/providers/" AKS_PROVIDER "/locations/{location}/orchestrators", list_orchestrators,
     ROUTE_RULES},
    {"ManagedClusters_GetUpgradeProfile", "GET", AKS_CLUSTER "/upgradeProfiles/default", get_cluster_upgrades,
     ROUTE_RULES},
    {"AgentPools_GetAvailableAgentPoolVersions", "GET", AKS_CLUSTER "/availableAgentPoolVersions", list_pool_versions,
     ROUTE_RULES},
    {"AgentPools_GetUpgradeProfile", "GET", AKS_POOL "/upgradeProfiles/default", get_pool_upgrades, ROUTE_RULES},
    {0},
};
