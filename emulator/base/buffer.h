/* Text that grows, in the current arena. All zeros is an empty buffer. */
#pragma once

#include "base/base.h"

struct buffer {
    char *data;
    size_t size;
    size_t capacity;
};

void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_char(struct buffer *buffer, char c);
PRINTF(2) void buffer_printf(struct buffer *buffer, const char *format, ...);

/* Adds `text` so that XML and HTML read it as text, in content and in quoted attributes. */
void buffer_add_markup_text(struct buffer *buffer, const char *text);

/* The content, ended by a NUL. */
NEVER_NULL const char *buffer_text(const struct buffer *buffer);
