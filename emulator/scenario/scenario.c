#include "scenario/scenario.h"

#include <errno.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "scenario/in_force.h"
#include "scenario/source.h"
#include "serve/dispatch.h"

/* A list of conditions: what --scenario loaded, as [{name, document}], so that a reset can again. */
#define LOADED "loaded"

enum {
    LARGEST_FILE = 4 * 1024 * 1024,
};

/* YAML reads an AWS account or an Azure zone as a number. */
static void spell_out(cJSON *entry, const char *key)
{
    if (cJSON_IsNumber(json_get(entry, key)))
        json_set_string(entry, key, text_int(json_long(entry, key, 0)));
}

/* A request's tenant keeps parallel tests apart, so nothing in its body may name another. */
static enum result check_within(struct source *source, struct place place, const char *requested)
{
    spell_out((cJSON *)place.value, "tenant");
    if (requested == NULL || condition_covers(place.value, "tenant", requested))
        return OK;
    return complain(source, place_of_member(place, "tenant"), "the request is limited to the tenant \"%s\"", requested);
}

static enum result limit_entries(struct source *source, const char *requested, const char *tenant)
{
    JSON_EACH (list, source->document) {
        struct place entries = place_of_member((struct place){source->document, ""}, list->string);
        int index = 0;

        JSON_EACH (entry, list) {
            struct place place = place_of_element(entries, entry, index++);

            TRY(check_within(source, place, requested));
            spell_out(entry, "zone");
            if (tenant != NULL && condition_covers(entry, "tenant", tenant))
                json_set_string(entry, "tenant", tenant);
            else if (tenant != NULL)
                only_warn(source, complain(source, place_of_member(place, "tenant"),
                                           "not the scenario's tenant \"%s\"; the entry keeps its own", tenant));
        }
    }
    return OK;
}

static struct strings used_by(const cJSON *document)
{
    struct strings names = {0};

    JSON_EACH (name, json_get(document, "use"))
        strings_add_unique(&names, json_string(name, ""));
    strings_add(&names, json_string(document, "use"));
    return names;
}

static enum result gather(struct source *source, struct emulator *emulator, const char *requested, cJSON *gathered);

static enum result gather_built_ins(struct source *source, struct emulator *emulator, const char *tenant,
                                    cJSON *gathered)
{
    struct place use = place_of_member((struct place){source->document, ""}, "use");
    struct strings names = used_by(source->document);

    STRINGS_EACH (name, names) {
        struct source used = {name};
        const char *text = scenario_text(name, &used.fault);

        if (text == NULL || source_parse(&used, text, strlen(text)) != OK ||
            gather(&used, emulator, tenant, gathered) != OK)
            return complain(source, use, "%s", used.fault);
    }
    return OK;
}

/* Checks the source, and appends its entries to the lists of `gathered`, after those of what it uses. */
static enum result gather(struct source *source, struct emulator *emulator, const char *requested, cJSON *gathered)
{
    cJSON *machines = in_force(emulator, "machines");

    TRY(source_check_form(source));
    TRY(check_within(source, (struct place){source->document, ""}, requested));

    const char *tenant = text_or(requested, json_string(source->document, "tenant"));
    TRY(gather_built_ins(source, emulator, tenant, gathered));
    TRY(limit_entries(source, requested, tenant));
    STRINGS_EACH (name, scenario_lists) {
        cJSON *list = json_array_at(gathered, name);

        JSON_EACH (entry, json_get(source->document, name))
            json_set_string(json_append(list, entry), "scenario", source->name);
    }
    JSON_EACH (machine, json_get(gathered, "machines"))
        json_append(machines, machine);
    return source_check_names(source, emulator, machines);
}

static enum result check_room(struct source *source, const struct emulator *emulator, const cJSON *gathered)
{
    const char *lack = in_force_lacks_room(emulator, gathered);

    return lack == NULL ? OK : complain(source, (struct place){0}, "%s", lack);
}

/* Returns what scenario_add() does. */
static cJSON *apply(struct source *source, struct emulator *emulator, const char *tenant)
{
    cJSON *gathered = json_new_object();

    if (gather(source, emulator, tenant, gathered) != OK || check_room(source, emulator, gathered) != OK ||
        source_make_existing(source, emulator) != OK)
        return NULL;
    return json_build("{faults: %p, warnings: %p}", in_force_add(emulator, gathered),
                      source->warnings.count > 0 ? json_new_strings(source->warnings) : NULL);
}

static struct source source_of_entry(const cJSON *entry, const char *list)
{
    return (struct source){.document = json_build("{%s: [%p]}", list, json_copy(entry)), .is_one_entry = true};
}

cJSON *scenario_add(struct emulator *emulator, const cJSON *entry, const char *list, const char *tenant,
                    const char **fault)
{
    struct source source = source_of_entry(entry, list);
    cJSON *added = apply(&source, emulator, tenant);

    *fault = source.fault;
    return added;
}

const cJSON *scenario_check(struct emulator *emulator, const cJSON *entry, const char *list, const char *tenant,
                            const char **fault)
{
    struct source source = source_of_entry(entry, list);
    cJSON *gathered = json_new_object();
    bool fine = gather(&source, emulator, tenant, gathered) == OK;

    *fault = source.fault;
    return fine ? json_first(json_member(gathered, list)) : NULL;
}

cJSON *scenario_add_text(struct emulator *emulator, const char *text, size_t size, const char *tenant,
                         const char **fault)
{
    struct source source = {0};
    cJSON *added = source_parse(&source, text, size) == OK ? apply(&source, emulator, tenant) : NULL;

    *fault = source.fault;
    return added;
}

/* A built-in name wins over a file of the same name, which ./NAME reaches. */
static enum result read_source(struct source *source)
{
    const char *unknown = NULL;
    const char *text = scenario_text(source->name, &unknown);
    size_t size = text_length(text);

    if (text == NULL && (text = file_read(source->name, &size)) == NULL) {
        if (errno == ENOENT && strpbrk(source->name, "./") == NULL)
            return complain(source, (struct place){0}, "no such file, and %s", unknown);
        return complain(source, (struct place){0}, "%s", strerror(errno));
    }
    if (size > LARGEST_FILE)
        return complain(source, (struct place){0}, "larger than 4 MiB");
    return source_parse(source, text, size);
}

static enum result load(struct source *source, struct emulator *emulator)
{
    TRY(read_source(source));
    transaction_begin(emulator);

    bool applied = apply(source, emulator, NULL) != NULL;
    if (transaction_commit(emulator) != OK)
        return complain(source, (struct place){0}, "the state cannot be written: %s", store_fault(emulator->store));
    if (applied)
        conditions_add(emulator, LOADED, json_build("[{name: %s, document: %p}]", source->name, source->document));
    return applied ? OK : FAILED;
}

enum result scenario_load(struct emulator *emulator, const char *name_or_path, const char **fault)
{
    struct source source = {name_or_path};
    enum result result = load(&source, emulator);

    STRINGS_EACH (warning, source.warnings)
        log_line("warning: %s", warning);
    *fault = source.fault;
    return result;
}

static bool is_for(const cJSON *entry, const char *tenant)
{
    return text_equal_nocase(json_string(entry, "tenant"), tenant);
}

/* Leaves what a reset of one tenant has taken away. Conditions that hold for every tenant are still there. */
static void keep_only_tenant(cJSON *document, const char *tenant)
{
    if (!is_for(document, tenant))
        json_remove(document, "use");
    STRINGS_EACH (name, scenario_lists) {
        cJSON *entries = json_get(document, name);

        JSON_EACH (entry, entries) {
            if (!is_for(entry, tenant))
                json_detach(entries, entry);
        }
    }
    existing_keep_only_tenant(json_get(document, "existing"), tenant);
}

void scenario_reset(struct emulator *emulator, const char *tenant)
{
    scenario_lift(emulator, (struct selection){.tenant = tenant});
    if (tenant == NULL)
        in_force_forget_lifted(emulator);
    JSON_EACH (loaded, in_force(emulator, LOADED)) {
        struct source source = {json_string(loaded, "name"), json_get(loaded, "document")};

        if (tenant != NULL)
            keep_only_tenant(source.document, tenant);
        if (source.document != NULL && apply(&source, emulator, NULL) == NULL)
            log_line("after the reset, %s", source.fault);
    }
}

cJSON *scenario_own(const struct emulator *emulator)
{
    cJSON *own = json_new_array();

    JSON_EACH (loaded, conditions_get(emulator, LOADED))
        json_append(own, json_build("{name: %s, use: %p}", json_string(loaded, "name"),
                                    json_new_strings(used_by(json_get(loaded, "document")))));
    return own;
}

cJSON *scenario_apply_own(struct emulator *emulator, const char *name, const char **fault)
{
    struct source source = {name, json_get(json_find(in_force(emulator, LOADED), "name", name), "document")};

    if (source.document == NULL) {
        *fault = text_printf("The server was not started with the scenario '%s'.", text_cut(name, 200));
        return NULL;
    }
    json_remove(source.document, "existing");

    cJSON *added = apply(&source, emulator, NULL);
    *fault = source.fault;
    return added;
}
