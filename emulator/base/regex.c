#include "base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

#include "base/heap.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"

/* Rules try the same few patterns on every request; a collision only costs a compilation. */
static struct {
    char *pattern;
    pcre2_code *code;
    int error;
} cache[256];

static size_t compile(const char *pattern)
{
    size_t slot = random_hash(pattern) % COUNT(cache);
    PCRE2_SIZE offset;

    if (!text_equal(cache[slot].pattern, pattern)) {
        free(cache[slot].pattern);
        pcre2_code_free(cache[slot].code);
        cache[slot].pattern = heap_copy(pattern);
        cache[slot].code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                                         PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY, &cache[slot].error, &offset, NULL);
    }
    return slot;
}

/* The offsets of the match and its first group, valid until the next search; NULL without a match. */
static const PCRE2_SIZE *search(const char *text, const char *pattern)
{
    static pcre2_match_data *match;

    if (text == NULL || pattern == NULL)
        return NULL;
    if (match == NULL && (match = pcre2_match_data_create(2, NULL)) == NULL)
        log_fatal("out of memory");

    const pcre2_code *code = cache[compile(pattern)].code;
    PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(match);
    offsets[2] = offsets[3] = PCRE2_UNSET;
    if (code == NULL || pcre2_match(code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, match, NULL) < 0)
        return NULL;
    return offsets;
}

bool regex_matches(const char *text, const char *pattern)
{
    return search(text, pattern) != NULL;
}

char *regex_capture(const char *text, const char *pattern)
{
    const PCRE2_SIZE *offsets = search(text, pattern);

    if (offsets == NULL || offsets[2] == PCRE2_UNSET)
        return NULL;
    return text_slice(text + offsets[2], offsets[3] - offsets[2]);
}

const char *regex_fault(const char *pattern)
{
    PCRE2_UCHAR message[160];
    size_t slot = compile(pattern);

    if (cache[slot].code != NULL)
        return NULL;
    pcre2_get_error_message(cache[slot].error, message, sizeof(message));
    return text_copy((const char *)message);
}
