#include "wire/fields.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

static void write_key(struct buffer *out, const char *key)
{
    json_write_string(out, key);
    buffer_add_char(out, ':');
}

/* Returns false for what is left out. */
static bool write_member(struct buffer *out, const struct field *field, const void *member)
{
    const char *text = NULL;

    switch (field->type) {
    case FIELD_TEXT:
        text = *(const char *const *)member;
        break;
    case FIELD_ENUM:
        text = strings_at(*field->names, *(const unsigned *)member);
        break;
    case FIELD_INT:
        json_write_number(out, *(const int *)member);
        return true;
    case FIELD_LONG:
        json_write_number(out, (double)*(const long long *)member);
        return true;
    case FIELD_DOUBLE:
        json_write_number(out, *(const double *)member);
        return !isnan(*(const double *)member);
    case FIELD_BOOL:
        buffer_add(out, *(const bool *)member ? "true" : "false");
        return true;
    case FIELD_STRINGS:
        json_write(out, json_new_strings(*(const struct strings *)member));
        return true;
    case FIELD_JSON:
        json_write(out, *(cJSON *const *)member);
        return *(cJSON *const *)member != NULL;
    }
    json_write_string(out, text_or(text, ""));
    return text != NULL;
}

const char *fields_print(const struct field *fields, const void *object, const cJSON *more)
{
    char room[4096];
    struct buffer out = {room, 0, sizeof(room)};

    buffer_add_char(&out, '{');
    for (; fields->name != NULL; fields++) {
        size_t start = out.size;

        write_key(&out, fields->name);
        if (write_member(&out, fields, (const char *)object + fields->offset))
            buffer_add_char(&out, ',');
        else
            out.size = start;
    }
    JSON_EACH (member, more) {
        write_key(&out, member->string);
        json_write(&out, member);
        buffer_add_char(&out, ',');
    }
    out.size -= out.size > 1; /* The last comma. */
    buffer_add_char(&out, '}');
    return text_slice(out.data, out.size);
}

cJSON *fields_printed(const struct field *fields, const void *object, const cJSON *more)
{
    return cJSON_CreateRaw(fields_print(fields, object, more));
}

static void read_member(const struct field *field, cJSON *value, void *member)
{
    switch (field->type) {
    case FIELD_TEXT:
        *(const char **)member = json_string(value, "");
        break;
    case FIELD_INT:
        *(int *)member = json_int(value, "", 0);
        break;
    case FIELD_LONG:
        *(long long *)member = json_long(value, "", 0);
        break;
    case FIELD_DOUBLE:
        *(double *)member = json_number(value, "", NAN);
        break;
    case FIELD_BOOL:
        *(bool *)member = json_bool(value, "");
        break;
    case FIELD_STRINGS:
        *(struct strings *)member = json_strings(value, "");
        break;
    case FIELD_ENUM:
        *(int *)member = strings_index(*field->names, json_string(value, ""), 0);
        break;
    case FIELD_JSON:
        *(cJSON **)member = value;
        break;
    }
}

void *fields_read(const struct field *fields, const cJSON *json, void *object)
{
    cJSON *expected = cJSON_IsObject(json) ? json->child : NULL;

    /* Members come in the order in which they were written, so most need no search. */
    for (; fields->name != NULL; fields++) {
        cJSON *member = expected != NULL && strcmp(expected->string, fields->name) == 0
                            ? json_get(expected, "")
                            : json_member(json, fields->name);

        read_member(fields, member, (char *)object + fields->offset);
        expected = member != NULL ? member->next : expected;
    }
    return object;
}
