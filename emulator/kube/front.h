/* The Kubernetes API, at each cluster's own endpoint. */
#pragma once

#include "core/service.h"

extern const struct front kube_front;
