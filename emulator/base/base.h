/* What every file uses: the result type, and a few attributes and macros. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define NEVER_NULL __attribute__((returns_nonnull))
#define PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define UNUSED __attribute__((unused))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Whoever returns FAILED has already recorded why, so callers only pass it up. */
enum result {
    OK,
    FAILED,
};

#define TRY(step)          \
    do {                   \
        if ((step) != OK)  \
            return FAILED; \
    } while (0)

static inline long long least(long long a, long long b)
{
    return a < b ? a : b;
}

static inline long long most(long long a, long long b)
{
    return a > b ? a : b;
}
