#include <ctype.h>

#include "base/moment.h"
#include "base/text.h"
#include "wire/query.h"

/* In the year 5138: any later time cannot be drypool's own. */
#define LATEST_SECOND 1e11

struct encoder {
    struct buffer *out;
    const char *api;
    bool ec2;
};

void query_add_element(struct buffer *out, const char *name, const char *text)
{
    buffer_printf(out, "<%s>", name);
    buffer_add_markup_text(out, text_or(text, ""));
    buffer_printf(out, "</%s>", name);
}

static const char *scalar_text(const char *type, const cJSON *value)
{
    double seconds = json_number(value, "", -1);

    if (text_equal(type, "timestamp") && seconds >= 0 && seconds < LATEST_SECOND)
        return moment_format((long long)(seconds * SECOND), 3);
    return json_as_text(value);
}

static const char *element_name(const struct encoder *encoder, const cJSON *field)
{
    if (json_has(field, "xml") || !encoder->ec2)
        return text_or(json_string(field, "xml"), field->string);
    return text_printf("%c%s", tolower((unsigned char)field->string[0]), field->string + 1);
}

static void add_members(const struct encoder *encoder, const cJSON *type, const cJSON *object);

static void add_value(const struct encoder *encoder, const char *name, const char *type_name, const cJSON *value)
{
    const cJSON *type = schema_type(encoder->api, type_name);

    if (type == NULL) {
        query_add_element(encoder->out, name, scalar_text(type_name, value));
        return;
    }
    buffer_printf(encoder->out, "<%s>", name);
    add_members(encoder, type, value);
    buffer_printf(encoder->out, "</%s>", name);
}

static void add_list(const struct encoder *encoder, const char *name, const cJSON *field, const cJSON *list)
{
    const char *item_name = text_or(json_string(field, "item"), encoder->ec2 ? "item" : "member");

    buffer_printf(encoder->out, "<%s>", name);
    JSON_EACH (item, list)
        add_value(encoder, item_name, json_string(field, "type"), item);
    buffer_printf(encoder->out, "</%s>", name);
}

static void add_members(const struct encoder *encoder, const cJSON *type, const cJSON *object)
{
    JSON_EACH (member, object) {
        const cJSON *field = json_member(json_member(type, "fields"), member->string);

        if (field == NULL || cJSON_IsNull(member))
            continue;
        if (json_bool(field, "list"))
            add_list(encoder, element_name(encoder, field), field, member);
        else
            add_value(encoder, element_name(encoder, field), json_string(field, "type"), member);
    }
}

void query_encode(struct buffer *out, const char *api, const char *type, const cJSON *value)
{
    add_members(&(struct encoder){out, api, query_is_ec2(api)}, schema_type(api, type), value);
}
