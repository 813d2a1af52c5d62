#include "conformance/grader/markup.h"

#include <stdarg.h>
#include <string.h>

void markup_add(struct buffer *out, const char *markup, ...)
{
    va_list args;

    va_start(args, markup);
    for (const char *slot; (slot = strstr(markup, "%s")) != NULL; markup = slot + 2) {
        buffer_add_bytes(out, markup, (size_t)(slot - markup));
        buffer_add_markup_text(out, va_arg(args, const char *));
    }
    buffer_add(out, markup);
    va_end(args);
}
