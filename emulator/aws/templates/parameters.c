/* A template's parameters: their values, and what those must be. */
#include <math.h>
#include <stdlib.h>

#include "aws/templates/language.h"
#include "aws/templates/types.h"
#include "base/regex.h"
#include "serve/rules.h"
#include "wire/fixture.h"

#define IN_SSM "AWS::SSM::Parameter::Value<"

static bool is_hidden(const cJSON *declaration)
{
    return text_equal_nocase(json_as_text(json_get(declaration, "NoEcho")), "true");
}

static bool is_list(const cJSON *declaration)
{
    return text_contains(json_string(declaration, "Type"), "List");
}

static struct strings items_of(const cJSON *declaration, const char *value)
{
    struct strings pieces = is_list(declaration) ? strings_split(value, ',') : (struct strings){0};
    struct strings items = {0};

    STRINGS_EACH (piece, pieces)
        strings_add(&items, text_trim(piece));
    strings_add(&items, items.count == 0 ? value : NULL);
    return items;
}

cJSON *parameter_value(const cJSON *declaration, const cJSON *parameter)
{
    const char *value =
        text_or(json_string(parameter, "ResolvedValue"), text_or(json_string(parameter, "ParameterValue"), ""));

    return is_list(declaration) ? json_new_strings(items_of(declaration, value)) : json_new_string(value);
}

const char *parameter_in_ssm(struct call *call, const char *name, bool *is_secure)
{
    const cJSON *found = send_action(call, NULL, "ssm:GetParameters", NULL, json_build("{Names: [%s]}", name))->reply;

    *is_secure = json_is(found, "Parameters.0.Type", "SecureString");
    JSON_EACH (assumed, json_has(found, "Parameters.0") ? NULL : fixture("aws/cloudformation/assumed_parameters")) {
        if (text_matches(name, assumed->string))
            return assumed->valuestring;
    }
    return json_string(found, "Parameters.0.Value");
}

static double number_in(const char *text)
{
    char *end = NULL;
    double number = strtod(text_or(text, ""), &end);

    return text_blank(text) || *end != '\0' ? NAN : number;
}

/* The bound that `number` is outside of, as words; or NULL. */
static const char *outside(const cJSON *declaration, double number, const char *lower, const char *upper)
{
    const char *broken = number < number_in(json_as_text(json_get(declaration, lower)))   ? lower
                         : number > number_in(json_as_text(json_get(declaration, upper))) ? upper
                                                                                          : NULL;

    return broken != NULL
               ? text_printf("it must keep to the %s of %s", broken, json_as_text(json_get(declaration, broken)))
               : NULL;
}

static const char *misfit(const cJSON *declaration, const char *value)
{
    const char *pattern = json_string(declaration, "AllowedPattern");
    const char *whole = text_printf("^(?:%s)$", text_or(pattern, ""));
    struct strings allowed = {0};

    JSON_EACH (choice, json_get(declaration, "AllowedValues"))
        strings_add(&allowed, json_as_text(choice));
    if (allowed.count > 0 && !strings_has(allowed, value))
        return "it must be one of AllowedValues";
    if (pattern != NULL && regex_fault(whole) == NULL && !regex_matches(value, whole))
        return text_printf("it must match the pattern %s", pattern);
    if (!text_among(json_string(declaration, "Type"), "Number|List<Number>"))
        return outside(declaration, (double)text_characters(value), "MinLength", "MaxLength");
    return isfinite(number_in(value)) ? outside(declaration, number_in(value), "MinValue", "MaxValue")
                                      : "it must be a number";
}

/* No message here shows a value, which may be hidden. */
static enum result settle(struct call *call, const cJSON *declaration, cJSON *parameter, size_t *hidden)
{
    const char *value = json_string(parameter, "ParameterValue");
    const char *subject = text_printf("Parameter '%s' is not valid", declaration->string);
    bool is_secure = false;

    TRY(template_check_limit(call, "bytes in a parameter", text_length(value)));

    struct strings items = items_of(declaration, value);
    STRINGS_EACH (item, items) {
        const char *cause = misfit(declaration, item);

        if (cause != NULL)
            TRY(violate(call, "cloudformation.parameter.invalid", subject,
                        text_or(json_string(declaration, "ConstraintDescription"), cause)));
    }
    if (text_starts(json_string(declaration, "Type"), IN_SSM)) {
        value = parameter_in_ssm(call, value, &is_secure);
        if (value == NULL)
            return reject(call, "cloudformation.parameter.unmatched", declaration->string,
                          "name nothing in the parameter store");
        json_set_string(parameter, "ResolvedValue", value);
        items = items_of(declaration, value);
    }
    if (is_secure || is_hidden(declaration)) {
        json_set_bool(parameter, "NoEcho", true);
        *hidden += items.count;
    }
    return OK;
}

static enum result settle_all(struct call *call, const cJSON *declarations, const cJSON *previous, cJSON *parameters)
{
    const cJSON *given = json_get(call->body, "Parameters");
    struct strings missing = {0};
    size_t hidden = 0;

    JSON_EACH (parameter, given) {
        const char *key = text_or(json_string(parameter, "ParameterKey"), "");

        if (json_member(declarations, key) == NULL)
            return reject(call, "cloudformation.parameter.unmatched", text_cut(key, 255),
                          "do not exist in the template");
    }
    JSON_EACH (declaration, declarations) {
        const cJSON *source = json_find(given, "ParameterKey", declaration->string);

        if (json_bool(source, "UsePreviousValue"))
            source = json_find(previous, "ParameterKey", declaration->string);

        const char *value = json_string(json_has(source, "ParameterValue") ? source : declaration,
                                        json_has(source, "ParameterValue") ? "ParameterValue" : "Default");
        if (value == NULL)
            strings_add(&missing, declaration->string);
        else
            TRY(settle(call, declaration,
                       json_append(parameters,
                                   json_build("{ParameterKey: %s, ParameterValue: %s}", declaration->string, value)),
                       &hidden));
    }
    TRY(template_check_limit(call, "NoEcho values", hidden));
    return missing.count > 0
               ? reject(call, "cloudformation.parameter.unmatched", strings_join(missing, ", "), "must have values")
               : OK;
}

cJSON *parameters_settle(struct call *call, const cJSON *template, const cJSON *previous)
{
    cJSON *parameters = json_new_array();

    return settle_all(call, json_get(template, "Parameters"), previous, parameters) == OK ? parameters : NULL;
}

cJSON *parameters_shown(const cJSON *parameters)
{
    cJSON *shown = json_new_array();

    JSON_EACH (parameter, parameters) {
        json_append(shown, json_bool(parameter, "NoEcho") ? json_build("{ParameterKey: %s, ParameterValue: '****'}",
                                                                       json_string(parameter, "ParameterKey"))
                                                          : parameter);
    }
    return shown;
}

cJSON *parameters_declared(const cJSON *template)
{
    cJSON *declared = json_new_array();

    JSON_EACH (declaration, json_get(template, "Parameters")) {
        const char *preset = json_string(declaration, "Default");

        json_append(declared,
                    json_build("{ParameterKey: %s, DefaultValue: %s, ParameterType: %s, NoEcho: %i, Description: %s}",
                               declaration->string, preset != NULL && is_hidden(declaration) ? "****" : preset,
                               json_string(declaration, "Type"), is_hidden(declaration),
                               json_string(declaration, "Description")));
    }
    return declared;
}
