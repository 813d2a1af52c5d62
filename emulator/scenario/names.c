/* Names that would never match are typos, and a test that relied on them would prove nothing. */
#include "base/map.h"
#include "core/catalog.h"
#include "core/faults.h"
#include "scenario/source.h"
#include "wire/fixture.h"

static const char *const intents[] = {
    "pool.create",    "pool.update",    "pool.delete", "pool.get",     "pool.list",     "cluster.create",
    "cluster.update", "cluster.delete", "cluster.get", "cluster.list", "operation.get",
};

struct checker {
    struct source *source;
    struct emulator *emulator;
    const cJSON *added_machines;
    struct map vocabularies;
};

/* The names of one sort that one cloud has, or all clouds together. */
struct vocabulary {
    struct strings names;
    struct strings lowered;
};

struct sort {
    const char *what;
    void (*collect)(const struct checker *checker, const struct cloud *cloud, struct strings *names);
};

static void collect_operations(UNUSED const struct checker *checker, const struct cloud *cloud,
                               struct strings *names)
{
    for (size_t i = 0; i < COUNT(intents); i++)
        strings_add(names, intents[i]);
    for (const struct service *const *service = cloud->services; *service != NULL; service++) {
        for (const struct route *const *table = (*service)->routes; *table != NULL; table++) {
            for (const struct route *route = *table; route->operation != NULL; route++)
                strings_add(names, route->operation);
        }
    }
}

static void collect_catalog(UNUSED const struct checker *checker, const struct cloud *cloud,
                            struct strings *names)
{
    struct strings keys = fixture_keys("catalog/%s/machines", cloud->name);

    STRINGS_EACH (key, keys)
        strings_add(names, key);
}

static void collect_machines(const struct checker *checker, const struct cloud *cloud, struct strings *names)
{
    collect_catalog(checker, cloud, names);
    JSON_EACH (entry, checker->added_machines) {
        if (json_is(entry, "cloud", cloud->name))
            strings_add(names, json_string(entry, "name"));
    }
}

static const struct sort operations = {"operation", collect_operations};
static const struct sort machines = {"machine", collect_machines};
static const struct sort catalog_machines = {"machine of the catalog", collect_catalog};

static const struct vocabulary *vocabulary_of(struct checker *checker, const struct sort *sort,
                                              const cJSON *entry)
{
    const char *key = text_printf("%s/%s", sort->what, text_or(json_string(entry, "cloud"), ""));
    struct vocabulary *vocabulary = map_get(&checker->vocabularies, key);

    if (vocabulary != NULL)
        return vocabulary;
    vocabulary = NEW(struct vocabulary);
    for (const struct cloud *const *cloud = checker->emulator->parts.clouds; *cloud != NULL; cloud++) {
        if (condition_covers(entry, "cloud", (*cloud)->name))
            sort->collect(checker, *cloud, &vocabulary->names);
    }
    STRINGS_EACH (name, vocabulary->names)
        strings_add(&vocabulary->lowered, text_lower(name));
    map_put(&checker->vocabularies, key, vocabulary);
    return vocabulary;
}

static bool is_known(const struct vocabulary *vocabulary, const char *pattern)
{
    pattern = text_lower(pattern);
    STRINGS_EACH (name, vocabulary->lowered) {
        if (text_matches(name, pattern))
            return true;
    }
    return false;
}

static enum result check_name(struct checker *checker, const struct sort *sort, struct place entry,
                              const char *key, const char *pattern)
{
    if (pattern == NULL)
        return OK;

    const struct vocabulary *vocabulary = vocabulary_of(checker, sort, entry.value);
    if (is_known(vocabulary, pattern))
        return OK;
    return complain_of_name(checker->source, place_of_member(entry, key), sort->what, pattern,
                            vocabulary->names);
}

static enum result check_spans(struct checker *checker, struct place entry, const char *keys,
                               long long longest, const char *in_words)
{
    JSON_EACH (member, entry.value) {
        long long span;

        if (text_among(member->string, keys) &&
            (!moment_parse_span(member->valuestring, &span) || span > longest))
            return complain(checker->source, place_of_member(entry, member->string), "longer than %s",
                            in_words);
    }
    return OK;
}

static enum result check_operations(struct checker *checker, struct place entry, const char *key)
{
    struct strings patterns = strings_split(json_string(entry.value, key), '|');

    STRINGS_EACH (pattern, patterns)
        TRY(check_name(checker, &operations, entry, key, text_trim(pattern)));
    return OK;
}

static enum result check_fault(struct checker *checker, struct place entry)
{
    TRY(check_operations(checker, entry, "operation"));
    TRY(check_operations(checker, entry, "after"));
    return check_spans(checker, entry, "delay", HOUR, "an hour");
}

/* Some machines are put together by their name, so no catalog lists them. */
static bool is_uncataloged(const struct checker *checker, const cJSON *entry, const char *machine)
{
    for (const struct cloud *const *cloud = checker->emulator->parts.clouds; *cloud != NULL; cloud++) {
        if (condition_covers(entry, "cloud", (*cloud)->name) &&
            faults_pattern_matches(json_as_text(fixture("faults/%s/uncataloged_machines", (*cloud)->name)),
                                   machine))
            return true;
    }
    return false;
}

static enum result check_stock(struct checker *checker, struct place entry)
{
    const char *machine = json_string(entry.value, "machine");

    if (is_uncataloged(checker, entry.value, machine))
        return OK;
    return check_name(checker, &machines, entry, "machine", machine);
}

static enum result check_machine(struct checker *checker, struct place entry)
{
    const char *like = json_string(entry.value, "like");
    const char *mig = json_string(entry.value, "accelerator.mig");
    const struct vocabulary *catalog = vocabulary_of(checker, &catalog_machines, entry.value);

    if (like != NULL && (text_contains(like, "*") || !is_known(catalog, like)))
        return complain_of_name(checker->source, place_of_member(entry, "like"), "machine", like,
                                catalog->names);
    if (like == NULL && !is_known(catalog, json_string(entry.value, "name")) &&
        (!json_has(entry.value, "vcpus") || !json_has(entry.value, "memory_mib")))
        return complain(checker->source, entry,
                        "a new machine needs \"like\", such as \"%s\", or else \"vcpus\" and \"memory_mib\"",
                        text_or(strings_nearest(catalog->names, json_string(entry.value, "name")), ""));
    if (mig != NULL && fixture("catalog/mig/gpus/%s", mig) == NULL)
        return complain_of_name(checker->source,
                                place_of_member(place_of_member(entry, "accelerator"), "mig"), "GPU", mig,
                                fixture_keys("catalog/mig/gpus"));
    return OK;
}

static enum result check_nodes(struct checker *checker, struct place entry)
{
    return check_spans(checker, entry, "register_after|ready_after|devices_after", 365 * DAY, "a year");
}

static const struct {
    const char *list;
    enum result (*check)(struct checker *checker, struct place entry);
} checks[] = {
    {"faults", check_fault},
    {"machines", check_machine},
    {"stock", check_stock},
    {"nodes", check_nodes},
};

enum result source_check_names(struct source *source, struct emulator *emulator, const cJSON *added)
{
    struct checker checker = {source, emulator, added};

    for (size_t i = 0; i < COUNT(checks); i++) {
        struct place list = place_of_member((struct place){source->document, ""}, checks[i].list);
        int index = 0;

        JSON_EACH (entry, list.value)
            TRY(checks[i].check(&checker, place_of_element(list, entry, index++)));
    }
    return OK;
}
