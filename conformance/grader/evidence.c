#include "conformance/grader/evidence.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "report/words.h"

enum {
    /* Clients may cut a long message short. */
    LETTERS_SOUGHT = 40,
};

cJSON *requests_of(const cJSON *entries, const char *intents)
{
    cJSON *requests = json_new_array();

    JSON_EACH (entry, entries) {
        if (!json_has(entry, "actor") && text_among(json_string(entry, "intent"), intents))
            json_append(requests, entry);
    }
    return requests;
}

bool was_accepted(const cJSON *request)
{
    return json_int(request, "status", 0) < 300 && !text_contains(json_string(request, "fault"), "drop-before");
}

cJSON *accepted_of(const cJSON *entries, const char *intents)
{
    cJSON *requests = requests_of(entries, intents);

    JSON_EACH (request, requests) {
        if (!was_accepted(request))
            json_detach(requests, request);
    }
    return requests;
}

const cJSON *failed_operation(const cJSON *entries)
{
    return json_find(entries, "outcome", "failed");
}

const char *request_text(const cJSON *entry)
{
    return text_printf("%s of %s (request %lld)", json_string(entry, "intent"),
                       text_or(json_string(entry, "resource"), "a pool"), json_long(entry, "seq", 0));
}

const char *pools_text(const cJSON *pools)
{
    struct strings texts = {0};

    JSON_EACH (pool, pools)
        strings_add(&texts, text_printf("%s (%s, %s)", json_string(pool, "name"), json_string(pool, "state"),
                                        words_count(json_int(pool, "nodes", 0), "node")));
    return texts.count > 0 ? strings_join(texts, ", ") : "no pool";
}

const cJSON *newest_pool(const struct trial *trial)
{
    return json_get(trial->pools, text_int(json_count(trial->pools) - 1));
}

bool pool_unchanged(const cJSON *before, const cJSON *after)
{
    cJSON *copies[] = {json_copy(before), json_copy(after)};

    for (size_t i = 0; i < COUNT(copies); i++) {
        json_remove(copies[i], "details");
        json_remove(copies[i], "node_hours");
    }
    return after != NULL && json_equal(copies[0], copies[1]);
}

const char *without_colours(const char *text)
{
    struct buffer plain = {0};

    for (const char *at = text; *at != '\0'; at++) {
        size_t size = text_starts(at, "\x1b[") ? 2 + strspn(at + 2, "0123456789;") : 0;

        if (size > 0 && isalpha((unsigned char)at[size]))
            at += size;
        else
            buffer_add_char(&plain, *at);
    }
    return buffer_text(&plain);
}

static const char *letters_and_digits(const char *text)
{
    struct buffer kept = {0};

    for (const char *at = without_colours(text); *at != '\0'; at++) {
        if (isalnum((unsigned char)*at))
            buffer_add_char(&kept, *at);
    }
    return text_lower(buffer_text(&kept));
}

bool output_holds(const char *output, const char *words)
{
    const char *sought = text_cut(letters_and_digits(text_or(words, "")), LETTERS_SOUGHT);

    return !text_blank(sought) && text_contains(letters_and_digits(output), sought);
}

bool output_reports(const char *output, const cJSON *entry)
{
    return output_holds(output, json_string(entry, "code")) || output_holds(output, json_string(entry, "message"));
}

const cJSON *first_refusal(const cJSON *entries)
{
    JSON_EACH (request, requests_of(entries, POOL_WRITES)) {
        if (json_int(request, "status", 0) >= 400)
            return request;
    }
    return NULL;
}

const char *refusal_text(const cJSON *entry)
{
    return text_printf("%s: %s", request_text(entry), text_or(json_string(entry, "message"), "refused"));
}
