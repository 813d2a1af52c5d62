/* A template's named values: parameters, variables and outputs, with their types and their secrets. */
#include <string.h>

#include "azure/resource_path.h"
#include "azure/templates/functions.h"
#include "azure/vaults.h"
#include "serve/confided.h"

enum {
    LONGEST_REFERENCE_CHAIN = 100,
};

static const struct {
    const char *name;
    char kind;
} types[] = {{"String", 's'}, {"Int", 'i'},          {"Bool", 'b'},        {"Array", 'a'},
             {"Object", 'o'}, {"SecureString", 's'}, {"SecureObject", 'o'}};

/* What checking a value found out. */
struct verdict {
    const char *type;
    bool secure;
    bool nullable; /* Whatever the type says. */
};

static cJSON being_evaluated;

enum result template_add_secrets(struct template *template, const cJSON *value)
{
    struct effort *effort = template->effort;

    effort->holds_secrets |= json_first(value) != NULL || !text_blank(json_string(value, ""));
    hidden_add(&effort->secrets, value, false);
    return template_limit(template, "secure strings", (long long)effort->secrets.parts.count);
}

enum result template_guard(struct template *template, const cJSON *value)
{
    const struct hidden *secrets = &template->effort->secrets;

    if (template->effort->holds_secrets)
        TRY(template_spend(template, (long long)(strlen(json_print(value)) * (8 + secrets->parts.count / 8))));
    confide(template->call, secrets, value);
    return OK;
}

static bool is_allowed(const cJSON *allowed, const cJSON *value)
{
    JSON_EACH (choice, allowed) {
        if (json_equal(choice, value) ||
            (cJSON_IsString(value) && text_equal_nocase(choice->valuestring, value->valuestring)))
            return true;
    }
    JSON_EACH (item, value) {
        if (!is_allowed(allowed, item))
            return false;
    }
    return cJSON_IsArray(value);
}

/* No message shows the value, which may be secure. */
static enum result check_bounds(struct template *template, const cJSON *type, const cJSON *value, const char *path)
{
    static const char *const bounds[] = {"minValue", "maxValue", "minLength", "maxLength"};
    const cJSON *allowed = member(type, "allowedValues");
    double size = cJSON_IsString(value) ? (double)text_characters(value->valuestring) : json_count(value);

    TRY(template_spend(template, 64 + (long long)json_count(allowed) * (1 + json_count(value))));
    if (json_first(allowed) != NULL && !is_allowed(allowed, value))
        return template_fail(template, "%s must be one of %s", path, json_print(allowed)), FAILED;
    for (size_t i = 0; i < COUNT(bounds); i++) {
        const cJSON *bound = member(type, bounds[i]);
        double amount = i < 2 ? value->valuedouble : size;

        if (cJSON_IsNumber(bound) && (i % 2 == 0 ? amount < bound->valuedouble : amount > bound->valuedouble))
            return template_fail(template, "%s is past its %s of %s", path, bounds[i], json_print(bound)), FAILED;
    }
    return OK;
}

/* The type that this one builds on: by "$ref": "#/definitions/name", or by a discriminator. */
static const cJSON *base_of(const struct template *template, const cJSON *type, const cJSON *value)
{
    const cJSON *discriminator = member(type, "discriminator");
    struct strings path = strings_split(text_after(member_text(type, "$ref"), "#/"), '/');
    const cJSON *base = path.count > 0 ? template->source : NULL;

    STRINGS_EACH (name, path)
        base = cJSON_IsArray(base) ? json_get(base, name)
                                   : member(base, text_replace(text_replace(name, "~1", "/"), "~0", "~"));
    if (base != NULL)
        return base;
    return member(member(discriminator, "mapping"), member_text(value, member_text(discriminator, "propertyName")));
}

static enum result check(struct template *template, const cJSON *type, const cJSON *value, const char *path,
                         struct verdict *verdict);

static enum result check_parts(struct template *template, const cJSON *type, const cJSON *value, const char *path,
                               struct verdict *verdict)
{
    const cJSON *properties = cJSON_IsObject(value) ? member(type, "properties") : NULL;
    const cJSON *others = member(type, cJSON_IsArray(value) ? "items" : "additionalProperties");
    struct verdict parts = {0};

    TRY(template_spend(template, (long long)json_count(properties) * json_count(value)));
    JSON_EACH (property, properties)
        TRY(check(template, property, member(value, property->string),
                  text_printf("'%s'", text_cut(property->string, 100)), &parts));
    JSON_EACH (item, cJSON_IsObject(others) ? value : NULL) {
        if (member(properties, item->string) == NULL)
            TRY(check(template, others, item, text_printf("an item of %s", path), &parts));
    }
    verdict->secure |= parts.secure;
    return OK;
}

static enum result check(struct template *template, const cJSON *type, const cJSON *value, const char *path,
                         struct verdict *verdict)
{
    bool absent = value == NULL || cJSON_IsNull(value);
    bool nullable = verdict->nullable;

    for (int i = 0; type != NULL && i < LONGEST_REFERENCE_CHAIN; i++, type = base_of(template, type, value)) {
        const char *name = member_text(type, "type");
        size_t row = 0;

        while (row < COUNT(types) && !text_equal_nocase(types[row].name, name))
            row++;
        if (name != NULL && row == COUNT(types))
            return template_fail(template, "'%s' is no type", name), FAILED;
        verdict->type = name != NULL ? types[row].name : verdict->type;
        nullable |= cJSON_IsTrue(member(type, "nullable"));
        if (absent && name != NULL && !nullable)
            return template_fail(template, "%s is missing", path), FAILED;
        if (absent || cJSON_IsRaw(value))
            continue;
        if (name != NULL && text_starts(verdict->type, "Secure")) {
            verdict->secure = true;
            TRY(template_add_secrets(template, value));
        }
        if (name != NULL && kind_wanted(value, types[row].kind) != NULL)
            return template_fail(template, "%s must be %s", path, kind_wanted(value, types[row].kind)), FAILED;
        if (!holds_unknown(value))
            TRY(check_bounds(template, type, value, path));
        TRY(check_parts(template, type, value, path, verdict));
    }
    return OK;
}

/* A secret that a template put into the vault, or else one that was set through the vault's own API. */
static const cJSON *vault_secret(struct template *template, const cJSON *reference)
{
    const char *vault = text_or(member_text(member(reference, "keyVault"), "id"), "");
    const char *name = text_or(member_text(reference, "secretName"), "");
    const cJSON *secret =
        json_get(resource_find(template->call, text_printf("%s/secrets/%s", vault, name)), "properties.value");

    if (secret == NULL)
        secret = vault_secret_value(template->call, text_tail(vault, '/'), name);
    if (secret != NULL)
        return template_add_secrets(template, secret) == OK ? secret : NULL;
    return template_fail(template, "the vault '%s' has no secret '%s'", vault, name);
}

static const cJSON *compute_parameter(struct template *template, const cJSON *definition)
{
    const cJSON *given = member(template->given, definition->string);
    const cJSON *value = member(given, "value");

    if (cJSON_IsRaw(given) || holds_unknown(member(given, "reference")))
        return new_unknown();
    if (given != NULL && !cJSON_IsObject(given) && !cJSON_IsNull(given))
        return template_fail(template, "it must be given as {\"value\": ...}");
    if (member(given, "reference") != NULL && value == NULL)
        return template->is_nested_preview ? new_unknown() : vault_secret(template, member(given, "reference"));
    return value != NULL && !cJSON_IsNull(value) ? value : evaluate(template, member(definition, "defaultValue"));
}

static const cJSON *compute_variable(struct template *template, const cJSON *definition)
{
    if (definition->string == NULL)
        return evaluate_loop(template, definition, member_text(definition, "name"));
    return evaluate(template, definition);
}

/* Each is computed once, on first use, outside whatever loop or lambda asks for it. */
static const cJSON *named_value(struct template *template, const char *kind, const char *name,
                                const cJSON *(*compute)(struct template *template, const cJSON *definition))
{
    const char *key = text_printf("%s %s", kind, text_lower(name));
    const cJSON *value = map_get(&template->values, key);
    const struct binding *bindings = template->bindings;
    const char *place = template->place;

    if (value == &being_evaluated)
        return template_fail(template, "the %s '%s' depends on itself", kind, name);
    if (value != NULL)
        return value;

    const cJSON *section = member(template->source, text_printf("%ss", kind));
    const cJSON *definition = member(section, name);
    JSON_EACH (loop, member(section, "copy")) {
        if (loop->string == NULL && text_equal_nocase(member_text(loop, "name"), name))
            definition = loop;
    }
    if (definition == NULL)
        return template_fail(template, "there is no %s '%s'", kind, name);
    map_put(&template->values, key, &being_evaluated);
    template->bindings = NULL;
    template->place = text_printf("the %s '%s'", kind, name);
    value = compute(template, definition);
    template->bindings = bindings;
    template->place = place;
    map_put(&template->values, key, (void *)value);
    return value;
}

const cJSON *template_parameter(struct template *template, const char *name)
{
    return named_value(template, "parameter", name, compute_parameter);
}

const cJSON *template_variable(struct template *template, const char *name)
{
    return named_value(template, "variable", name, compute_variable);
}

static enum result add_typed(struct template *template, cJSON *list, const cJSON *definition, const cJSON *value)
{
    struct verdict verdict = {"Object"};

    if (value == NULL)
        return FAILED;

    /* A null that the template itself gives is not missing. */
    verdict.nullable = member(definition, "defaultValue") != NULL || member(definition, "value") != NULL;
    TRY(check(template, definition, value, "the value", &verdict));

    const char *type = verdict.secure && !cJSON_IsString(value) ? "SecureObject" : verdict.type;
    json_add(list, definition->string, json_build("{type: %s, value: %p}", type, json_copy(value)));
    return OK;
}

cJSON *template_parameters(struct template *template)
{
    const cJSON *definitions = member(template->source, "parameters");
    cJSON *parameters = json_new_object();

    JSON_EACH (given, template->given) {
        if (member(definitions, given->string) == NULL)
            return template_fail(template, "the parameter '%s' is given, but is not among: %s", given->string,
                                 strings_join(json_keys(definitions), ", "));
    }
    /* Those given come first, so that their secrets are known by the time that defaults are computed from them. */
    for (int defaults = 0; defaults < 2; defaults++) {
        JSON_EACH (definition, definitions) {
            template->place = text_printf("the parameter '%s'", definition->string);
            if ((member(template->given, definition->string) == NULL) == defaults &&
                add_typed(template, parameters, definition, template_parameter(template, definition->string)) != OK)
                return NULL;
        }
    }
    return parameters;
}

cJSON *template_outputs(struct template *template)
{
    cJSON *outputs = json_new_object();

    JSON_EACH (definition, member(template->source, "outputs")) {
        const cJSON *loop = member(definition, "copy");

        template->place = text_printf("the output '%s'", definition->string);

        const cJSON *condition = evaluate(template, member(definition, "condition"));
        if (condition == NULL)
            return NULL;
        if (cJSON_IsFalse(condition) || cJSON_IsRaw(condition))
            continue;

        const cJSON *value =
            loop != NULL ? evaluate_loop(template, loop, NULL) : evaluate(template, member(definition, "value"));
        if (add_typed(template, outputs, definition, value) != OK)
            return NULL;
    }
    return outputs;
}

cJSON *without_secure_values(const cJSON *typed_values)
{
    cJSON *shown = json_copy(typed_values);

    JSON_EACH (entry, shown) {
        if (text_starts(json_string(entry, "type"), "Secure"))
            json_remove(entry, "value");
    }
    return shown;
}
