/* AWS: EKS and what stands around it. */
#pragma once

#include "core/service.h"

extern const struct cloud aws_cloud;
