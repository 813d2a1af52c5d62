/* Whatever parses must print to text that parses to the same value. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "wire/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    const char *fault = NULL;
    const cJSON *value = json_parse(text_slice((const char *)data, size), size, &fault);
    const char *printed = json_print(value);

    if (value != NULL ? !json_equal(value, json_parse(printed, strlen(printed), &fault)) : fault == NULL)
        abort();
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
