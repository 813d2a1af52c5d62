#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "wire/toml.h"

/* Either a fault or a table comes out, and a table holds only valid text. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    const char *fault = NULL;
    const cJSON *root = toml_parse(memcpy(arena_alloc(size + 1), data, size), size, &fault);
    const char *printed = root != NULL ? json_print(root) : "";

    if ((root == NULL) == (fault == NULL) || !text_is_utf8(printed, strlen(printed)))
        abort();
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
