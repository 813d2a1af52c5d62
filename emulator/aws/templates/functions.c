/* The intrinsic functions. */
#include <string.h>

#include "aws/ec2/resources.h"
#include "aws/templates/language.h"
#include "aws/templates/types.h"
#include "base/buffer.h"
#include "base/cidr.h"
#include "base/codec.h"
#include "base/regex.h"

enum {
    MOST_BYTES = 16 * 1024 * 1024, /* Of all results together: functions within functions can double a text. */
    BYTES_PER_VALUE = 64,
    BYTES_PER_SECRET = 16 * 1024, /* Each is looked for in all that is journaled from then on. */
    MOST_BLOCKS = 256,
    LONGEST_FAULT = 1000,
};

cJSON *context_fail(struct context *context, const char *format, ...)
{
    va_list args;

    if (context->fault != NULL)
        return NULL;
    va_start(args, format);
    const char *fault = text_vprintf(format, args);
    va_end(args);
    context->fault = text_cut(hidden_mask(&context->hidden, fault, "****"), LONGEST_FAULT);
    return NULL;
}

cJSON *unknown_value(void)
{
    return cJSON_CreateRaw("\"(known later)\"");
}

bool is_not_known(const cJSON *value)
{
    JSON_EACH (item, value) {
        if (is_not_known(item))
            return true;
    }
    return cJSON_IsRaw(value);
}

static bool spend(struct context *context, size_t bytes)
{
    context->spent += bytes;
    if (context->spent > MOST_BYTES)
        context_fail(context, "Its functions make more than the %d MiB that drypool evaluates", MOST_BYTES >> 20);
    return context->fault == NULL;
}

static cJSON *new_truth(bool truth)
{
    return json_new_string(truth ? "true" : "false");
}

/* Names */

static cJSON *attribute(struct context *context, const char *resource, const char *name)
{
    const cJSON *type = map_get(&context->declared, resource);
    const cJSON *value = json_member(map_get(&context->made, resource), name);

    if (type == NULL)
        return context_fail(context, "Unresolved resource dependencies [%s]", resource);
    if (!type_has_attribute(type, name))
        return context_fail(context, "drypool knows no attribute %s of %s, which is an %s", name, resource,
                            type->string);
    strings_add(&context->needs, resource);
    return value != NULL ? json_copy(value) : unknown_value();
}

static cJSON *ref(struct context *context, const cJSON *argument)
{
    const char *name = argument->valuestring;
    const cJSON *value = map_get(&context->values, name);

    if (text_equal(name, "AWS::NoValue"))
        return NULL;
    return value != NULL ? json_copy(value) : attribute(context, name, "id");
}

static cJSON *get_att(struct context *context, const cJSON *argument)
{
    const char *path = text_or(json_string(argument, ""), strings_join(json_strings(argument, ""), "."));
    const char *dot = strchr(path, '.');

    if (dot == NULL)
        return context_fail(context, "Fn::GetAtt takes a resource and an attribute, not '%s'", path);
    return attribute(context, text_head(path, '.'), dot + 1);
}

static cJSON *import_value(struct context *context, const cJSON *argument)
{
    const char *name = argument->valuestring;
    cJSON *export = document_get(context->call, EXPORT_KIND, text_printf("%s/%s", context->call->region, name));

    strings_add(&context->imports, name);
    if (export != NULL)
        return json_copy(json_get(export, "Value"));
    return context->planning ? unknown_value() : context_fail(context, "No export named %s found", name);
}

static cJSON *find_in_map(struct context *context, const cJSON *arguments)
{
    const cJSON *found = json_get(context->template, "Mappings");
    struct strings keys = json_strings(arguments, "");

    STRINGS_EACH (key, keys)
        found = json_member(found, key);
    if (cJSON_IsArray(found)) {
        cJSON *list = json_new_array();

        JSON_EACH (item, found)
            json_append(list, json_new_string(json_as_text(item)));
        return list;
    }
    if (found != NULL)
        return json_new_string(json_as_text(found));
    if (json_count(arguments) == 4)
        return json_copy(json_get(arguments, "3.DefaultValue"));
    return context_fail(context, "Fn::FindInMap finds no %s", strings_join(keys, "::"));
}

static cJSON *get_azs(struct context *context, const cJSON *argument)
{
    struct call there = {.region = text_or(argument->valuestring, context->call->region)};

    return json_new_strings(json_keys(ec2_zones(&there)));
}

/* Text and lists */

/* What is made of a hidden value is hidden too, though it may no longer show that value. */
static cJSON *derived(struct context *context, const cJSON *source, cJSON *result, bool respells)
{
    size_t known = context->hidden.parts.count;
    size_t searches = respells && known > 0 ? known + (size_t)json_count(result) : 0;

    if (spend(context, searches * text_length(source->valuestring) / BYTES_PER_VALUE))
        hidden_follow(&context->hidden, source, result, respells);
    return spend(context, (context->hidden.parts.count - known) * BYTES_PER_SECRET) ? result : NULL;
}

static cJSON *base64(struct context *context, const cJSON *argument)
{
    return derived(context, argument, json_new_string(base64_encode(argument->valuestring)), true);
}

static cJSON *join(struct context *context, const cJSON *arguments)
{
    const char *separator = json_string(arguments, "0");
    struct strings parts = json_strings(arguments, "1");

    if ((int)parts.count != json_count(json_get(arguments, "1")))
        return context_fail(context, "Fn::Join takes a list of strings");
    if (!spend(context, parts.count * strlen(separator)))
        return NULL;
    return derived(context, arguments, json_new_string(strings_join(parts, separator)), false);
}

static cJSON *split(struct context *context, const cJSON *arguments)
{
    const char *separator = json_string(arguments, "0");
    const cJSON *source = json_get(arguments, "1");
    cJSON *parts = json_new_array();

    if (*separator == '\0')
        return context_fail(context, "Fn::Split takes a delimiter that is not empty");
    for (const char *at = source->valuestring; at != NULL && spend(context, BYTES_PER_VALUE);) {
        const char *end = strstr(at, separator);

        json_append(parts, json_new_string(end != NULL ? text_slice(at, (size_t)(end - at)) : at));
        at = end != NULL ? end + strlen(separator) : NULL;
    }
    return derived(context, source, parts, true);
}

static cJSON *select_item(struct context *context, const cJSON *arguments)
{
    const cJSON *item = cJSON_GetArrayItem(json_get(arguments, "1"), json_int(arguments, "0", -1));

    return item != NULL ? json_copy(item)
                        : context_fail(context, "Fn::Select finds no value at index %s", json_string(arguments, "0"));
}

static cJSON *substitute(struct context *context, const cJSON *argument)
{
    const char *text = text_or(json_string(argument, ""), json_string(argument, "0"));
    struct buffer out = {0};
    struct map variables = {0};
    cJSON *used = json_new_array();

    if (text == NULL)
        return is_not_known(argument) ? unknown_value() : json_new_string("");
    JSON_EACH (variable, json_get(argument, "1"))
        map_put(&variables, text_or(variable->string, ""), variable);
    for (const char *open, *close; (open = strstr(text, "${")) != NULL && (close = strchr(open, '}')) != NULL;
         text = close + 1) {
        const cJSON *name = json_new_string(text_trim(text_slice(open + 2, (size_t)(close - open) - 2)));
        const cJSON *value = map_get(&variables, name->valuestring);

        if (open[2] == '!')
            value = json_new_string(text_printf("${%s}", text_slice(open + 3, (size_t)(close - open) - 3)));
        else if (value == NULL)
            value = text_contains(name->valuestring, ".") ? get_att(context, name) : ref(context, name);
        if (cJSON_IsArray(value) || cJSON_IsObject(value))
            return context_fail(context, "Fn::Sub needs a string for ${%s}", name->valuestring);
        if (!spend(context, BYTES_PER_VALUE + text_length(json_string(value, ""))))
            return NULL;
        json_append(used, json_copy(value));
        buffer_add_bytes(&out, text, (size_t)(open - text));
        buffer_add(&out, json_string(value, ""));
    }
    buffer_add(&out, text);
    return is_not_known(used) ? unknown_value() : derived(context, used, json_new_string(buffer_text(&out)), false);
}

static cJSON *cidr(struct context *context, const cJSON *arguments)
{
    int count = json_int(arguments, "1", 0);
    int bits = json_int(arguments, "2", -1);
    cJSON *blocks = json_new_array();
    struct cidr whole;

    if (!cidr_parse(json_string(arguments, "0"), &whole) || count < 1 || count > MOST_BLOCKS || bits < 0 || bits > 32 ||
        ((uint64_t)count << bits) > cidr_size(whole))
        return context_fail(context, "Fn::Cidr cannot make IPv4 blocks of %s", json_print(arguments));
    for (uint64_t i = 0; i < (uint64_t)count; i++)
        json_append(blocks, json_new_string(text_printf("%s/%d", cidr_host(whole, (uint32_t)(i << bits)), 32 - bits)));
    return blocks;
}

static cJSON *length(UNUSED struct context *context, const cJSON *argument)
{
    return json_new_string(text_int(json_count(argument)));
}

static cJSON *to_json_string(struct context *context, const cJSON *argument)
{
    return derived(context, argument, json_new_string(json_print(argument)), false);
}

/* Truths */

const cJSON *condition_truth(struct context *context, const char *name)
{
    const cJSON *truth = map_get(&context->conditions, text_or(name, ""));

    return truth != NULL ? truth
                         : context_fail(context, "Unresolved condition dependency %s", text_or(name, "(not a name)"));
}

static cJSON *condition(struct context *context, const cJSON *argument)
{
    strings_add(&context->needs, argument->valuestring);
    return json_copy(condition_truth(context, argument->valuestring));
}

static cJSON *equals(UNUSED struct context *context, const cJSON *arguments)
{
    return new_truth(json_equal(json_get(arguments, "0"), json_get(arguments, "1")));
}

static cJSON *all_hold(UNUSED struct context *context, const cJSON *arguments)
{
    return new_truth(json_find(arguments, "", "false") == NULL);
}

static cJSON *any_holds(UNUSED struct context *context, const cJSON *arguments)
{
    return new_truth(json_find(arguments, "", "true") != NULL);
}

static cJSON *negate(UNUSED struct context *context, const cJSON *arguments)
{
    return new_truth(!json_is(arguments, "0", "true"));
}

static cJSON *contains(UNUSED struct context *context, const cJSON *arguments)
{
    return new_truth(json_find(json_get(arguments, "0"), "", json_string(arguments, "1")) != NULL);
}

/* For the functions of Rules that look into the account: an assertion that is unknown passes. */
static cJSON *not_judged(UNUSED struct context *context, UNUSED const cJSON *arguments)
{
    return unknown_value();
}

/* Only the branch that is taken is evaluated: the other may name what does not exist. */
static cJSON *choose(struct context *context, const cJSON *arguments)
{
    if (!cJSON_IsArray(arguments) || json_count(arguments) != 3)
        return context_fail(context, "Fn::If takes a condition and two values");

    const cJSON *truth = condition_truth(context, json_string(arguments, "0"));
    if (is_not_known(truth))
        return unknown_value();
    return context_evaluate(context, json_get(arguments, json_is(truth, "", "true") ? "1" : "2"));
}

/* `form` matches the argument's outline: s, l or o for a string, list or object. A list's items follow its l. */
static const struct function {
    const char *name;
    cJSON *(*apply)(struct context *context, const cJSON *argument);
    const char *form;
    const char *takes;
} functions[] = {
    {"Ref", ref, "s", "a name"},
    {"Condition", condition, "s", "a name"},
    {"Fn::And", all_hold, "ls+", "a list of conditions"},
    {"Fn::Base64", base64, "s", "a string"},
    {"Fn::Cidr", cidr, "lsss", "a block, a count and a number of bits"},
    {"Fn::Contains", contains, "lls", "a list and a string"},
    {"Fn::EachMemberEquals", not_judged, ".*"},
    {"Fn::EachMemberIn", not_judged, ".*"},
    {"Fn::Equals", equals, "l..", "two values"},
    {"Fn::FindInMap", find_in_map, "lssso?", "a mapping and two keys"},
    {"Fn::GetAZs", get_azs, "s", "a region"},
    {"Fn::GetAtt", get_att, "s|lss+", "a resource and an attribute"},
    {"Fn::ImportValue", import_value, "s", "an export's name"},
    {"Fn::Join", join, "lsl", "a delimiter and a list"},
    {"Fn::Length", length, "l.*", "a list"},
    {"Fn::Not", negate, "ls", "a list of one condition"},
    {"Fn::Or", any_holds, "ls+", "a list of conditions"},
    {"Fn::RefAll", not_judged, ".*"},
    {"Fn::Select", select_item, "lsl", "an index and a list"},
    {"Fn::Split", split, "lss", "a delimiter and a string"},
    {"Fn::Sub", substitute, "s|lso?", "a string, or a string and its variables"},
    {"Fn::ToJsonString", to_json_string, "[lo].*", "a list or an object"},
    {"Fn::ValueOf", not_judged, ".*"},
    {"Fn::ValueOfAll", not_judged, ".*"},
};

static const char *letter(const cJSON *value)
{
    if (value == NULL)
        return "";
    return cJSON_IsArray(value) ? "l" : cJSON_IsObject(value) ? "o" : "s";
}

static bool has_form(const cJSON *argument, const char *form)
{
    struct buffer outline = {0};

    buffer_add(&outline, letter(argument));
    JSON_EACH (item, cJSON_IsArray(argument) ? argument : NULL)
        buffer_add(&outline, letter(item));
    return regex_matches(buffer_text(&outline), text_printf("^(%s)$", form));
}

static size_t weight(const cJSON *value)
{
    size_t bytes = value != NULL ? BYTES_PER_VALUE + text_length(value->valuestring) + text_length(value->string) : 0;

    JSON_EACH (item, value)
        bytes += weight(item);
    return bytes;
}

static cJSON *apply(struct context *context, const cJSON *call)
{
    const struct function *function = functions;

    if (text_equal(call->string, "Fn::If"))
        return choose(context, call);
    while (!text_equal(function->name, call->string)) {
        if (++function == functions + COUNT(functions))
            return context_fail(context, "drypool does not know the function %s", call->string);
    }

    /* `!GetAZs` may stand alone. Fn::Sub's text names resources, whether or not its variables are known. */
    const cJSON *argument = cJSON_IsNull(call) ? json_new_string("") : context_evaluate(context, call);
    if (context->fault != NULL)
        return NULL;
    if (is_not_known(argument) && function->apply != substitute)
        return unknown_value();
    if (!has_form(argument, function->form))
        return context_fail(context, "%s takes %s", function->name, function->takes);

    cJSON *result = function->apply(context, argument);
    return spend(context, weight(result)) ? result : NULL;
}

static bool is_call(const cJSON *expression)
{
    const cJSON *only = cJSON_IsObject(expression) && json_count(expression) == 1 ? expression->child : NULL;

    return only != NULL && (text_starts(only->string, "Fn::") || text_equal(only->string, "Ref") ||
                            (text_equal(only->string, "Condition") && cJSON_IsString(only)));
}

cJSON *context_evaluate(struct context *context, const cJSON *expression)
{
    if (context->fault != NULL || expression == NULL || cJSON_IsNull(expression))
        return NULL;
    if (is_call(expression))
        return apply(context, expression->child);
    if (!cJSON_IsArray(expression) && !cJSON_IsObject(expression))
        return json_new_string(json_as_text(expression));

    cJSON *result = cJSON_IsArray(expression) ? json_new_array() : json_new_object();
    JSON_EACH (item, expression) {
        if (cJSON_IsArray(expression))
            json_append(result, context_evaluate(context, item));
        else if (text_starts(item->string, "Fn::"))
            return context_fail(context, "%s must be the only key of its object", item->string);
        else
            json_add(result, item->string, context_evaluate(context, item));
    }
    return context->fault == NULL ? result : NULL;
}
