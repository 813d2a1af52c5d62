/*
 * What a scenario says that the account already has. Each kind is made by the requests that a client would send, given
 * in fixtures/existing/, so it obeys the same rules as anything else. A bad entry changes nothing.
 */
#include "base/regex.h"
#include "scenario/maker.h"
#include "scenario/source.h"
#include "wire/fixture.h"

/* Keys that every kind takes. */
#define COMMON_KEYS "cloud|tenant|kind|with"

static const cJSON *kind_of(const cJSON *entry)
{
    return json_member(fixture("existing/%s/kinds", text_or(json_string(entry, "cloud"), "")),
                       json_string(entry, "kind"));
}

/* An id may name its tenant. */
static const char *tenant_of(const cJSON *entry)
{
    const char *in_id = template_text(json_get(kind_of(entry), "tenant"), (struct scope){entry});

    return text_or(text_or(in_id, json_string(entry, "tenant")), maker_usual_tenant(json_string(entry, "cloud")));
}

void existing_keep_only_tenant(cJSON *entries, const char *tenant)
{
    JSON_EACH (entry, entries) {
        if (!text_equal_nocase(tenant_of(entry), tenant))
            json_detach(entries, entry);
    }
}

static enum result check_keys(struct source *source, struct place entry, const cJSON *kind)
{
    const char *cloud = json_string(entry.value, "cloud");
    struct strings takes = json_strings(kind, "takes");

    JSON_EACH (key, json_get(kind, "needs")) {
        strings_add(&takes, key->valuestring);
        if (json_member(entry.value, key->valuestring) == NULL)
            return complain(source, entry, "a %s on %s needs \"%s\"", kind->string, cloud, key->valuestring);
    }
    JSON_EACH (member, entry.value) {
        if (!text_among(member->string, COMMON_KEYS) && !strings_has(takes, member->string))
            return complain(source, place_of_member(entry, member->string), "a %s on %s takes only %s", kind->string,
                            cloud, strings_join(takes, ", "));
    }
    return OK;
}

static enum result make_entry(struct source *source, struct backstage *backstage, struct place place)
{
    cJSON *entry = json_copy(place.value);
    const char *cloud = json_string(entry, "cloud");
    const char *tenant = tenant_of(entry);
    struct maker maker = {backstage, cloud, .variables = json_build("{tenant: %s}", tenant)};
    bool was_there;

    if (kind_of(entry) == NULL)
        return complain_of_name(source, place_of_member(place, "kind"), text_printf("kind on %s", cloud),
                                json_string(entry, "kind"), json_keys(fixture("existing/%s/kinds", cloud)));
    if (!regex_matches(tenant, json_as_text(fixture("existing/%s/tenant_form", cloud))))
        return complain(source, place, "\"%s\" cannot be a tenant on %s", tenant, cloud);
    if (!text_equal_nocase(text_or(json_string(entry, "tenant"), tenant), tenant))
        return complain(source, place, "the id is not in the tenant \"%s\"", json_string(entry, "tenant"));
    TRY(check_keys(source, place, kind_of(entry)));

    const char *id_form = json_string(kind_of(entry), "id_form");
    if (id_form != NULL && !regex_matches(json_string(entry, "id"), id_form))
        return complain(source, place_of_member(place, "id"), "expected an id such as %s",
                        json_string(kind_of(entry), "id_example"));

    /* YAML reads many a tag as a number or a truth value. */
    JSON_EACH (tag, json_get(entry, "tags"))
        json_replace(json_get(entry, "tags"), tag, json_new_string(json_as_text(tag)));
    backstage_take_written(backstage);
    if (maker_make_entry(&maker, entry, &was_there) != OK)
        return complain(source, place, "%s refuses this %s: %s", cloud, json_string(entry, "kind"), maker.fault);
    return OK;
}

static enum result make_all(struct source *source, struct backstage *backstage)
{
    struct place list = place_of_member((struct place){source->document, ""}, "existing");
    int index = 0;

    JSON_EACH (entry, list.value)
        TRY(make_entry(source, backstage, place_of_element(list, entry, index++)));
    return OK;
}

enum result source_make_existing(struct source *source, struct emulator *emulator)
{
    if (json_first(json_get(source->document, "existing")) == NULL)
        return OK;

    struct backstage *backstage = backstage_open(emulator, source->document);
    return backstage_close(backstage, make_all(source, backstage));
}
