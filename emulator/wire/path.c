#include "wire/path.h"

#include <string.h>

#include "base/text.h"

static bool same(const char *a, const char *b, size_t size, bool ignore_case)
{
    return (ignore_case ? strncasecmp(a, b, size) : strncmp(a, b, size)) == 0;
}

static bool among(const char *choices, const char *segment, bool ignore_case)
{
    for (size_t size; *choices != '}'; choices += size + (choices[size] == '|')) {
        size = strcspn(choices, "|}");
        if (size == strlen(segment) && same(choices, segment, size, ignore_case))
            return true;
    }
    return false;
}

/* Captures nothing while `parameters` is NULL, so that the many routes that do not match cost no memory. */
static bool walk(const char *pattern, struct strings segments, bool ignore_case, struct pairs *parameters)
{
    size_t index = 0;

    for (; *pattern == '/' && pattern[1] != '\0'; index++) {
        const char *part = pattern + 1;

        pattern = strchrnul(part, '/');
        if (index == segments.count)
            return false;

        const char *segment = segments.items[index];
        size_t size = strlen(segment);
        if (*part != '{') {
            if (size != (size_t)(pattern - part) || !same(part, segment, size, ignore_case))
                return false;
            continue;
        }

        const char *name_end = part + strcspn(part, "=.}");
        const char *suffix = strchr(name_end, '}') + 1;
        size_t suffix_size = (size_t)(pattern - suffix);
        if (size <= suffix_size || !same(suffix, segment + size - suffix_size, suffix_size, ignore_case))
            return false;
        if (*name_end == '=' && !among(name_end + 1, segment, ignore_case))
            return false;

        size_t taken = *name_end == '.' ? segments.count - index : 1;
        if (parameters != NULL) {
            pairs_add(parameters, text_slice(part + 1, (size_t)(name_end - part - 1)),
                      taken > 1 ? strings_join((struct strings){segments.items + index, taken}, "/")
                                : text_slice(segment, size - suffix_size));
        }
        index += taken - 1;
    }
    return index == segments.count;
}

bool path_matches(const char *pattern, struct strings segments, bool ignore_case, struct pairs *parameters)
{
    return walk(pattern, segments, ignore_case, NULL) && walk(pattern, segments, ignore_case, parameters);
}
