#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "wire/mime.h"

/* Each part ends in a NUL, and together they are no larger than the message. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    struct mime_parts parts;
    size_t total = 0;

    mime_parse_multipart(memcpy(arena_alloc(size + 1), data, size), size, &parts);
    for (size_t i = 0; i < parts.count; i++) {
        total += parts.items[i].size;
        if (total > size || parts.items[i].body[parts.items[i].size] != '\0')
            abort();
    }
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
