#include "serve/withheld.h"

#include "base/buffer.h"
#include "base/codec.h"
#include "base/map.h"
#include "base/text.h"
#include "serve/confided.h"
#include "serve/secrets.h"
#include "wire/fixture.h"

enum {
    MOST_NOTES = 1000,
    LONGEST_NOTE = 500,
};

struct withheld *withheld_new(const struct emulator *emulator, struct records documents)
{
    struct withheld *withheld = NEW(struct withheld);
    struct buffer ids = {0};

    *withheld = (struct withheld){emulator, confided_secrets(emulator->store, NULL)};
    if (withheld->confided == NULL)
        return withheld;
    for (size_t i = 0; i < documents.count; i++)
        buffer_printf(&ids, "/%s/%s/", documents.items[i].id, text_or(documents.items[i].alias, ""));
    hidden_rename(withheld->confided, buffer_text(&ids));
    return withheld;
}

const char *withhold_id(const struct withheld *withheld, const char *id)
{
    return withheld != NULL && withheld->confided != NULL ? hidden_cut(withheld->confided, id) : id;
}

static const char *stand_in(const struct search *search, const char *name, const char *secret)
{
    const struct emulator *emulator = search->context;
    const char *outline = NULL;

    for (const struct cloud *const *cloud = emulator->parts.clouds; *cloud != NULL && outline == NULL; cloud++)
        outline = (*cloud)->outline_secret != NULL ? (*cloud)->outline_secret(name, secret) : NULL;
    return base64_encode(text_or(outline, REDACTED));
}

static bool is_public(const char *kind, const char *id)
{
    const char *document = text_printf("%s %s", kind, id);

    JSON_EACH (pattern, fixture("secrets/public_documents")) {
        if (text_matches(document, pattern->valuestring))
            return true;
    }
    return false;
}

static const char *each_once(struct strings names)
{
    struct strings distinct = {0};
    struct map seen = {0};

    STRINGS_EACH (name, names) {
        if (map_add(&seen, name))
            strings_add(&distinct, name);
    }
    return strings_join(distinct, ", ");
}

static void note(struct withheld *withheld, const char *kind, const char *id, const char *what)
{
    if (withheld->notes.count < MOST_NOTES)
        strings_add(&withheld->notes,
                    text_cut(text_printf("%s %s: %s", kind, withhold_id(withheld, id), what), LONGEST_NOTE));
    else
        withheld->unnoted++;
}

const char *withhold(struct withheld *withheld, const char *kind, const char *id, const char *text)
{
    if (text_starts(kind, PRIVATE_KINDS)) {
        note(withheld, kind, id, "all of it");
        return NULL;
    }
    if (is_public(kind, id) && withheld->confided == NULL)
        return text;

    struct arena scratch = {0};
    struct arena *outer = arena_enter(&scratch);
    struct search search = {stand_in, withheld->emulator};
    cJSON *document = json_parse_own(text);

    if (!is_public(kind, id))
        secrets_remove(&search, document);
    if (withheld->confided != NULL && hidden_remove(withheld->confided, document))
        strings_add(&search.found, "a template's secret parameter");

    const char *cleaned = search.found.count > 0 ? json_print(document) : NULL;
    const char *fields = each_once(search.found);

    arena_enter(outer);
    if (cleaned != NULL) {
        note(withheld, kind, id, fields);
        text = text_copy(cleaned);
    }
    arena_release(&scratch);
    return text;
}

cJSON *withheld_notes(const struct withheld *withheld)
{
    cJSON *notes = json_new_strings(withheld->notes);

    if (withheld->unnoted > 0)
        json_append(notes, json_new_string(text_printf("the secrets of %d more documents", withheld->unnoted)));
    return notes;
}
