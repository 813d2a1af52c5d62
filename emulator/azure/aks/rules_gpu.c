/* MIG, drivers, operating systems and sizes. */
#include "azure/aks/change.h"
#include "wire/fixture.h"

static const cJSON *gpu_of(const struct pool_change *pool)
{
    return pool->machine != NULL ? json_get(pool->machine->facts, "accelerator") : NULL;
}

enum result aks_check_mig(const struct change *change, const struct pool_change *pool)
{
    struct call *call = change->call;
    const char *profile = json_string(pool->properties, "gpuInstanceProfile");
    const char *size = aks_pool_size(pool->properties);
    const cJSON *gpu = gpu_of(pool);

    if (profile != NULL && json_has(pool->sent, "gpuProfile.nvidia.migProfiles.0"))
        TRY(violate(call, "aks.mig.two-settings"));
    if (!aks_pool_sets(pool, "gpuInstanceProfile"))
        return OK;
    if (json_member(fixture("azure/aks/mig_widths"), profile) == NULL)
        TRY(violate(call, "aks.mig.unknown-profile", profile,
                    strings_join(json_keys(fixture("azure/aks/mig_widths")), ", ")));
    if (gpu != NULL && !json_has(gpu, "aks_mig"))
        warn(call, "aks.mig.unconfirmed-size", size);
    else if (pool->machine != NULL && !json_bool(gpu, "aks_mig"))
        TRY(violate(call, "aks.mig.unsupported-size", size, profile));
    return pool->old != NULL ? violate(call, "aks.mig.fixed", aks_field_path(change, "gpuInstanceProfile")) : OK;
}

static bool has_skip_tag(const cJSON *properties)
{
    JSON_EACH (tag, json_get(properties, "tags")) {
        if (text_equal_nocase(tag->string, "SkipGPUDriverInstall"))
            return true;
    }
    return false;
}

enum result aks_check_driver(const struct change *change, const struct pool_change *pool)
{
    struct call *call = change->call;
    const char *driver =
        aks_pool_sets(pool, "gpuProfile.driver") ? json_string(pool->properties, "gpuProfile.driver") : NULL;
    const cJSON *gpu = gpu_of(pool);

    if (driver != NULL && !text_among(driver, "Install|None"))
        TRY(violate(call, "aks.driver.unknown", driver));
    if (text_equal(driver, "Install") && pool->machine != NULL && gpu == NULL)
        TRY(violate(call, "aks.driver.no-gpu", aks_pool_size(pool->properties)));
    if (text_equal(driver, "Install") && cJSON_IsFalse(json_get(gpu, "aks_driver")))
        warn(call, "aks.driver.unavailable", aks_pool_size(pool->properties));
    return pool->old == NULL && has_skip_tag(pool->properties) ? violate(call, "aks.driver.skip-tag") : OK;
}

enum result aks_check_gpu_os(const struct change *change, const struct pool_change *pool)
{
    struct call *call = change->call;
    const cJSON *gpu = gpu_of(pool);
    const char *sku = json_string(pool->properties, "osSKU");
    const char *size = aks_pool_size(pool->properties);
    struct strings images = json_strings(gpu, "aks_os");
    bool azure_linux = text_among(sku, "AzureLinux|AzureLinux3|CBLMariner|Mariner");

    if (gpu == NULL || !aks_pool_sets(pool, "osSKU"))
        return OK;
    if (azure_linux && images.count > 0 && !strings_has(images, "azurelinux") && !strings_has(images, "azurelinux3"))
        TRY(violate(call, "aks.gpu.azure-linux", sku));
    if (json_is(gpu, "vendor", "amd") && (azure_linux || aks_is_windows_pool(pool->properties)))
        TRY(violate(call, "aks.gpu.unsupported-os", sku, size));
    if (json_is(gpu, "vendor", "nvidia") && text_among(sku, "Flatcar|AzureLinuxOSGuard"))
        TRY(violate(call, "aks.gpu.unsupported-os", sku, size));
    if (text_matches(text_lower(size), "standard_nv*_v4") && !json_is(pool->properties, "gpuProfile.driver", "None"))
        TRY(violate(call, "aks.gpu.unsupported-size", size));
    return OK;
}

/* A price list is a hint at where a size is offered, never proof that it is not. */
static bool is_unpriced_in(const struct machine *machine, const char *location)
{
    return json_has(machine->facts, "priced_in") &&
           json_find(json_get(machine->facts, "priced_in"), "", location) == NULL &&
           json_find(fixture("catalog/aks/price_list_regions"), "", location) != NULL;
}

enum result aks_check_size(const struct change *change, const struct pool_change *pool)
{
    struct call *call = change->call;
    const char *size = aks_pool_size(pool->properties);
    const char *location = json_string(change->cluster, "location");

    if (pool->old != NULL && text_equal_nocase(size, aks_pool_size(pool->old)))
        return OK;
    if (pool->machine == NULL)
        return violate(call, "aks.size.unknown", size, call->tenant, location);
    if (json_has(pool->machine->facts, "barred_in_favour_of"))
        TRY(violate(call, "aks.size.barred", size, location,
                    strings_join(json_strings(pool->machine->facts, "barred_in_favour_of"), ",")));
    if (json_bool(pool->machine->facts, "unconfirmed"))
        warn(call, "aks.size.unconfirmed", size);
    else if (is_unpriced_in(pool->machine, location))
        warn(call, "aks.size.not-priced-in-region", size, location);
    return OK;
}
