/* Google Cloud: GKE and what stands around it. */
#pragma once

#include "core/service.h"

extern const struct cloud google_cloud;
