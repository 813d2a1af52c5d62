/* Memory that its owner releases with free(), for the few things that outlive every arena. */
#pragma once

#include <stddef.h>

#include "base/base.h"

/* Zeroed. These abort rather than fail. */
NEVER_NULL void *heap_alloc(size_t count, size_t size);
NEVER_NULL char *heap_copy(const char *text);

#define HEAP_NEW(type) ((type *)heap_alloc(1, sizeof(type)))
