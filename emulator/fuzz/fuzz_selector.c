/* Label and field selectors, read and then applied to an object. */
#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"
#include "kube/selector.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    const char *text = text_slice((const char *)data, size);
    const cJSON *object = json_build("{a: 'b', n: '7', spec: {unschedulable: true}}");
    struct selector selector;
    const char *fault;

    if (selector_parse_labels(text, &selector, &fault) == OK)
        selector_matches_labels(selector, object);
    if (selector_parse_fields(text, &selector, &fault) == OK)
        selector_matches_fields(selector, object);
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
