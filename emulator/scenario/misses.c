#include "scenario/misses.h"

#include "base/map.h"
#include "base/text.h"
#include "scenario/maker.h"
#include "serve/journal.h"
#include "wire/fixture.h"

enum {
    MOST_MISSES = 50,
};

struct search {
    struct map written; /* Names and paths, in lower case. */
    struct map seen;
    cJSON *entries;
};

static const char *path_of(const cJSON *request)
{
    return request_path(request_new("GET", text_or(json_string(request, "path"), "/"), NULL));
}

static void note_write(struct search *search, const cJSON *request)
{
    const char *const names[] = {path_of(request), json_string(request, "resource"), json_string(request, "body.Name"),
                                 json_string(request, "body.AliasName"), json_string(request, "body.accountId")};

    for (size_t i = 0; i < COUNT(names); i++) {
        if (names[i] != NULL)
            map_add(&search->written, text_lower(text_head(names[i], '@')));
    }
}

/* What a row's templates may name beside the journal's entry. */
static cJSON *variables_of(const struct search *search, const cJSON *request)
{
    cJSON *variables =
        json_build("{path: %s, number: %d, filters: {}, tags: {}}", path_of(request), json_count(search->entries));

    json_set_string(
        variables, "hex",
        random_text(random_from(json_print(json_build("[%p]", json_get(request, "body")))), RANDOM_HEX, 17));
    json_set(variables, "named", json_get(request, "resource"));
    JSON_EACH (filter, json_get(request, "body.Filters")) {
        const char *name = json_string(filter, "Name");
        const char *tag = text_equal(name, "tag-key") ? json_string(filter, "Values.0") : text_after(name, "tag:");

        json_put(json_get(variables, tag != NULL ? "tags" : "filters"), text_or(tag, name),
                 json_get(filter, "Values.0"));
    }
    return variables;
}

static void add_entry(struct search *search, const cJSON *request, const cJSON *found)
{
    const char *cloud = json_string(request, "cloud");
    const char *tenant = json_string(request, "tenant");
    cJSON *entry =
        json_build("{cloud: %s, tenant: %s}", cloud, text_equal(tenant, maker_usual_tenant(cloud)) ? NULL : tenant);

    json_assign(entry, found);
    if (json_count(search->entries) < MOST_MISSES &&
        json_find(search->entries, "id", text_or(json_string(entry, "id"), "")) == NULL)
        json_append(search->entries, entry);
}

static bool was_written(const struct search *search, const cJSON *entry, const char *path)
{
    const char *name = text_or(json_string(entry, "id"), text_or(json_string(entry, "name"), ""));

    return map_get(&search->written, text_lower(name)) != NULL ||
           (!text_equal(path, "/") && map_get(&search->written, text_lower(path)) != NULL);
}

static void note_miss(struct search *search, const cJSON *request)
{
    const char *question = json_print(
        json_build("[%p, %s, %p]", json_get(request, "tenant"), path_of(request), json_get(request, "body")));

    if (!map_add(&search->seen, question))
        return;

    cJSON *variables = variables_of(search, request);
    struct scope scope = {request, request, variables};
    JSON_EACH (row, fixture("existing/%s/misses", text_or(json_string(request, "cloud"), ""))) {
        if (!json_is(row, "operation", json_string(request, "operation")) ||
            (json_has(row, "if") && !template_holds(json_get(row, "if"), scope)))
            continue;
        json_set(variables, "new_id", template_fill(json_get(row, "new_id"), scope));

        const cJSON *entry = template_fill(json_get(row, "entry"), scope);
        if (was_written(search, entry, path_of(request)))
            return;
        JSON_EACH (earlier, template_fill(json_get(row, "first"), scope))
            add_entry(search, request, earlier);
        add_entry(search, request, entry);
        return;
    }
}

cJSON *misses_since(const struct emulator *emulator, const char *tenant, long long since)
{
    struct strings texts = journal_entries(emulator->journal, since);
    struct search search = {.entries = json_new_array()};
    cJSON *misses = json_new_array();

    STRINGS_EACH (text, texts) {
        const cJSON *request = json_parse_own(text);

        if (tenant != NULL && !text_equal_nocase(json_string(request, "tenant"), tenant))
            continue;
        if (json_bool(request, "write") && !json_has(request, "rule"))
            note_write(&search, request);
        else if (!json_bool(request, "write") && !json_has(request, "fault") &&
                 (json_bool(request, "routine") || json_bool(request, "empty")))
            json_append(misses, request);
    }
    JSON_EACH (request, misses)
        note_miss(&search, request);
    return search.entries;
}
