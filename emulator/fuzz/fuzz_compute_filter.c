/* The filter of Compute's lists, read and then applied to a resource. */
#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"
#include "google/compute/filter.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    const struct filter *filter = filter_parse(text_slice((const char *)data, size));

    if (filter != NULL)
        filter_passes(filter,
                      json_build("{name: 'a2', cpus: 12, labels: {k: 'v'}, nats: [{name: 'n'}, null]}"));
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
