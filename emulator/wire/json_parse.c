/*
 * cJSON's own parser is lax, rounds large integers and does not say where a text breaks, so drypool has this one. It
 * works on a copy of the text, in which the tree's strings then lie.
 */
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/map.h"
#include "base/text.h"
#include "wire/json.h"

enum {
    LONGEST_NUMBER = 63,
    EXACT_DIGITS = 15, /* A double holds every whole number of so many. */
    DEEPEST_OWN = 1000,
};

struct parser {
    char *at;
    bool strict; /* About what strings hold, and about the limits. */
    const char *fault;
    int values;
};

static enum result parse_value(struct parser *parser, cJSON *value, int depth);

static enum result fail(struct parser *parser, const char *fault)
{
    parser->fault = fault;
    return FAILED;
}

static void skip_space(struct parser *parser)
{
    while (*parser->at <= ' ' &&
           (*parser->at == ' ' || *parser->at == '\n' || *parser->at == '\r' || *parser->at == '\t'))
        parser->at++;
}

static bool take(struct parser *parser, char c)
{
    bool found = *parser->at == c;

    parser->at += found;
    return found;
}

static bool take_digits(struct parser *parser)
{
    const char *start = parser->at;

    while (*parser->at >= '0' && *parser->at <= '9')
        parser->at++;
    return parser->at > start;
}

/* The code unit of a \uXXXX, or -1. */
static long take_code_unit(struct parser *parser)
{
    char digits[5] = {0};

    if (!take(parser, 'u'))
        return -1;
    for (int i = 0; i < 4; i++) {
        if (!isxdigit((unsigned char)*parser->at))
            return -1;
        digits[i] = *parser->at++;
    }
    return strtol(digits, NULL, 16);
}

/* No escape is shorter than what it stands for, so `*out` never overtakes the parser. */
static enum result parse_escape(struct parser *parser, char **out)
{
    static const char meanings[UCHAR_MAX + 1] = {
        ['"'] = '"', ['\\'] = '\\', ['/'] = '/', ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'};

    if (meanings[(unsigned char)*parser->at] != '\0') {
        *(*out)++ = meanings[(unsigned char)*parser->at++];
        return OK;
    }

    long point = take_code_unit(parser);
    if (point < 0 || (point == 0 && parser->strict))
        return fail(parser, point == 0 ? "a NUL character" : "a bad escape");
    if (point >= 0xD800 && point <= 0xDFFF) {
        long low = point < 0xDC00 && take(parser, '\\') ? take_code_unit(parser) : -1;

        if (low < 0xDC00 || low > 0xDFFF)
            return fail(parser, "half of a surrogate pair");
        point = 0x10000 + ((point & 0x3FF) << 10 | (low & 0x3FF));
    }
    *out += text_write_utf8(*out, (unsigned)point);
    return OK;
}

static enum result parse_character(struct parser *parser, char **out)
{
    unsigned char c = (unsigned char)*parser->at;
    size_t size = parser->strict ? text_utf8_size(parser->at) : 1;

    if (c == '\0')
        return fail(parser, "a string that does not end");
    if (c < ' ' && parser->strict)
        return fail(parser, "a control character in a string");
    if (size == 0)
        return fail(parser, "invalid UTF-8");
    if (take(parser, '\\'))
        return parse_escape(parser, out);
    while (size-- > 0)
        *(*out)++ = *parser->at++;
    return OK;
}

/* What drypool printed needs no check, and the library finds the next quote or escape sooner. */
static size_t plain_size(const struct parser *parser)
{
    return parser->strict ? json_plain_size(parser->at) : strcspn(parser->at, "\"\\");
}

static enum result parse_string(struct parser *parser, char **text)
{
    if (!take(parser, '"'))
        return fail(parser, "expected a string in double quotes");
    *text = parser->at;
    parser->at += plain_size(parser);

    char *out = parser->at;
    while (!take(parser, '"')) {
        TRY(parse_character(parser, &out));

        size_t size = plain_size(parser);
        out = (char *)memmove(out, parser->at, size) + size;
        parser->at += size;
    }
    *out = '\0';
    return OK;
}

/* Its digits and the power of ten are both exact, so their quotient is the nearest double, as strtod()'s is. */
static double short_number(const char *at, const char *end)
{
    bool negative = *at == '-';
    long long digits = 0;
    long long scale = 1;
    bool in_fraction = false;

    for (at += negative; at < end; at++) {
        scale *= in_fraction ? 10 : 1;
        if (*at == '.')
            in_fraction = true;
        else
            digits = digits * 10 + (*at - '0');
    }
    return (negative ? -(double)digits : (double)digits) / (double)scale;
}

static enum result parse_number(struct parser *parser, cJSON *value)
{
    const char *start = parser->at;

    take(parser, '-');
    if (!take(parser, '0') && !take_digits(parser))
        return fail(parser, "expected a value");
    if (take(parser, '.') && !take_digits(parser))
        return fail(parser, "expected a digit");

    const char *exponent = parser->at;
    if (take(parser, 'e') || take(parser, 'E')) {
        if (!take(parser, '+'))
            take(parser, '-');
        if (!take_digits(parser))
            return fail(parser, "expected a digit");
    }

    size_t size = (size_t)(parser->at - start);
    double number =
        parser->at == exponent && size <= EXACT_DIGITS ? short_number(start, exponent) : strtod(start, NULL);
    if (parser->strict && (size > LONGEST_NUMBER || !isfinite(number)))
        return fail(parser, "a number out of range");
    value->type = cJSON_Number;
    cJSON_SetNumberHelper(value, number);

    /* A 64-bit integer that its double rounds keeps its digits too, and is printed by them. */
    if (fabs(number) >= 0x1p53 && text_to_int(text_slice(start, size), &(long long){0}))
        value->valuestring = text_slice(start, size);
    return OK;
}

static enum result parse_container(struct parser *parser, cJSON *container, char close, int depth)
{
    if (depth > (parser->strict ? JSON_MAX_DEPTH : DEEPEST_OWN))
        return fail(parser, text_printf("nesting deeper than %d levels", JSON_MAX_DEPTH));
    container->type = close == '}' ? cJSON_Object : cJSON_Array;
    skip_space(parser);
    if (take(parser, close))
        return OK;
    do {
        cJSON *item = json_link(container, NULL, NEW(cJSON));

        if (close == '}') {
            skip_space(parser);
            TRY(parse_string(parser, &item->string));
            skip_space(parser);
            if (!take(parser, ':'))
                return fail(parser, "expected ':'");
        }
        TRY(parse_value(parser, item, depth));
    } while (take(parser, ','));
    return take(parser, close) ? OK : fail(parser, text_printf("expected ',' or '%c'", close));
}

static bool take_word(struct parser *parser, const char *word, cJSON *value, int type)
{
    if (*parser->at != *word || !text_starts(parser->at, word))
        return false;
    parser->at += strlen(word);
    value->type = type;
    return true;
}

static enum result parse_value(struct parser *parser, cJSON *value, int depth)
{
    if (parser->strict && ++parser->values > JSON_MAX_VALUES)
        return fail(parser, text_printf("more than %d values", JSON_MAX_VALUES));
    skip_space(parser);
    if (*parser->at == '"') {
        value->type = cJSON_String;
        TRY(parse_string(parser, &value->valuestring));
    } else if (take(parser, '{')) {
        TRY(parse_container(parser, value, '}', depth + 1));
    } else if (take(parser, '[')) {
        TRY(parse_container(parser, value, ']', depth + 1));
    } else if (!take_word(parser, "true", value, cJSON_True) && !take_word(parser, "false", value, cJSON_False) &&
               !take_word(parser, "null", value, cJSON_NULL)) {
        TRY(parse_number(parser, value));
    }
    skip_space(parser);
    return OK;
}

static const char *describe_fault(const char *text, const char *place, const char *fault)
{
    const char *line_start = text;
    int line = 1;

    for (const char *at = text; at < place; at++) {
        if (*at == '\n') {
            line++;
            line_start = at + 1;
        }
    }
    return text_printf("%s at line %d, column %td", fault, line, place - line_start + 1);
}

static const char *find_duplicate_key(const cJSON *value)
{
    struct map seen = {0};
    bool several_keys = cJSON_IsObject(value) && value->child != NULL && value->child->next != NULL;

    JSON_EACH (item, value) {
        const char *key = several_keys && !map_add(&seen, item->string) ? item->string : find_duplicate_key(item);

        if (key != NULL)
            return key;
    }
    return NULL;
}

cJSON *json_parse(const char *text, size_t size, const char **fault)
{
    char *copy = text_slice(text, size);
    struct parser parser = {copy, .strict = true};
    cJSON *root = NEW(cJSON);

    if (parse_value(&parser, root, 0) == OK && parser.at != copy + size)
        parser.fault = "text after the value";
    if (parser.fault != NULL) {
        *fault = describe_fault(text, text + (parser.at - copy), parser.fault);
        return NULL;
    }

    const char *duplicate = find_duplicate_key(root);
    if (duplicate == NULL)
        return root;
    *fault = text_printf("the key \"%s\" twice in one object", text_cut(duplicate, 100));
    return NULL;
}

cJSON *json_parse_own(const char *text)
{
    if (text == NULL)
        return NULL;

    cJSON *root = NEW(cJSON);
    return parse_value(&(struct parser){text_copy(text)}, root, 0) == OK ? root : NULL;
}
