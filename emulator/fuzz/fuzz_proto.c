/* Proto3 JSON, whose normal form must be its own normal form; and topologies. */
#include <stdlib.h>

#include "base/text.h"
#include "fuzz/fuzz.h"
#include "google/proto.h"
#include "gpu/topology.h"

static void normalize_twice(const char *type, cJSON *message)
{
    if (proto_normalize("container", type, message).wrong_type.path != NULL)
        return;

    cJSON *again = json_copy(message);
    if (proto_normalize("container", type, again).wrong_type.path != NULL || !json_equal(message, again))
        abort();
}

void fuzz_input(const char *text, UNUSED size_t size)
{
    const char *fault;
    const cJSON *message = json_parse(text, text_length(text), &fault);

    if (message != NULL) {
        normalize_twice("CreateClusterRequest", json_copy(message));
        normalize_twice("UpdateNodePoolRequest", json_copy(message));
    }
    if (topology_is_cubes(text, 9216) && topology_hosts(text, 4) % 16 != 0)
        abort();
}
