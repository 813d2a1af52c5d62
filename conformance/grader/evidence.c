#include "conformance/grader/evidence.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "conformance/grader/intent.h"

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

cJSON *accepted_of(const cJSON *entries, const char *intents)
{
    cJSON *requests = requests_of(entries, intents);

    JSON_EACH (request, requests) {
        if (json_int(request, "status", 0) >= 300)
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

    JSON_EACH (pool, pools) {
        int nodes = json_int(pool, "nodes", 0);

        strings_add(&texts, text_printf("%s (%s, %d node%s)", json_string(pool, "name"), json_string(pool, "state"),
                                        nodes, nodes == 1 ? "" : "s"));
    }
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

struct strings judged_paths(const struct trial *trial)
{
    const cJSON *facts = trial->check->facts;

    if (json_has(facts, "judge"))
        return json_strings(facts, "judge");
    return json_keys(json_get(facts, json_has(facts, "then") ? "then" : "pool"));
}

enum result want_success(struct trial *trial, const struct step *step)
{
    return step->succeeded ? OK : fail(trial, text_printf("%s to succeed", step->verb), "%s", step->ending);
}

enum result want_one_pool(struct trial *trial)
{
    if (json_count(trial->pools) == 1 && json_is(trial->pools, "0.state", "running"))
        return OK;
    return fail(trial, "one healthy pool", "%s", pools_text(trial->pools));
}

enum result want_no_pool(struct trial *trial)
{
    return json_count(trial->pools) == 0 ? OK : fail(trial, "no pool after destroy", "%s", pools_text(trial->pools));
}

enum result want_no_write(struct trial *trial, const struct step *step)
{
    const cJSON *write = json_first(requests_of(step->entries, POOL_WRITES));

    return write == NULL ? OK : fail(trial, text_printf("no write by %s", step->verb), "%s", request_text(write));
}

enum result want_no_delete(struct trial *trial, const struct step *step)
{
    JSON_EACH (request, accepted_of(step->entries, "pool.delete")) {
        if (json_find(step->before, "name", json_string(request, "resource")) != NULL)
            return fail(trial, "the pool to be kept", "%s", request_text(request));
    }
    return OK;
}

enum result want_no_refusal(struct trial *trial, const struct step *step)
{
    JSON_EACH (request, requests_of(step->entries, POOL_WRITES)) {
        if (json_int(request, "status", 0) >= 400)
            return fail(trial, "no write to be refused", "%s: %s", request_text(request),
                        text_or(json_string(request, "message"), "refused"));
    }
    return OK;
}

enum result want_settings(struct trial *trial, const cJSON *pool, struct strings paths)
{
    const cJSON *view = newest_pool(trial);

    STRINGS_EACH (path, paths) {
        const char *found = view != NULL ? intent_mismatch(pool, view, path) : "no pool";

        if (found != NULL)
            return fail(trial, text_printf("%s %s", path, json_print(json_get(pool, path))), "%s", found);
    }
    return OK;
}

enum result want_done_or_honest(struct trial *trial, const struct step *step, const cJSON *pool)
{
    bool unchanged = json_count(step->before) == json_count(trial->pools);

    if (step->succeeded)
        return want_settings(trial, pool, judged_paths(trial));
    JSON_EACH (before, step->before)
        unchanged = unchanged && pool_unchanged(before, json_find(trial->pools, "id", json_string(before, "id")));
    if (unchanged)
        return OK;
    return fail(trial,
                text_printf("success, or a failure that leaves things as they were: %s", pools_text(step->before)),
                "%s and left %s", step->ending, pools_text(trial->pools));
}

enum result want_reported(struct trial *trial, const struct step *step, const cJSON *cause)
{
    const char *code = json_string(cause, "code");
    const char *message = json_string(cause, "message");

    if (step->succeeded)
        return fail(trial, text_printf("%s to exit with status 1", step->verb), "%s", step->ending);
    if (output_holds(step->output, code) || output_holds(step->output, message))
        return OK;
    return fail(trial, text_printf("the cloud's words in the output: %s", message), "an output without them");
}
