/* YAML gives a tree that prints, or a cause. */
#include <stdint.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/text.h"
#include "wire/yaml_tree.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    const char *fault = NULL;
    const cJSON *documents = yaml_parse_documents(text_slice((const char *)data, size), size, &fault);

    if (documents != NULL ? json_parse_own(json_print(documents)) == NULL : fault == NULL)
        abort();
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
