#include "aws/cloud.h"

#include "core/dispatch.h"

static const struct service other = {
    .name = "aws",
    .cloud = &aws_cloud,
    .routes = no_routes,
    .render_problem = render_plain_problem,
};

static const struct service *select_service(UNUSED const struct request *request, bool by_host)
{
    return by_host ? &other : NULL;
}

const struct cloud aws_cloud = {
    .name = "eks",
    .domains = (const char *const[]){"amazonaws.com", "api.aws", NULL},
    .services = (const struct service *const[]){&other, NULL},
    .select = select_service,
};
