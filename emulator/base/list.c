#include "base/list.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/text.h"

enum {
    LONGEST_COMPARED = 96,
};

void strings_add(struct strings *list, const char *text)
{
    if (text == NULL)
        return;
    list->items = arena_grow(list->items, list->count, sizeof(*list->items));
    list->items[list->count++] = text;
}

void strings_add_unique(struct strings *list, const char *text)
{
    if (!strings_has(*list, text))
        strings_add(list, text);
}

bool strings_has(struct strings list, const char *text)
{
    return strings_index(list, text, -1) >= 0;
}

int strings_index(struct strings list, const char *text, int fallback)
{
    for (size_t i = 0; i < list.count; i++) {
        if (text_equal(list.items[i], text))
            return (int)i;
    }
    return fallback;
}

const char *strings_at(struct strings list, size_t index)
{
    return index < list.count ? list.items[index] : NULL;
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(struct strings *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(*list->items), compare_items);
}

struct strings strings_split(const char *text, char separator)
{
    struct strings list = {0};

    if (text_blank(text))
        return list;
    for (char *rest = text_copy(text); rest != NULL;)
        strings_add(&list, strsep(&rest, (char[]){separator, '\0'}));
    return list;
}

const char *strings_join(struct strings list, const char *separator)
{
    struct buffer out = {0};

    for (size_t i = 0; i < list.count; i++) {
        buffer_add(&out, i > 0 ? separator : "");
        buffer_add(&out, list.items[i]);
    }
    return buffer_text(&out);
}

/* Levenshtein's distance, ignoring case. */
static long long edit_distance(const char *a, const char *b)
{
    long long row[LONGEST_COMPARED + 1];
    size_t a_size = strnlen(a, LONGEST_COMPARED);
    size_t b_size = strnlen(b, LONGEST_COMPARED);

    for (size_t j = 0; j <= b_size; j++)
        row[j] = (long long)j;
    for (size_t i = 0; i < a_size; i++) {
        long long diagonal = row[0]++;

        for (size_t j = 0; j < b_size; j++) {
            long long replace = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));

            diagonal = row[j + 1];
            row[j + 1] = least(replace, least(row[j], diagonal) + 1);
        }
    }
    return row[b_size];
}

const char *strings_nearest(struct strings list, const char *typo)
{
    const char *nearest = NULL;
    long long best = LLONG_MAX;

    STRINGS_EACH (candidate, list) {
        long long distance = edit_distance(typo != NULL ? typo : "", candidate);

        if (distance < best) {
            best = distance;
            nearest = candidate;
        }
    }
    return nearest;
}
