/* Base64 and percent-encoding. */
#pragma once

#include "base/base.h"

NEVER_NULL char *base64_encode(const char *text);
NEVER_NULL char *base64_encode_bytes(const char *bytes, size_t size);

/* The URL-safe alphabet without padding, as in JWTs and page tokens. */
NEVER_NULL char *base64url_encode(const char *text);

/*
 * Reads either alphabet, with or without padding and line breaks. Returns NULL if `text` is not base64. The result ends
 * in a NUL and may hold others; `size`, if not NULL, receives its true size.
 */
char *base64_decode(const char *text, size_t *size);

/* Escapes all but RFC 3986's unreserved characters. */
NEVER_NULL char *percent_encode(const char *text);

/* NULL if the result would not be UTF-8 or would hold a NUL. A stray `%` stays as it is. */
char *percent_decode(const char *text, bool plus_is_space);
