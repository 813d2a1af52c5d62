#include "google/proto.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "base/regex.h"
#include "base/text.h"
#include "wire/schema.h"

/* The way down to a value. It becomes text only when something is found. */
struct place {
    const struct place *parent;
    const char *name; /* NULL for an element. */
    int index;
};

struct reader {
    const char *api;
    struct proto_report report;
};

static void add_place(struct buffer *path, const struct place *place)
{
    if (place == NULL)
        return;
    add_place(path, place->parent);
    if (place->name == NULL) {
        buffer_printf(path, "[%d]", place->index);
        return;
    }
    buffer_add(path, place->parent != NULL ? "." : "");
    for (const char *at = text_cut(place->name, 100); *at != '\0'; at++) {
        buffer_add(path, isupper((unsigned char)*at) ? "_" : "");
        buffer_add_char(path, (char)tolower((unsigned char)*at));
    }
}

static void note(struct proto_finding *finding, const struct place *place, const char *expected, const cJSON *value)
{
    struct buffer path = {0};

    if (finding->path != NULL)
        return;
    add_place(&path, place);
    *finding = (struct proto_finding){buffer_text(&path), expected, json_string(value, "")};
}

static cJSON *wrong_type(struct reader *reader, const struct place *place, const char *expected)
{
    note(&reader->report.wrong_type, place, expected, NULL);
    return NULL;
}

static bool read_integer(const cJSON *value, long long limit, long long *number)
{
    /* A number that a double would round has its digits there too. */
    if (!text_to_int(value->valuestring, number))
        *number = json_long(value, "", LLONG_MIN);
    return *number != LLONG_MIN && *number >= -limit - 1 && *number <= limit;
}

static cJSON *read_scalar(struct reader *reader, const char *type, cJSON *value, const struct place *place)
{
    long long number;

    if (text_equal(type, "string"))
        return cJSON_IsString(value) ? value : wrong_type(reader, place, "a string");
    if (text_equal(type, "bool") && text_among(json_string(value, ""), "true|false"))
        return cJSON_CreateBool(json_is(value, "", "true"));
    if (text_equal(type, "bool"))
        return cJSON_IsBool(value) ? value : wrong_type(reader, place, "true or false");
    if (text_equal(type, "int32")) {
        return read_integer(value, INT_MAX, &number) ? cJSON_CreateNumber((double)number)
                                                     : wrong_type(reader, place, "a 32-bit integer");
    }
    if (text_equal(type, "int64")) {
        return read_integer(value, LLONG_MAX, &number) ? json_new_string(text_int(number))
                                                       : wrong_type(reader, place, "a 64-bit integer");
    }
    if (!text_equal(type, "double"))
        return value;

    const char *fault;
    if (cJSON_IsString(value))
        value = json_parse(value->valuestring, strlen(value->valuestring), &fault);
    return cJSON_IsNumber(value) ? value : wrong_type(reader, place, "a number");
}

/* Enums are open: a number without a name is kept. */
static cJSON *read_enum(struct reader *reader, const char *type, cJSON *value, const struct place *place)
{
    long long number;
    bool numbered = read_integer(value, INT_MAX, &number);

    if (!numbered && !cJSON_IsString(value))
        return wrong_type(reader, place, "an enum's name or number");
    JSON_EACH (choice, json_member(schema_type(reader->api, type), "numbers")) {
        if (numbered ? json_long(choice, "", LLONG_MIN) == number
                     : text_equal_nocase(choice->string, value->valuestring))
            return json_new_string(choice->string);
    }
    if (numbered)
        return cJSON_CreateNumber((double)number);
    note(&reader->report.unknown_enum, place, type, value);
    return value;
}

static void read_message(struct reader *reader, const cJSON *fields, cJSON *message, const struct place *place);

/* Returns the value in its canonical form, which may be `value` itself; NULL for a wrong type. */
static cJSON *read_value(struct reader *reader, const char *type, cJSON *value, const struct place *place)
{
    const cJSON *row = schema_type(reader->api, type);

    if (row == NULL)
        return read_scalar(reader, type, value, place);
    if (json_member(row, "numbers") != NULL)
        return read_enum(reader, type, value, place);
    if (!cJSON_IsObject(value))
        return wrong_type(reader, place, "an object");
    read_message(reader, json_member(row, "fields"), value, place);
    return value;
}

static cJSON *read_field(struct reader *reader, const cJSON *field, cJSON *value, const struct place *place)
{
    const char *type = json_string(field, "type");
    bool is_list = json_bool(field, "list");
    struct place inside = {place};

    if (json_bool(field, "duration") && !regex_matches(json_string(value, ""), "^-?[0-9]+(\\.[0-9]{0,9})?s$"))
        return wrong_type(reader, place, "a duration in seconds, such as \"3600s\"");
    if (!is_list && !json_bool(field, "map"))
        return read_value(reader, type, value, place);
    if (is_list ? !cJSON_IsArray(value) : !cJSON_IsObject(value))
        return wrong_type(reader, place, is_list ? "a list" : "an object");
    JSON_EACH (item, value) {
        json_replace(value, item, cJSON_IsNull(item) ? NULL : read_value(reader, type, item, &inside));
        inside.index++;
    }
    return value;
}

static bool is_default(const struct reader *reader, const cJSON *field, const cJSON *value)
{
    const char *type = json_string(field, "type");
    const cJSON *numbers = json_member(schema_type(reader->api, type), "numbers");

    if (json_bool(field, "list") || json_bool(field, "map"))
        return json_first(value) == NULL;
    if (json_bool(field, "presence"))
        return false;
    if (numbers != NULL)
        return json_int(json_member(numbers, json_string(value, "")), "", -1) == 0;
    return cJSON_IsFalse(value) || json_number(value, "", NAN) == 0 ||
           json_is(value, "", text_equal(type, "int64") ? "0" : "");
}

static void read_message(struct reader *reader, const cJSON *fields, cJSON *message, const struct place *place)
{
    JSON_EACH (member, message) {
        const cJSON *field = json_member(fields, text_camel_case(member->string));
        struct place here = {place, member->string};

        if (cJSON_IsNull(member)) {
            json_detach(message, member);
        } else if (field == NULL) {
            note(&reader->report.unknown_field, &here, NULL, NULL);
        } else if (!text_equal(field->string, member->string) && json_member(message, field->string) != NULL) {
            wrong_type(reader, &here, "given in one spelling only");
        } else {
            member->string = field->string;

            cJSON *value = read_field(reader, field, member, &here);
            json_replace(message, member, is_default(reader, field, value) ? NULL : value);
        }
        if (reader->report.wrong_type.path != NULL)
            return;
    }
}

struct proto_report proto_normalize(const char *api, const char *type, cJSON *message)
{
    struct reader reader = {api};

    read_value(&reader, type, message, NULL);
    return reader.report;
}
