/* XML and HTML in which text can only ever be text. */
#pragma once

#include "base/buffer.h"

/* Adds `markup` with each %s replaced by the next argument, escaped. NULL is empty. There is no other directive. */
PRINTF(2) void markup_add(struct buffer *out, const char *markup, ...);
