/* Memory that its owner releases with free(), for the few things that outlive every arena. */
#pragma once

#include <stddef.h>

#include "base/base.h"

/* These abort rather than fail. Only heap_alloc() zeroes. */
NEVER_NULL void *heap_alloc(size_t count, size_t size);
NEVER_NULL char *heap_copy(const char *text);
NEVER_NULL void *heap_resize(void *memory, size_t size);

/* Whether that much more could be had now, as far as the limits on the process tell. */
bool heap_has_room(size_t size);

#define HEAP_NEW(type) ((type *)heap_alloc(1, sizeof(type)))
