/* Azure: AKS and what stands around it. */
#pragma once

#include "core/service.h"

extern const struct cloud azure_cloud;
