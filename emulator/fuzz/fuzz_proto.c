/* Proto3 JSON, whose normal form must be its own normal form; and topologies. */
#include <stdint.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/text.h"
#include "google/proto.h"
#include "gpu/topology.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void normalize_twice(const char *type, cJSON *message)
{
    if (proto_normalize("container", type, message).wrong_type.path != NULL)
        return;

    cJSON *again = json_copy(message);
    if (proto_normalize("container", type, again).wrong_type.path != NULL || !json_equal(message, again))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    const char *text = text_slice((const char *)data, size);
    const char *fault;
    const cJSON *message = json_parse(text, text_length(text), &fault);

    if (message != NULL) {
        normalize_twice("CreateClusterRequest", json_copy(message));
        normalize_twice("UpdateNodePoolRequest", json_copy(message));
    }
    if (topology_is_cubes(text, 9216) && topology_hosts(text, 4) % 16 != 0)
        abort();
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
