/* A form of AWS's Query protocol, read by its action's types and written back as XML. */
#include "base/text.h"
#include "fuzz/fuzz.h"
#include "wire/fixture.h"
#include "wire/query.h"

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

void fuzz_input(const char *text, UNUSED size_t size)
{
    struct pairs form = {0};

    if (pairs_parse_form(&form, text) == OK) {
        round_trip("ec2", form);
        round_trip("iam", form);
    }
}
