#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/buffer.h"

char *text_copy(const char *text)
{
    return text != NULL ? text_slice(text, strlen(text)) : NULL;
}

char *text_slice(const char *text, size_t size)
{
    char *copy = arena_alloc(size + 1);

    if (text != NULL)
        memcpy(copy, text, size);
    return copy;
}

static bool has_only_string_conversions(const char *format)
{
    while ((format = strchr(format, '%')) != NULL && format[1] == 's')
        format += 2;
    return format == NULL;
}

/* Most formats only join strings, which takes a fraction of vsnprintf()'s time. */
static char *join_strings(const char *format, va_list args)
{
    char room[256];
    struct buffer out = {room, 0, sizeof(room)};

    for (const char *mark; (mark = strchr(format, '%')) != NULL; format = mark + 2) {
        buffer_add_bytes(&out, format, (size_t)(mark - format));
        buffer_add(&out, va_arg(args, const char *));
    }
    buffer_add(&out, format);
    return out.data == room ? text_slice(room, out.size) : out.data;
}

char *text_vprintf(const char *format, va_list args)
{
    char small[256];
    va_list again;

    if (has_only_string_conversions(format))
        return join_strings(format, args);
    va_copy(again, args);
    size_t size = (size_t)most(vsnprintf(small, sizeof(small), format, args), 0);
    char *text = arena_alloc(size + 1);

    if (size < sizeof(small))
        memcpy(text, small, size);
    else
        vsnprintf(text, size + 1, format, again);
    va_end(again);
    return text;
}

char *text_printf(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    char *text = text_vprintf(format, args);
    va_end(args);
    return text;
}

char *text_int(long long number)
{
    char digits[24];
    char *start = digits + sizeof(digits);
    unsigned long long rest = number < 0 ? -(unsigned long long)number : (unsigned long long)number;

    do {
        *--start = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (number < 0)
        *--start = '-';
    return text_slice(start, (size_t)(digits + sizeof(digits) - start));
}

static char *map_characters(const char *text, int (*change)(int))
{
    char *copy = text_copy(text);

    for (char *at = copy; at != NULL && *at != '\0'; at++)
        *at = (char)change((unsigned char)*at);
    return copy;
}

char *text_lower(const char *text)
{
    return map_characters(text, tolower);
}

char *text_upper(const char *text)
{
    return map_characters(text, toupper);
}

char *text_trim(const char *text)
{
    if (text == NULL)
        return NULL;
    text += strspn(text, " \t\r\n");

    size_t size = strlen(text);
    while (size > 0 && strchr(" \t\r\n", text[size - 1]) != NULL)
        size--;
    return text_slice(text, size);
}

char *text_replace(const char *text, const char *from, const char *to)
{
    struct buffer out = {0};

    if (text == NULL || from == NULL || *from == '\0')
        return text_copy(text);
    for (const char *hit; (hit = strstr(text, from)) != NULL; text = hit + strlen(from)) {
        buffer_add_bytes(&out, text, (size_t)(hit - text));
        buffer_add(&out, to);
    }
    buffer_add(&out, text);
    return out.data;
}

const char *text_camel_case(const char *name)
{
    struct buffer camel = {0};

    if (strchr(name, '_') == NULL)
        return name;
    for (; *name != '\0'; name++) {
        if (name[0] == '_' && isalnum((unsigned char)name[1]))
            buffer_add_char(&camel, (char)toupper((unsigned char)*++name));
        else
            buffer_add_char(&camel, *name);
    }
    return buffer_text(&camel);
}

char *text_cut(const char *text, size_t limit)
{
    if (text == NULL)
        return NULL;

    size_t size = strnlen(text, limit);
    while (size > 0 && ((unsigned char)text[size] & 0xC0) == 0x80)
        size--;
    return text_slice(text, size);
}

size_t text_length(const char *text)
{
    return text != NULL ? strlen(text) : 0;
}

bool text_blank(const char *text)
{
    return text == NULL || *text == '\0';
}

const char *text_or(const char *text, const char *fallback)
{
    return text_blank(text) ? fallback : text;
}

bool text_equal(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : strcmp(a, b) == 0;
}

bool text_equal_nocase(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : strcasecmp(a, b) == 0;
}

bool text_starts(const char *text, const char *prefix)
{
    return text != NULL && prefix != NULL && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends(const char *text, const char *suffix)
{
    return text != NULL && suffix != NULL && strlen(text) >= strlen(suffix) &&
           strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

bool text_contains(const char *text, const char *part)
{
    return text != NULL && part != NULL && strstr(text, part) != NULL;
}

bool text_among(const char *text, const char *choices)
{
    if (text == NULL || choices == NULL)
        return false;
    for (size_t size = strlen(text);; choices++) {
        const char *end = strchrnul(choices, '|');

        if ((size_t)(end - choices) == size && memcmp(choices, text, size) == 0)
            return true;
        if (*end == '\0')
            return false;
        choices = end;
    }
}

bool text_matches(const char *text, const char *pattern)
{
    const char *after_star = NULL;
    const char *retry = NULL;

    if (text == NULL || pattern == NULL)
        return false;
    while (*text != '\0') {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star != NULL) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool text_under_domain(const char *host, const char *domain)
{
    if (host == NULL || domain == NULL || !text_ends(host, domain))
        return false;

    size_t start = strlen(host) - strlen(domain);
    return start == 0 || host[start - 1] == '.';
}

const char *text_after(const char *text, const char *prefix)
{
    return text_starts(text, prefix) ? text + strlen(prefix) : NULL;
}

char *text_head(const char *text, char separator)
{
    return text != NULL ? text_slice(text, (size_t)(strchrnul(text, separator) - text)) : NULL;
}

const char *text_tail(const char *text, char separator)
{
    const char *last = text != NULL ? strrchr(text, separator) : NULL;

    return last != NULL ? last + 1 : text;
}

bool text_to_int(const char *text, long long *number)
{
    char *end;

    if (text == NULL || !isdigit((unsigned char)text[*text == '-']))
        return false;
    errno = 0;
    long long value = strtoll(text, &end, 10);
    if (errno != 0 || *end != '\0')
        return false;
    *number = value;
    return true;
}

size_t text_utf8_size(const char *at)
{
    static const unsigned lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)at;

    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 0;

    size_t size = bytes[0] >= 0xF0 ? 4 : bytes[0] >= 0xE0 ? 3 : 2;
    unsigned point = bytes[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        point = point << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = point >= 0xD800 && point <= 0xDFFF;
    return point < lowest[size] || point > 0x10FFFF || surrogate ? 0 : size;
}

size_t text_write_utf8(char *out, unsigned point)
{
    static const unsigned char leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    size_t trailing = (size_t)(point >= 0x80) + (point >= 0x800) + (point >= 0x10000);

    out[0] = (char)(leads[trailing] | point >> 6 * trailing);
    for (size_t i = 1; i <= trailing; i++)
        out[i] = (char)(0x80 | (point >> 6 * (trailing - i) & 0x3F));
    return trailing + 1;
}

size_t text_characters(const char *text)
{
    size_t count = 0;

    for (; text != NULL && *text != '\0'; text++)
        count += ((unsigned char)*text & 0xC0) != 0x80;
    return count;
}

size_t text_mark_size(const char *text)
{
    return text_starts(text, TEXT_BYTE_ORDER_MARK) ? strlen(TEXT_BYTE_ORDER_MARK) : 0;
}

bool text_is_utf8(const char *bytes, size_t size)
{
    for (size_t at = 0, step; at < size; at += step) {
        step = text_utf8_size(bytes + at);
        if (step == 0 || bytes[at] == '\0')
            return false;
    }
    return true;
}

const char *text_printable(const char *text)
{
    struct buffer out = {0};
    const char *at = text != NULL ? text : "";
    size_t plain = 0;

    while (at[plain] >= ' ' && at[plain] <= '~')
        plain++;
    buffer_add_bytes(&out, at, plain);
    for (at += plain; *at != '\0';) {
        unsigned char c = (unsigned char)*at;
        size_t size = text_utf8_size(at);
        bool c1_control = c == 0xC2 && (unsigned char)at[1] < 0xA0;

        if (size == 0 || c < ' ' || c == 0x7F || c1_control) {
            buffer_printf(&out, "\\x%02x", c);
            at++;
        } else {
            buffer_add_bytes(&out, at, size);
            at += size;
        }
    }
    return buffer_text(&out);
}

const char *text_shell_quote(const char *text)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,@";

    if (text == NULL || *text == '\0')
        return "''";
    if (text[strspn(text, plain)] == '\0')
        return text;
    return text_printf("'%s'", text_replace(text, "'", "'\\''"));
}
