/* The order of AKS's rules. Azure's own is unknown, so where two apply the answer is drypool's choice. */
#include "azure/aks/change.h"

static const struct {
    pool_rule *each_pool;
    cluster_rule *cluster; /* Only in a PUT of the cluster. */
    cluster_rule *always;
} steps[] = {
    {aks_check_mig},
    {aks_check_driver},
    {aks_check_gpu_os},
    {aks_check_size},
    {aks_check_pool_name},
    {.cluster = aks_check_cluster_name},
    {.always = aks_check_pool_list},
    {aks_check_counts},
    {aks_check_mode},
    {aks_check_max_pods},
    {aks_check_labels},
    {aks_check_taints},
    {aks_check_spot},
    {.cluster = aks_check_windows_network},
    {aks_check_windows},
    {aks_check_disk},
    {aks_check_placement},
    {.cluster = aks_check_cluster_version},
    {aks_check_pool_version},
    {.cluster = aks_check_cluster_upgrade},
    {.always = aks_check_running},
    {aks_check_power},
    {aks_check_fixed_pool_fields},
    {.cluster = aks_check_fixed_cluster_fields},
    {aks_check_references},
};

enum result aks_check_change(const struct change *change)
{
    for (size_t i = 0; i < COUNT(steps); i++) {
        for (const struct pool_change *pool = change->pools; pool != NULL && steps[i].each_pool != NULL;
             pool = pool->next)
            TRY(steps[i].each_pool(change, pool));
        if (steps[i].cluster != NULL && change->of_cluster)
            TRY(steps[i].cluster(change));
        if (steps[i].always != NULL)
            TRY(steps[i].always(change));
    }
    return OK;
}

const char *aks_field_path(const struct change *change, const char *field)
{
    return text_printf("%s.%s", change->of_cluster ? "agentPoolProfile" : "properties", field);
}
