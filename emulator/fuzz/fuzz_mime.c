#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "wire/mime.h"

/* Each part ends in a NUL, and together they are no larger than the message. */
void fuzz_input(const char *text, size_t size)
{
    struct mime_parts parts;
    size_t total = 0;

    mime_parse_multipart(text, size, &parts);
    for (size_t i = 0; i < parts.count; i++) {
        total += parts.items[i].size;
        if (total > size || parts.items[i].body[parts.items[i].size] != '\0')
            abort();
    }
}
