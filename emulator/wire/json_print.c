/* cJSON's own printer rounds large integers and echoes invalid UTF-8, so drypool has this one. */
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "wire/json.h"

enum {
    COMPACT = -1,
};

size_t json_plain_size(const char *text)
{
    static const bool special[UCHAR_MAX + 1] = {
        [0 ... ' ' - 1] = true, ['"'] = true, ['\\'] = true, [0x80 ... UCHAR_MAX] = true};
    size_t size = 0;

    while (!special[(unsigned char)text[size]])
        size++;
    return size;
}

/* Returns the size of the character at `text`. */
static size_t print_special(struct buffer *out, const char *text)
{
    static const char short_escapes[128] = {['"'] = '"', ['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    unsigned char c = (unsigned char)*text;
    size_t size = text_utf8_size(text);

    if (size == 0)
        buffer_add(out, TEXT_REPLACEMENT);
    else if (size > 1)
        buffer_add_bytes(out, text, size);
    else if (short_escapes[c] != '\0')
        buffer_add_bytes(out, (char[]){'\\', short_escapes[c]}, 2);
    else
        buffer_printf(out, "\\u%04x", c);
    return size > 0 ? size : 1;
}

void json_write_string(struct buffer *out, const char *text)
{
    buffer_add_char(out, '"');
    while (*text != '\0') {
        size_t size = json_plain_size(text);

        buffer_add_bytes(out, text, size);
        text += size;
        if (*text != '\0')
            text += print_special(out, text);
    }
    buffer_add_char(out, '"');
}

/* Most fractions are times and prices, over which printf() is slow. */
static bool write_thousandths(struct buffer *out, double number)
{
    if (!(number > 0 && number < 1e12) || round(number * 1000) / 1000 != number)
        return false;

    /* The leading 1 keeps the zeros, and makes way for the point. */
    char *fraction = text_int(1000 + llround(number * 1000) % 1000);
    size_t size = strlen(fraction);
    fraction[0] = '.';
    while (fraction[size - 1] == '0')
        size--;
    buffer_add(out, text_int((long long)number));
    buffer_add_bytes(out, fraction, size);
    return true;
}

void json_write_number(struct buffer *out, double number)
{
    if (!isfinite(number)) {
        buffer_add(out, "null");
    } else if (fabs(number) < 0x1p63 && number == (double)(long long)number) {
        buffer_add(out, text_int((long long)number));
    } else if (!write_thousandths(out, number)) {
        const char *shorter = text_printf("%.15g", number);

        buffer_add(out, strtod(shorter, NULL) == number ? shorter : text_printf("%.17g", number));
    }
}

static void break_line(struct buffer *out, int depth)
{
    if (depth != COMPACT)
        buffer_printf(out, "\n%*s", depth * 2, "");
}

static void print_value(struct buffer *out, const cJSON *value, int depth);

static void print_container(struct buffer *out, const cJSON *container, int depth)
{
    bool is_object = (container->type & 0xFF) == cJSON_Object;
    int inner = depth == COMPACT ? COMPACT : depth + 1;

    buffer_add_char(out, is_object ? '{' : '[');
    for (const cJSON *item = container->child; item != NULL; item = item->next) {
        break_line(out, inner);
        if (is_object) {
            json_write_string(out, item->string);
            buffer_add_char(out, ':');
            if (depth != COMPACT)
                buffer_add_char(out, ' ');
        }
        print_value(out, item, inner);
        if (item->next != NULL)
            buffer_add_char(out, ',');
        else
            break_line(out, depth);
    }
    buffer_add_char(out, is_object ? '}' : ']');
}

static void print_value(struct buffer *out, const cJSON *value, int depth)
{
    switch (value != NULL ? value->type & 0xFF : cJSON_NULL) {
    case cJSON_Object:
    case cJSON_Array:
        print_container(out, value, depth);
        break;
    case cJSON_String:
        json_write_string(out, value->valuestring);
        break;
    case cJSON_Number:
        if (value->valuestring != NULL)
            buffer_add(out, value->valuestring);
        else
            json_write_number(out, value->valuedouble);
        break;
    case cJSON_Raw:
        buffer_add(out, value->valuestring);
        break;
    case cJSON_True:
        buffer_add(out, "true");
        break;
    case cJSON_False:
        buffer_add(out, "false");
        break;
    default:
        buffer_add(out, "null");
    }
}

void json_write(struct buffer *out, const cJSON *value)
{
    print_value(out, value, COMPACT);
}

char *json_print(const cJSON *value)
{
    char room[4096];
    struct buffer out = {room, 0, sizeof(room)};

    print_value(&out, value, COMPACT);
    return out.data == room ? text_slice(room, out.size) : out.data;
}

char *json_print_pretty(const cJSON *value)
{
    struct buffer out = {0};

    print_value(&out, value, 0);
    return out.data;
}

const char *json_join(const char *first, const char *second)
{
    size_t size = strlen(first);

    if (size <= strlen("{}"))
        return second;

    char *joined = text_printf("%s%s", first, second + 1);
    joined[size - 1] = ',';
    return joined;
}
