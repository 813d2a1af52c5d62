/* Patterns on the journal, the pools and the nodes, which match as a case's `expect.json` does. */
#include <limits.h>

#include "conformance/case_match.h"
#include "conformance/grader/evidence.h"
#include "conformance/grader/predicates.h"

static const char *amount_text(int fewest, int at_most)
{
    if (fewest == at_most)
        return text_int(fewest);
    return at_most == INT_MAX ? text_printf("at least %d", fewest) : text_printf("%d to %d", fewest, at_most);
}

/* Without an amount, at least one must match. */
static enum result want_matches(struct trial *trial, const char *noun, const cJSON *items, const cJSON *pattern)
{
    const cJSON *match = json_get(pattern, "match");
    int fewest = json_int(pattern, "count", json_int(pattern, "at_least", !json_has(pattern, "at_most")));
    int at_most = json_int(pattern, "count", json_int(pattern, "at_most", INT_MAX));
    const char *last_miss = NULL;
    const cJSON *last_match = NULL;
    int count = 0;

    JSON_EACH (item, items) {
        const char *mismatch = case_match_value(match, item, noun);

        count += mismatch == NULL;
        last_miss = text_or(mismatch, last_miss);
        last_match = mismatch == NULL ? item : last_match;
    }
    if (count >= fewest && count <= at_most)
        return OK;

    const char *wanted =
        text_or(json_string(pattern, "wanted"),
                text_printf("%s of the %ss to match %s", amount_text(fewest, at_most), noun, json_print(match)));
    const char *example = count < fewest ? last_miss : json_has(last_match, "intent") ? request_text(last_match) : NULL;
    return fail(trial, wanted, "%d%s%s", count, example != NULL ? ": " : "", text_or(example, ""));
}

static enum result requests(struct trial *trial, const struct step *step, const cJSON *pattern)
{
    cJSON *sent = json_new_array();

    JSON_EACH (entry, step->entries) {
        if (json_is(entry, "type", "request") &&
            (!json_has(pattern, "accepted") || json_bool(pattern, "accepted") == was_accepted(entry)))
            json_append(sent, entry);
    }
    return want_matches(trial, "request", sent, pattern);
}

static enum result pools(struct trial *trial, UNUSED const struct step *step, const cJSON *pattern)
{
    return want_matches(trial, "pool", trial->pools, pattern);
}

static enum result nodes(struct trial *trial, UNUSED const struct step *step, const cJSON *pattern)
{
    cJSON *all = json_new_array();

    JSON_EACH (pool, trial->pools) {
        const cJSON *list;

        TRY(stage_control(trial, "GET", text_printf("nodes?pool=%s", json_string(pool, "name")), NULL, &list));
        JSON_EACH (node, json_get(list, "items"))
            json_append(all, node);
    }
    return want_matches(trial, "node", all, pattern);
}

static enum result document(struct trial *trial, UNUSED const struct step *step, const cJSON *match)
{
    const char *mismatch = "no pool";
    const cJSON *found;

    if (newest_pool(trial) != NULL) {
        TRY(stage_read_pool(trial, json_string(newest_pool(trial), "name"), &found));
        mismatch = case_match_value(match, found, "pool");
    }
    return mismatch == NULL ? OK : fail(trial, text_printf("a pool with %s", json_print(match)), "%s", mismatch);
}

const struct predicate match_predicates[] = {
    {"requests", requests}, {"pools", pools}, {"nodes", nodes}, {"document", document}, {0},
};
