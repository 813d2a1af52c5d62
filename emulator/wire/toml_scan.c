#include "wire/toml_scan.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/regex.h"
#include "base/text.h"

#define BARE "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"

#define DIGITS "[0-9]++(?:_[0-9]++)*+"
#define DECIMAL "[+-]?(?:0|(?=[1-9])" DIGITS ")"
#define DATE "\\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\\d|3[01])"
#define CLOCK "(?:[01]\\d|2[0-3]):[0-5]\\d"
#define TIME CLOCK ":(?:[0-5]\\d|60)(?:\\.\\d+)?"

void *toml_fail(struct toml_scanner *scanner, const char *fault)
{
    if (scanner->fault == NULL)
        scanner->fault = fault;
    return NULL;
}

bool toml_take(struct toml_scanner *scanner, const char *token)
{
    size_t size = strlen(token);
    bool found = strncmp(scanner->at, token, size) == 0;

    scanner->at += found ? size : 0;
    return found;
}

bool toml_take_line_end(struct toml_scanner *scanner)
{
    return toml_take(scanner, "\n") || toml_take(scanner, "\r\n");
}

void toml_skip_blanks(struct toml_scanner *scanner)
{
    scanner->at += strspn(scanner->at, " \t");
}

static bool is_control(char c)
{
    return ((unsigned char)c < 0x20 && c != '\t') || c == 0x7F;
}

void toml_skip_blanks_and_comment(struct toml_scanner *scanner)
{
    toml_skip_blanks(scanner);
    if (*scanner->at != '#')
        return;
    while (!is_control(*scanner->at))
        scanner->at++;
}

static void scan_code_point(struct toml_scanner *scanner, size_t digits, struct buffer *out)
{
    if (strspn(scanner->at, "0123456789abcdefABCDEF") < digits) {
        toml_fail(scanner, "a Unicode escape with too few digits");
        return;
    }

    char bytes[4];
    unsigned long point = strtoul(text_slice(scanner->at, digits), NULL, 16);
    scanner->at += digits;
    if (point > 0x10FFFF || (point >= 0xD800 && point <= 0xDFFF))
        toml_fail(scanner, "an escape that is no Unicode scalar value");
    else
        buffer_add_bytes(out, bytes, text_write_utf8(bytes, point != 0 ? (unsigned)point : 0xFFFD));
}

/* A backslash at the end of a line swallows all white space that follows. */
static bool take_continuation(struct toml_scanner *scanner)
{
    struct toml_scanner ahead = *scanner;

    toml_skip_blanks(&ahead);
    if (!toml_take_line_end(&ahead))
        return false;
    do
        toml_skip_blanks(&ahead);
    while (toml_take_line_end(&ahead));
    *scanner = ahead;
    return true;
}

static void scan_escape(struct toml_scanner *scanner, bool multiline, struct buffer *out)
{
    static const char letters[] = "btnfr\"\\";
    static const char meanings[] = "\b\t\n\f\r\"\\";
    const char *letter = *scanner->at != '\0' ? strchr(letters, *scanner->at) : NULL;

    if (letter != NULL) {
        buffer_add_char(out, meanings[letter - letters]);
        scanner->at++;
    } else if (toml_take(scanner, "u")) {
        scan_code_point(scanner, 4, out);
    } else if (toml_take(scanner, "U")) {
        scan_code_point(scanner, 8, out);
    } else if (!multiline || !take_continuation(scanner)) {
        toml_fail(scanner, "an unknown escape");
    }
}

/* Starts after the opening `delimiter`: one or three quotes of either kind. */
static const char *scan_string(struct toml_scanner *scanner, const char *delimiter)
{
    bool multiline = delimiter[1] != '\0';
    struct buffer out = {0};

    if (multiline)
        toml_take_line_end(scanner);
    while (scanner->fault == NULL && !toml_take(scanner, delimiter)) {
        if (multiline && toml_take_line_end(scanner))
            buffer_add_char(&out, '\n');
        else if (is_control(*scanner->at))
            toml_fail(scanner, "a string that does not end, or holds a control character");
        else if (*delimiter == '"' && toml_take(scanner, "\\"))
            scan_escape(scanner, multiline, &out);
        else
            buffer_add_char(&out, *scanner->at++);
    }

    /* Up to two quotes may stand right before the closing three. */
    for (int extra = 0; multiline && extra < 2 && *scanner->at == *delimiter; extra++)
        buffer_add_char(&out, *scanner->at++);
    return scanner->fault == NULL ? buffer_text(&out) : NULL;
}

const char *toml_scan_key(struct toml_scanner *scanner)
{
    size_t size = strspn(scanner->at, BARE);

    if (toml_take(scanner, "\""))
        return scan_string(scanner, "\"");
    if (toml_take(scanner, "'"))
        return scan_string(scanner, "'");
    if (size == 0)
        return toml_fail(scanner, "expected a key");
    scanner->at += size;
    return text_slice(scanner->at - size, size);
}

static bool day_exists(const char *date)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    long year = strtol(date, NULL, 10);
    long month = strtol(date + 5, NULL, 10);
    bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);

    return strtol(date + 8, NULL, 10) <= days[month - 1] + (month == 2 && leap);
}

static cJSON *read_integer(struct toml_scanner *scanner, const char *digits, int base)
{
    const char *plain = text_replace(digits, "_", "");

    errno = 0;
    long long number = strtoll(plain, NULL, base);
    if (errno == ERANGE)
        return toml_fail(scanner, "an integer of more than 64 bits");
    return cJSON_CreateNumber((double)number);
}

static cJSON *read_word(struct toml_scanner *scanner, const char *word)
{
    if (text_among(word, "true|false"))
        return cJSON_CreateBool(*word == 't');
    if (regex_matches(word, "^" DECIMAL "$"))
        return read_integer(scanner, word, 10);
    if (regex_matches(word, "^0x[[:xdigit:]]++(?:_[[:xdigit:]]++)*+$"))
        return read_integer(scanner, word + 2, 16);
    if (regex_matches(word, "^0o[0-7]++(?:_[0-7]++)*+$"))
        return read_integer(scanner, word + 2, 8);
    if (regex_matches(word, "^0b[01]++(?:_[01]++)*+$"))
        return read_integer(scanner, word + 2, 2);
    if (regex_matches(word, "^" DECIMAL "(?:\\." DIGITS ")?(?:[eE][+-]?" DIGITS ")?$")) {
        double number = strtod(text_replace(word, "_", ""), NULL);

        return isfinite(number) ? cJSON_CreateNumber(number) : json_new_string(word);
    }
    if (regex_matches(word, "^(?:[+-]?(?:inf|nan)|" TIME ")$") ||
        (regex_matches(word, "^" DATE "(?:[Tt ]" TIME "(?:[Zz]|[+-]" CLOCK ")?)?$") && day_exists(word)))
        return json_new_string(word);
    return toml_fail(scanner, "expected a value");
}

cJSON *toml_scan_scalar(struct toml_scanner *scanner)
{
    static const char *const delimiters[] = {"\"\"\"", "'''", "\"", "'"};

    for (size_t i = 0; i < COUNT(delimiters); i++) {
        if (toml_take(scanner, delimiters[i]))
            return json_new_string(scan_string(scanner, delimiters[i]));
    }

    const char *start = scanner->at;
    size_t size = strspn(start, BARE "+.:");

    /* A space may stand between a date and its time. */
    if (size == 10 && start[4] == '-' && start[10] == ' ' && strspn(start + 11, "0123456789") == 2)
        size += 1 + strspn(start + 11, BARE "+.:");
    scanner->at += size;
    return read_word(scanner, text_slice(start, size));
}
