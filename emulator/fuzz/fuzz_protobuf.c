/* Kubernetes' protobuf. Whatever is decoded must be valid JSON. */
#include <stdint.h>
#include <string.h>

#include "base/arena.h"
#include "base/log.h"
#include "kube/protobuf.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    const char *fault;
    const cJSON *object = protobuf_decode((const char *)data, size, &fault);
    const char *text = object != NULL ? json_print(object) : "{}";

    if (json_parse(text, strlen(text), &fault) == NULL)
        log_fatal("%s: %s", fault, text);
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
