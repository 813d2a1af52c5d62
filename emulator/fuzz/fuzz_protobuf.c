/* Kubernetes' protobuf. Whatever is decoded must be valid JSON. */
#include <string.h>

#include "base/log.h"
#include "fuzz/fuzz.h"
#include "kube/protobuf.h"

void fuzz_input(const char *text, size_t size)
{
    const char *fault;
    const cJSON *object = protobuf_decode(text, size, &fault);
    const char *printed = object != NULL ? json_print(object) : "{}";

    if (json_parse(printed, strlen(printed), &fault) == NULL)
        log_fatal("%s: %s", fault, printed);
}
