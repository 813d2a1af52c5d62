#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/codec.h"
#include "base/moment.h"
#include "base/regex.h"
#include "base/text.h"
#include "grpc/messages.h"

/* The digits after the point in `text`, as nanoseconds. */
static long long nanos_of(const char *text)
{
    const char *digits = text_or(regex_capture(text, "\\.([0-9]+)"), "");

    return strtoll(text_cut(text_printf("%s000000000", digits), 9), NULL, 10);
}

static cJSON *duration_parts(const char *text)
{
    if (!regex_matches(text, "^-?[0-9]{1,12}(\\.[0-9]+)?s$"))
        return NULL;
    return json_build("{seconds: %lld, nanos: %lld}", strtoll(text, NULL, 10),
                      *text == '-' ? -nanos_of(text) : nanos_of(text));
}

static cJSON *timestamp_parts(const char *text)
{
    const char *fraction = regex_capture(text, "(\\.[0-9]+)");
    long long moment;

    if (!moment_parse(fraction != NULL ? text_replace(text, fraction, "") : text, &moment))
        return NULL;
    return json_build("{seconds: %lld, nanos: %lld}", moment / SECOND, nanos_of(text));
}

static cJSON *any_parts(const cJSON *value)
{
    const char *url = json_string(value, "@type");
    struct buffer packed = {0};

    if (url == NULL || message_type(text_tail(url, '/')) == NULL)
        return NULL;
    message_encode(&packed, text_tail(url, '/'), value);
    return json_build("{typeUrl: %s, value: %s}", url, base64_encode_bytes(buffer_text(&packed), packed.size));
}

/* JSON has forms of its own for the well-known messages. This gives their fields. */
static const cJSON *fields_of(const char *type, const cJSON *value)
{
    if (text_equal(type, WELL_KNOWN("Duration")))
        return duration_parts(json_string(value, ""));
    if (text_equal(type, WELL_KNOWN("Timestamp")))
        return timestamp_parts(json_string(value, ""));
    if (text_equal(type, WELL_KNOWN("Any")))
        return any_parts(value);
    return text_matches(type, WRAPPER_PATTERN) ? json_build("{value: %p}", value) : value;
}

static bool set_varint(struct item *item, const char *type, const cJSON *value)
{
    const cJSON *named = json_member(json_get(message_type(type), "numbers"), json_string(value, ""));
    long long number =
        cJSON_IsBool(value) ? cJSON_IsTrue(value) : json_long(named != NULL ? named : value, "", LLONG_MIN);

    item->integer = (uint64_t)number;
    return number != LLONG_MIN;
}

static bool set_real(struct item *item, const cJSON *value)
{
    double real = json_number(value, "", 0);
    uint32_t single;

    if (item->type == WIRE_FIXED64) {
        memcpy(&item->integer, &real, sizeof(real));
    } else {
        memcpy(&single, &(float){(float)real}, sizeof(single));
        item->integer = single;
    }
    return cJSON_IsNumber(value);
}

static bool set_bytes(struct item *item, const char *type, const cJSON *value)
{
    const char *text = json_string(value, "");
    struct buffer inner = {0};

    if (text_equal(type, "string")) {
        item->bytes = (struct span){text, text_length(text)};
    } else if (text_equal(type, "bytes")) {
        item->bytes.at = base64_decode(text, &item->bytes.size);
    } else if (cJSON_IsObject(value = fields_of(type, value))) {
        message_encode(&inner, type, value);
        item->bytes = (struct span){buffer_text(&inner), inner.size};
    }
    return item->bytes.at != NULL;
}

static void encode_value(struct buffer *out, const cJSON *field, const cJSON *value)
{
    const char *type = json_string(field, "type");
    struct item item = {strtoull(field->string, NULL, 10), message_wire_type(type)};
    bool fits = item.type == WIRE_SIZED    ? set_bytes(&item, type, value)
                : item.type == WIRE_VARINT ? set_varint(&item, type, value)
                                           : set_real(&item, value);

    if (fits)
        item_put(out, item);
}

void message_encode(struct buffer *out, const char *type, const cJSON *message)
{
    JSON_EACH (field, json_get(message_type(type), "fields")) {
        const cJSON *value = json_member(message, json_string(field, "name"));

        if (json_bool(field, "map")) {
            JSON_EACH (entry, value)
                encode_value(out, field, json_build("{key: %s, value: %p}", entry->string, entry));
        } else if (json_bool(field, "list")) {
            JSON_EACH (element, value)
                encode_value(out, field, element);
        } else if (value != NULL) {
            encode_value(out, field, value);
        }
    }
}
