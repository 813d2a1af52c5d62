/* Label and field selectors, read and then applied to an object. */
#include "fuzz/fuzz.h"
#include "kube/selector.h"

void fuzz_input(const char *text, UNUSED size_t size)
{
    const cJSON *object = json_build("{a: 'b', n: '7', spec: {unschedulable: true}}");
    struct selector selector;
    const char *fault;

    if (selector_parse_labels(text, &selector, &fault) == OK)
        selector_matches_labels(selector, object);
    if (selector_parse_fields(text, &selector, &fault) == OK)
        selector_matches_fields(selector, object);
}
