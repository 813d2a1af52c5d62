#include "cli/parts.h"

#include "aws/cloud.h"
#include "azure/cloud.h"
#include "control/front.h"
#include "google/cloud.h"
#include "kube/front.h"

const struct parts all_parts = {
    .clouds = (const struct cloud *const[]){&aws_cloud, &azure_cloud, &google_cloud, NULL},
    .fronts = (const struct front *const[]){&control_front, &kube_front, NULL},
};
