/* CloudWatch Logs: log groups, which stay empty. */
#pragma once

#include "core/service.h"

extern const struct service logs_service;
