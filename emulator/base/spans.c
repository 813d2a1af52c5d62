#include "base/spans.h"

#include <limits.h>
#include <stdlib.h>

#include "base/arena.h"

void spans_add(struct spans *spans, struct span span)
{
    spans->items = arena_grow(spans->items, spans->count, sizeof(*spans->items));
    spans->items[spans->count++] = span;
}

static int lower_first(const void *left, const void *right)
{
    long long a = ((const struct span *)left)->first;
    long long b = ((const struct span *)right)->first;

    return (a > b) - (a < b);
}

void spans_tidy(struct spans *spans)
{
    size_t last = 0;

    if (spans->count == 0)
        return;
    qsort(spans->items, spans->count, sizeof(*spans->items), lower_first);
    for (size_t i = 1; i < spans->count; i++) {
        if (spans->items[i].first <= spans->items[last].end)
            spans->items[last].end = most(spans->items[last].end, spans->items[i].end);
        else
            spans->items[++last] = spans->items[i];
    }
    spans->count = last + 1;
}

struct span spans_gap(struct spans *taken, long long from, long long size, long long step)
{
    spans_tidy(taken);
    for (size_t i = 0; i < taken->count; i++) {
        struct span next = taken->items[i];

        if (next.first >= from + size)
            return (struct span){from, next.first};
        if (next.end > from)
            from += (next.end - from + step - 1) / step * step;
    }
    return (struct span){from, LLONG_MAX};
}
