/* Stretches of numbers that are taken, such as addresses, and the room between them. */
#pragma once

#include "base/base.h"

struct span {
    long long first;
    long long end; /* One past the last. */
};

/* In the current arena. All zeros is empty. */
struct spans {
    struct span *items;
    size_t count;
};

void spans_add(struct spans *spans, struct span span);

/* Sorts them, and joins those that touch. */
void spans_tidy(struct spans *spans);

/*
 * The first gap of at least `size` that starts at `from` or a multiple of `step` after it. It ends at the next span, or
 * else at LLONG_MAX. Tidies `taken`.
 */
struct span spans_gap(struct spans *taken, long long from, long long size, long long step);
