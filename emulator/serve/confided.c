/* A document holds the spellings of one part, as an array, or else {wholes: []}. */
#include "serve/confided.h"

#include <string.h>

#include "base/codec.h"
#include "serve/secrets.h"
#include "serve/withheld.h"

#define CONFIDED_KIND PRIVATE_KINDS "confided"

/* A snapshot names what it leaves out, so the id must not be a digest by which a guess could be checked. */
static void record(struct call *call, const cJSON *document)
{
    document_put(call, CONFIDED_KIND, text_int(document_count(call, CONFIDED_KIND, "")), document);
}

/* Where a template runs is shown all the same, and nothing could be restored without it. */
static bool is_place(const struct call *call, const cJSON *value, const char *secret)
{
    return text_contains(call->tenant, secret) || text_contains(call->region, secret) ||
           json_is(value, "location", secret);
}

void confide(struct call *call, const struct hidden *hidden, const cJSON *value)
{
    if (hidden->parts.count + hidden->wholes.count == 0)
        return;

    cJSON *shown = json_copy(value);
    secrets_remove(&(struct search){0}, shown);

    struct hidden found = hidden_in(hidden, shown);
    if (found.parts.count + found.wholes.count == 0)
        return;

    const struct hidden *known = confided_secrets(call->emulator->store, call->tenant);
    struct strings wholes = {0};
    STRINGS_EACH (part, found.parts) {
        const char *quoted = json_print(json_new_string(part));

        if (!is_place(call, value, part) && (known == NULL || map_get(&known->is_part, part) == NULL))
            record(call, json_build("[%s, %s, %s, %s]", part, text_slice(quoted + 1, strlen(quoted) - 2),
                                    percent_encode(part), text_lower(part)));
    }
    STRINGS_EACH (whole, found.wholes)
        strings_add(&wholes, known == NULL || map_get(&known->is_whole, whole) == NULL ? whole : NULL);
    if (wholes.count > 0)
        record(call, json_build("{wholes: %p}", json_new_strings(wholes)));
}

struct hidden *confided_secrets(struct store *store, const char *tenant)
{
    struct records records = store_list(store, tenant, CONFIDED_KIND, "");
    struct hidden *hidden = records.count > 0 ? NEW(struct hidden) : NULL;

    for (size_t i = 0; i < records.count; i++) {
        const cJSON *document = json_parse_own(records.items[i].text);

        hidden_add(hidden, document, cJSON_IsObject(document));
    }
    return hidden;
}
