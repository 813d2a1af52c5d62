/* A request's body as it arrives. It grows in place on the heap; an arena would keep every smaller copy. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What the large bodies of all connections may take together, and so the most that one may. */
enum {
    UPLOAD_BUDGET = 256 * 1024 * 1024
};

struct upload {
    size_t limit;
    size_t *spent; /* Of the budget, by all uploads. */
    char *bytes;   /* NULL, or with a NUL after them. */
    size_t size;
    size_t room;
};

enum upload_outcome {
    UPLOAD_KEPT,
    UPLOAD_PAST_LIMIT,
    UPLOAD_PAST_BUDGET
};

enum upload_outcome upload_add(struct upload *upload, const char *bytes, size_t size);
void upload_release(struct upload *upload);
