/* Strings. Results live in the current arena. NULL means "absent", and every argument may be NULL. */
#pragma once

#include <stdarg.h>

#include "base/base.h"

#define TEXT_BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define TEXT_REPLACEMENT "\xEF\xBF\xBD"

char *text_copy(const char *text);
NEVER_NULL char *text_slice(const char *text, size_t size);
NEVER_NULL PRINTF(1) char *text_printf(const char *format, ...);
NEVER_NULL __attribute__((format(printf, 1, 0))) char *text_vprintf(const char *format, va_list args);
NEVER_NULL char *text_int(long long number);
char *text_lower(const char *text);
char *text_upper(const char *text);
char *text_trim(const char *text);
char *text_replace(const char *text, const char *from, const char *to);

/* node_pool as nodePool. `name` must not be NULL. */
NEVER_NULL const char *text_camel_case(const char *name);

/* At most `limit` bytes of the start, never ending inside a character. */
char *text_cut(const char *text, size_t limit);

size_t text_length(const char *text);
bool text_blank(const char *text);

/* `text`, or `fallback` if that is NULL or empty. */
const char *text_or(const char *text, const char *fallback);

/* Two NULLs are equal. */
bool text_equal(const char *a, const char *b);
bool text_equal_nocase(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
bool text_contains(const char *text, const char *part);

/* Whether `text` is one of the `|`-separated `choices`. */
bool text_among(const char *text, const char *choices);

/* Whether all of `text` matches `pattern`, in which `*` stands for any run of characters. */
bool text_matches(const char *text, const char *pattern);

/* Whether `host` is `domain` or below it. */
bool text_under_domain(const char *host, const char *domain);

/* What follows `prefix`, or NULL if `text` does not start with it. */
const char *text_after(const char *text, const char *prefix);

/* What precedes the first `separator`, and what follows the last; all of `text` if it has none. */
char *text_head(const char *text, char separator);
const char *text_tail(const char *text, char separator);

/* Reads a whole decimal integer. False, with `*number` untouched, for anything else. */
bool text_to_int(const char *text, long long *number);

/* The size of the character at `at`, or 0 if it is not valid UTF-8. */
size_t text_utf8_size(const char *at);

/* Writes the one to four bytes of a code point, without a NUL, and returns how many. */
size_t text_write_utf8(char *out, unsigned point);

/* How many characters valid UTF-8 has. */
size_t text_characters(const char *text);

/* The size of the byte order mark that some editors put first, or 0. */
size_t text_mark_size(const char *text);

/* Whether the bytes are UTF-8 without a NUL. A NUL must follow them. */
bool text_is_utf8(const char *bytes, size_t size);

/* One line that is safe on a terminal: control characters and invalid bytes become \xNN. */
NEVER_NULL const char *text_printable(const char *text);

/* One word for a POSIX shell. */
NEVER_NULL const char *text_shell_quote(const char *text);
