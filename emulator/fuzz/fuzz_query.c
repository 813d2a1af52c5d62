/* A form of AWS's Query protocol, read by its action's types and written back as XML. */
#include <stdint.h>

#include "base/arena.h"
#include "base/text.h"
#include "wire/fixture.h"
#include "wire/query.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void round_trip(const char *api, struct pairs form)
{
    const cJSON *action = fixture("schemas/%s/actions/%s", api, text_or(pairs_get(form, "Action"), ""));
    const char *type = json_string(action, "input");
    struct strings unknown = {0};
    struct schema_fault fault;
    const cJSON *value = query_decode(api, type, form, &unknown, &fault);

    if (value != NULL && type != NULL)
        query_encode(&(struct buffer){0}, api, type, value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    struct pairs form = {0};

    if (pairs_parse_form(&form, text_slice((const char *)data, size)) == OK) {
        round_trip("ec2", form);
        round_trip("iam", form);
    }
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
