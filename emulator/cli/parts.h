/* The one place that names every cloud and front. */
#pragma once

#include "core/emulator.h"

extern const struct parts all_parts;
