/* Names that would never match are typos, and a test that relied on them would prove nothing. */
#include "scenario/source.h"
#include "scenario/vocabulary.h"
#include "wire/fixture.h"

struct checker {
    struct source *source;
    struct dictionary dictionary;
};

static enum result check_pattern(struct checker *checker, struct place entry, const char *key, const char *sort,
                                 const char *pattern)
{
    if (pattern == NULL)
        return OK;

    const struct vocabulary *known = vocabulary_of(&checker->dictionary, sort, json_string(entry.value, "cloud"));
    if (vocabulary_has(known, pattern))
        return OK;
    return complain_of_name(checker->source, place_of_member(entry, key), sort, pattern, known->names);
}

/* The clouds may have places and quotas that drypool does not know. A `*` says that the name is meant. */
static enum result check_unless_pattern(struct checker *checker, struct place entry, const char *key, const char *sort)
{
    const char *name = json_string(entry.value, key);

    return text_contains(name, "*") ? OK : check_pattern(checker, entry, key, sort, name);
}

static enum result check_operations(struct checker *checker, struct place entry, const char *key)
{
    struct strings patterns = strings_split(json_string(entry.value, key), '|');

    STRINGS_EACH (pattern, patterns)
        TRY(check_pattern(checker, entry, key, "operation", text_trim(pattern)));
    return OK;
}

static enum result check_span(struct checker *checker, struct place entry, const char *key, long long longest,
                              const char *in_words)
{
    const char *text = json_string(entry.value, key);
    long long span;

    if (text == NULL || (moment_parse_span(text, &span) && span <= longest))
        return OK;
    return complain(checker->source, place_of_member(entry, key), "longer than %s", in_words);
}

static enum result check_fault(struct checker *checker, struct place entry)
{
    TRY(check_operations(checker, entry, "operation"));
    TRY(check_operations(checker, entry, "after"));
    return check_span(checker, entry, "delay", HOUR, "an hour");
}

static enum result check_quota(struct checker *checker, struct place entry)
{
    TRY(check_unless_pattern(checker, entry, "region", "region"));
    return check_unless_pattern(checker, entry, "name", "quota");
}

static enum result check_stock(struct checker *checker, struct place entry)
{
    TRY(check_unless_pattern(checker, entry, "region", "region"));
    TRY(check_unless_pattern(checker, entry, "zone", "zone"));
    return check_pattern(checker, entry, "machine", "machine", json_string(entry.value, "machine"));
}

static enum result check_machine(struct checker *checker, struct place entry)
{
    const char *cloud = json_string(entry.value, "cloud");
    const char *like = json_string(entry.value, "like");
    const char *base = text_or(like, json_string(entry.value, "name"));
    const char *mig = json_string(entry.value, "accelerator.mig");
    bool has_base = fixture_nocase("catalog/%s/machines/%s", cloud, base) != NULL;

    if (!has_base && like != NULL)
        return complain_of_name(checker->source, place_of_member(entry, "like"), "machine", like,
                                fixture_keys("catalog/%s/machines", cloud));
    if (!has_base && (!json_has(entry.value, "vcpus") || !json_has(entry.value, "memory_mib")))
        return complain(checker->source, entry,
                        "a new machine needs \"like\", such as \"%s\", or else \"vcpus\" and \"memory_mib\"",
                        strings_nearest(fixture_keys("catalog/%s/machines", cloud), base));
    if (mig != NULL && fixture("catalog/mig/gpus/%s", mig) == NULL)
        return complain_of_name(checker->source, place_of_member(place_of_member(entry, "accelerator"), "mig"), "GPU",
                                mig, fixture_keys("catalog/mig/gpus"));
    return OK;
}

static enum result check_nodes(struct checker *checker, struct place entry)
{
    static const char *const steps[] = {"register_after", "ready_after", "devices_after"};

    for (size_t i = 0; i < COUNT(steps); i++)
        TRY(check_span(checker, entry, steps[i], 365 * DAY, "a year"));
    return OK;
}

static const struct {
    const char *list;
    enum result (*check)(struct checker *checker, struct place entry);
} checks[] = {
    {"faults", check_fault}, {"machines", check_machine}, {"quotas", check_quota},
    {"stock", check_stock},  {"nodes", check_nodes},
};

enum result source_check_names(struct source *source, struct emulator *emulator, const cJSON *added)
{
    struct checker checker = {source, {emulator, added}};

    for (size_t i = 0; i < COUNT(checks); i++) {
        struct place list = place_of_member((struct place){source->document, ""}, checks[i].list);
        int index = 0;

        JSON_EACH (entry, list.value)
            TRY(checks[i].check(&checker, place_of_element(list, entry, index++)));
    }
    return OK;
}
