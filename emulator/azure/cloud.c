#include "azure/cloud.h"

#include "core/dispatch.h"

static const struct service other = {
    .name = "azure",
    .cloud = &azure_cloud,
    .routes = no_routes,
    .render_problem = render_plain_problem,
};

static const struct service *select_service(UNUSED const struct request *request, bool by_host)
{
    return by_host ? &other : NULL;
}

const struct cloud azure_cloud = {
    .name = "aks",
    .domains = (const char *const[]){"azure.com", "microsoftonline.com", "windows.net", "azmk8s.io",
                                     "graph.microsoft.com", NULL},
    .services = (const struct service *const[]){&other, NULL},
    .select = select_service,
};
