/* Evaluates the parts of a template: expressions, calls and loops. */
#include <string.h>

#include "azure/templates/functions.h"
#include "wire/fixture.h"

enum {
    PARSE_COST = 16, /* For each character. */
};

static const cJSON *evaluate_expression(struct template *template, const struct expression *expression);

void *function_fail(struct invocation *in, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const char *fault = text_vprintf(format, args);
    va_end(args);
    if (text_equal(in->expression->function, ACCESS))
        return template_fail(in->template, "%s", fault);
    return template_fail(in->template, "%s(): %s", in->expression->function, fault);
}

const char *kind_wanted(const cJSON *value, char kind)
{
    switch (kind) {
    case 's':
        return cJSON_IsString(value) ? NULL : "a string";
    case 'i':
        return cJSON_IsNumber(value) && (double)integer_of(value) == value->valuedouble ? NULL : "an integer";
    case 'b':
        return cJSON_IsBool(value) ? NULL : "a boolean";
    case 'a':
        return cJSON_IsArray(value) ? NULL : "an array";
    case 'o':
        return cJSON_IsObject(value) ? NULL : "an object";
    case 'q':
        return cJSON_IsString(value) || cJSON_IsArray(value) ? NULL : "a string or an array";
    default:
        return NULL;
    }
}

const cJSON *evaluate_lazy(struct invocation *in, size_t index)
{
    return evaluate_expression(in->template, in->expression->arguments[index]);
}

static const cJSON *evaluate_bound(struct template *template, const struct binding *bindings,
                                   const struct expression *expression, const cJSON *part)
{
    const struct binding *before = template->bindings;

    template->bindings = bindings;

    const cJSON *value = expression != NULL ? evaluate_expression(template, expression) : evaluate(template, part);
    template->bindings = before;
    return value;
}

const cJSON *evaluate_lambda(struct invocation *in, size_t index, char kind, const cJSON *const *values)
{
    const struct expression *lambda = in->expression->arguments[index];
    const struct binding *bindings = in->template->bindings;

    if (!text_equal_nocase(lambda->function, "lambda") || lambda->count == 0)
        return function_fail(in, "argument %zu must be a lambda", index + 1);
    for (size_t i = 0; i + 1 < lambda->count; i++) {
        const char *name = cJSON_GetStringValue(lambda->arguments[i]->literal);

        if (name == NULL || values[i] == NULL)
            return function_fail(in, "the lambda's variable %zu is no name, or one too many", i + 1);
        bindings = binding_new((struct binding){BOUND_LAMBDA, name, values[i], bindings});
    }

    const cJSON *value = template_pay(
        in->template, evaluate_bound(in->template, bindings, lambda->arguments[lambda->count - 1], NULL), 1);
    in->unknown |= cJSON_IsRaw(value);
    if (value == NULL || in->unknown)
        return NULL;
    return kind_wanted(value, kind) ? function_fail(in, "the lambda must give %s", kind_wanted(value, kind)) : value;
}

static const cJSON *own_function(const struct template *template, const char *name)
{
    const char *wanted = text_head(name, '.');

    JSON_EACH (space, member(template->source, "functions")) {
        template->effort->spent += 1 + json_count(member(space, "members"));
        if (text_equal_nocase(member_text(space, "namespace"), wanted))
            return member(member(space, "members"), text_tail(name, '.'));
    }
    return NULL;
}

static const cJSON *call_own_function(struct invocation *in)
{
    const cJSON *definition = own_function(in->template, in->expression->function);
    const cJSON *parameters = member(definition, "parameters");
    const struct binding *bindings = NULL;
    size_t i = 0;

    if ((size_t)json_count(parameters) != in->count)
        return function_fail(in, "it takes %d arguments", json_count(parameters));
    JSON_EACH (parameter, parameters)
        bindings =
            binding_new((struct binding){BOUND_PARAMETER, member_text(parameter, "name"), in->values[i++], bindings});
    return evaluate_bound(in->template, bindings, NULL, member(member(definition, "output"), "value"));
}

static const struct function *find_function(struct template *template, const char *name)
{
    static const struct function *const tables[] = {value_functions, resource_functions, text_functions,
                                                    list_functions};
    static const struct function own = {"", "|.*", call_own_function};

    if (text_contains(name, ".") && own_function(template, name) != NULL)
        return &own;

    const char *listed = strncasecmp(name, "list", 4) == 0 && !text_contains(name, ".") ? "list*" : name;
    for (size_t i = 0; i < COUNT(tables); i++) {
        for (const struct function *function = tables[i]; function->name != NULL; function++) {
            if ((*function->name | ' ') == (*listed | ' ') && text_equal_nocase(function->name, listed))
                return function;
        }
    }
    if (strings_has(json_strings(fixture("azure/templates/lacking_functions"), ""), text_lower(name)))
        return template_lacks(template, text_printf("the template function %s()", name));
    (void)reject(template->call, "arm.template.unknown-function", text_or(template->place, "the template"), name);
    return NULL;
}

static enum result take_arguments(struct invocation *in)
{
    const char *takes = in->function->takes;
    bool optional = false;

    for (size_t i = 0; i < in->count; i++) {
        optional |= *takes == '|';
        takes += *takes == '|';

        const char *kind = *takes == '*' ? takes - 1 : takes++;
        if (*kind == '\0')
            return function_fail(in, "too many arguments"), FAILED;
        if (*kind == 'f' || *kind == 'z')
            continue;
        in->values[i] = evaluate_lazy(in, i);
        if (in->values[i] == NULL ||
            (in->function->manner != PICKS && template_pay(in->template, in->values[i], READ_DISCOUNT) == NULL))
            return FAILED;
        if (in->function->manner == PICKS ? cJSON_IsRaw(in->values[i]) : holds_unknown(in->values[i]))
            in->unknown = true;
        else if (kind_wanted(in->values[i], *kind) != NULL)
            return function_fail(in, "argument %zu must be %s", i + 1, kind_wanted(in->values[i], *kind)), FAILED;
    }
    return optional || strchr("|*", *takes) != NULL ? OK : (function_fail(in, "too few arguments"), FAILED);
}

static enum result follow_secrets(const struct invocation *in, const cJSON *result)
{
    struct hidden *secrets = &in->template->effort->secrets;
    bool respells = in->function->manner == RESPELLS;

    /* The argument is searched for each secret, and then for each piece of the result. */
    if (respells && secrets->parts.count > 0)
        TRY(template_spend(in->template, ((long long)secrets->parts.count + json_count(result)) *
                                             (long long)strlen(TEXT_AT(0)) / READ_DISCOUNT));
    for (size_t i = 0; i < in->count; i++)
        hidden_follow(secrets, in->values[i], result, respells && i == 0);
    return template_limit(in->template, "secure strings", (long long)secrets->parts.count);
}

static const cJSON *invoke(struct template *template, const struct expression *expression)
{
    struct invocation in = {template, find_function(template, expression->function), expression,
                            (const cJSON **)arena_array(expression->count + 1, sizeof(void *)), expression->count};

    if (in.function == NULL || template_spend(template, NODE_COST * (long long)(1 + in.count)) != OK ||
        take_arguments(&in) != OK)
        return NULL;

    const cJSON *value = in.unknown ? NULL : in.function->run(&in);
    if (in.unknown)
        return new_unknown();
    if (in.function->manner == PICKS)
        return value;
    return template_pay(template, value, 1) != NULL && follow_secrets(&in, value) == OK ? value : NULL;
}

static const cJSON *evaluate_expression(struct template *template, const struct expression *expression)
{
    const cJSON *value = expression->literal;

    if (value == NULL) {
        value = template_limit(template, "levels of calls", ++template->effort->depth) == OK
                    ? invoke(template, expression)
                    : NULL;
        template->effort->depth--;
    }
    return value;
}

static const cJSON *evaluate_text(struct template *template, const char *text)
{
    const char *fault = NULL;

    if (!is_expression(text))
        return template_pay(template, json_new_string(text + (text_starts(text, "[[") && text_ends(text, "]"))), 1);
    if (template_limit(template, "characters in an expression", (long long)text_characters(text)) != OK ||
        template_spend(template, (long long)strlen(text) * PARSE_COST) != OK)
        return NULL;

    const struct expression *expression = expression_parse(text, &fault);
    if (expression == NULL)
        return template_fail(template, "%s of %s", fault, text_cut(without_secrets(template, text), LONGEST_QUOTE));

    /* What-if shows an unknown value as its expression. */
    const cJSON *value = template_pay(template, evaluate_expression(template, expression), 1);
    return cJSON_IsRaw(value) ? cJSON_CreateRaw(json_print(json_new_string(text))) : value;
}

/* Templates that people write often quote a count or a condition. */
static const cJSON *unquoted(const cJSON *value)
{
    const char *text = text_lower(cJSON_GetStringValue(value));
    long long number;

    if (text_to_int(text, &number))
        return new_integer(number);
    return text_among(text, "true|false") ? json_parse_own(text) : value;
}

const cJSON *evaluate_member(struct template *template, const cJSON *object, const char *name, char kind,
                             const cJSON *fallback)
{
    const cJSON *value = evaluate(template, member(object, name));

    value = kind == 'i' || kind == 'b' ? unquoted(value) : value;
    if (value == NULL || (cJSON_IsNull(value) && fallback != NULL))
        return value != NULL ? fallback : NULL;
    if (cJSON_IsRaw(value)) {
        (void)reject(template->call, "arm.template.too-early", name, text_or(template->place, "the template"));
        return NULL;
    }
    return kind_wanted(value, kind) ? template_fail(template, "'%s' must be %s", name, kind_wanted(value, kind))
                                    : value;
}

const cJSON *evaluate_loop(struct template *template, const cJSON *loop, const char *name)
{
    const cJSON *count = unquoted(evaluate(template, member(loop, "count")));
    cJSON *items = json_new_array();

    if (count == NULL || cJSON_IsRaw(count))
        return count;
    if (kind_wanted(count, 'i') != NULL || integer_of(count) < 0)
        return template_fail(template, "a loop's count must be an integer, and not negative");
    if (template_limit(template, "copies in a loop", integer_of(count)) != OK)
        return NULL;

    /* A count that reads no index is the same in each turn of the loops around it, so the total is known by now. */
    bool is_steady = template->bindings != NULL && !strcasestr(json_as_text(member(loop, "count")), "copyIndex");
    cJSON *number = new_integer(0);
    struct binding index = {name != NULL ? BOUND_PROPERTY_INDEX : BOUND_RESOURCE_INDEX, name, number,
                            template->bindings,
                            integer_of(count) * (is_steady ? most(template->bindings->copies, 1) : 1)};
    long long bytes = 0;

    if (template_limit(template, "bytes", index.copies * LEAST_BYTES) != OK)
        return NULL;
    for (int i = 0; i < integer_of(count); i++) {
        cJSON_SetIntValue(number, i);

        const cJSON *item = json_append(items, evaluate_bound(template, &index, NULL, member(loop, "input")));
        if (item == NULL || template_measure(template, item, &bytes) != OK)
            return NULL;
    }
    return template_pay(template, items, READ_DISCOUNT);
}

static enum result evaluate_into(struct template *template, cJSON *object, const cJSON *item)
{
    if (text_equal_nocase(item->string, "copy") && cJSON_IsArray(item) && member(item->child, "input") != NULL) {
        JSON_EACH (loop, item) {
            const cJSON *name = evaluate_member(template, loop, "name", 's', NULL);

            if (name == NULL || !json_add(object, name->valuestring, evaluate_loop(template, loop, name->valuestring)))
                return FAILED;
        }
        return OK;
    }

    const cJSON *key = evaluate_text(template, item->string);
    return key != NULL && json_add(object, value_text(key), evaluate(template, item)) != NULL ? OK : FAILED;
}

const cJSON *evaluate(struct template *template, const cJSON *part)
{
    if (part == NULL)
        return cJSON_CreateNull();
    if (cJSON_IsString(part))
        return evaluate_text(template, part->valuestring);
    if (part->child == NULL)
        return template_pay(template, json_copy(part), 1);

    cJSON *result = cJSON_IsArray(part) ? json_new_array() : json_new_object();
    bool fine = template_limit(template, "levels of calls", ++template->effort->depth) == OK &&
                template_spend(template, NODE_COST) == OK;
    for (const cJSON *item = part->child; item != NULL && fine; item = item->next)
        fine = cJSON_IsArray(part) ? json_append(result, evaluate(template, item)) != NULL
                                   : evaluate_into(template, result, item) == OK;
    template->effort->depth--;
    return fine ? result : NULL;
}
