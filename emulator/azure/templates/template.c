/* What all evaluation of a template shares: its kinds of value, its faults, and its bounds on size and work. */
#include "azure/templates/template.h"

#include <math.h>
#include <string.h>

#include "azure/resource_path.h"
#include "serve/secrets.h"
#include "wire/fixture.h"

cJSON *member(const cJSON *object, const char *name)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItem(object, name) : NULL;
}

const char *member_text(const cJSON *object, const char *name)
{
    return cJSON_GetStringValue(member(object, name));
}

cJSON *new_integer(long long number)
{
    return fabs((double)number) < 0x1p53 ? cJSON_CreateNumber((double)number) : json_parse_own(text_int(number));
}

long long integer_of(const cJSON *value)
{
    long long number = json_long(value, "", 0);

    text_to_int(value->valuestring, &number);
    return number;
}

cJSON *new_unknown(void)
{
    return cJSON_CreateRaw("null");
}

bool holds_unknown(const cJSON *value)
{
    JSON_EACH (item, value) {
        if (holds_unknown(item))
            return true;
    }
    return cJSON_IsRaw(value);
}

const struct binding *binding_new(struct binding binding)
{
    return memcpy(NEW(struct binding), &binding, sizeof binding);
}

struct template *template_new(struct call *call, const char *id, const char *location, const cJSON *source,
                              const cJSON *given)
{
    struct template *template = NEW(struct template);
    struct resource_path path;

    if (call->context == NULL)
        call->context = call->outer != NULL && call->outer->context != NULL ? call->outer->context : NEW(struct effort);
    resource_path_of_id(id, &path);

    const char *group = strings_at(strings_split(path.scope, '/'), 4);
    *template = (struct template){call, call->context, id, path.scope, group, location, source, given};
    return template;
}

const char *without_secrets(const struct template *template, const char *text)
{
    const struct hidden *secrets = &template->effort->secrets;

    template->effort->spent +=
        (long long)((secrets->parts.count + secrets->wholes.count) * strlen(text) / READ_DISCOUNT);
    return hidden_mask(secrets, text, REDACTED);
}

void *template_fail(struct template *template, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    const char *fault = without_secrets(template, text_vprintf(format, args));
    va_end(args);
    (void)reject(template->call, "arm.template.invalid", text_or(template->place, "the template"), fault);
    return NULL;
}

void *template_lacks(struct template *template, const char *feature)
{
    feature = text_cut(without_secrets(template, feature), LONGEST_QUOTE);
    json_set_string(template->call->notes, "not_imitated.route", feature);
    (void)reject(template->call, "request.not-imitated", feature, "");
    return NULL;
}

enum result template_limit(struct template *template, const char *what, long long amount)
{
    static const cJSON *limits;

    if (limits == NULL)
        limits = fixture("azure/templates/limits");

    const cJSON *limit = json_member(limits, what);
    if ((double)amount <= limit->valuedouble)
        return OK;
    return reject(template->call, "arm.template.limit", text_or(template->place, "the template"), json_print(limit),
                  what);
}

enum result template_spend(struct template *template, long long amount)
{
    return template_limit(template, "bytes of work", template->effort->spent += amount);
}

struct weight {
    long long values, bytes, depth;
};

static void weigh(struct weight *weight, const cJSON *value, int depth)
{
    weight->values++;
    weight->bytes +=
        LEAST_BYTES + (long long)(text_length(value->valuestring) + (depth > 0 ? text_length(value->string) : 0));
    weight->depth = most(weight->depth, depth);
    JSON_EACH (item, value)
        weigh(weight, item, depth + 1);
}

enum result template_measure(struct template *template, const cJSON *value, long long *bytes)
{
    struct weight weight = {0};

    weigh(&weight, value, 0);
    return template_limit(template, "bytes", *bytes += weight.bytes);
}

const cJSON *template_pay(struct template *template, const cJSON *value, int discount)
{
    struct weight weight = {0};

    if (value == NULL)
        return NULL;
    weigh(&weight, value, 0);
    if (template_limit(template, "bytes", weight.bytes) != OK ||
        template_limit(template, "levels in a value", weight.depth) != OK ||
        template_spend(template, (weight.bytes + weight.values * NODE_COST) / discount) != OK)
        return NULL;
    return value;
}
