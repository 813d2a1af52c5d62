#include "azure/cloud.h"

#include "azure/aks/aks.h"
#include "azure/blobs.h"
#include "azure/templates/deployment.h"
#include "azure/vaults.h"
#include "pools/driver.h"
#include "serve/dispatch.h"

/* Graph and whatever else lives under Azure's domains. */
static const struct service other_service = {
    .name = "azure",
    .cloud = &azure_cloud,
    .routes = no_routes,
    .dialect = (const struct dialect[]){{"request.not-imitated", 501}, {0}},
    .render_problem = render_plain_problem,
};

static const struct service *select_service(const struct request *request, bool by_host)
{
    const char *first = text_lower(strings_at(request->segments, 0));

    if (by_host) {
        if (text_equal(request->host, "management.azure.com"))
            return &arm_service;
        if (text_under_domain(request->host, "blob.core.windows.net") ||
            text_under_domain(request->host, "queue.core.windows.net"))
            return &blob_service;
        if (text_under_domain(request->host, "vault.azure.net"))
            return &vault_service;
        return text_among(request->host, "login.microsoftonline.com|login.windows.net") ? &login_service
                                                                                        : &other_service;
    }
    if (text_among(first, "subscriptions|providers|tenants|metadata"))
        return &arm_service;
    if (text_among(first, "adfs|common") || text_among(strings_at(request->segments, 1), "oauth2|v2.0"))
        return &login_service;
    return NULL;
}

static const struct pool_driver pools = {
    .describe_node = aks_describe_node,
    .address_range = aks_address_range,
    .resize = aks_resize_pool,
    .remove = aks_remove_pool,
    .life_facts = aks_life_facts,
    .lose = aks_lose,
    .renew = aks_renew,
};

const struct cloud azure_cloud = {
    .name = "aks",
    .domains = (const char *const[]){"azure.com", "microsoftonline.com", "windows.net", "azmk8s.io", "vault.azure.net",
                                     "graph.microsoft.com", NULL},
    .services = (const struct service *const[]){&arm_service, &login_service, &blob_service, &vault_service,
                                                &other_service, NULL},
    .operation_kinds =
        (const struct operation_kind *const[]){aks_operations, arm_group_operations, deployment_operations, NULL},
    .select = select_service,
    .pools = &pools,
};
