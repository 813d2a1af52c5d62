/* What may follow a `|` in a template's hole, as NAME, NAME:ARGUMENT or NAME:$VARIABLE. */
#include <stdlib.h>
#include <string.h>

#include "base/codec.h"
#include "base/log.h"
#include "base/map.h"
#include "base/moment.h"
#include "base/regex.h"
#include "base/text.h"
#include "scenario/template.h"

enum {
    LONGEST_SEQUENCE = 10000,
};

typedef const cJSON *filter(const cJSON *value, const char *argument);

static const cJSON *keep(const cJSON *value, UNUSED const char *argument)
{
    return value;
}

static const cJSON *or_literal(const cJSON *value, const char *literal)
{
    if (value != NULL)
        return value;
    return regex_matches(literal, "^(?:[0-9]+|true|false)$") ? json_parse_own(literal) : json_new_string(literal);
}

static const cJSON *if_true(const cJSON *value, UNUSED const char *argument)
{
    return template_is_true(value) ? value : NULL;
}

static const cJSON *negate(const cJSON *value, UNUSED const char *argument)
{
    return cJSON_CreateBool(!template_is_true(value));
}

static const cJSON *matches(const cJSON *value, const char *pattern)
{
    return cJSON_CreateBool(text_matches(text_lower(json_as_text(value)), text_lower(pattern)));
}

static const cJSON *pick(const cJSON *value, const char *choices)
{
    return json_new_string(strings_at(strings_split(choices, ':'), template_is_true(value) ? 0 : 1));
}

static const cJSON *part(const cJSON *value, const char *argument)
{
    struct strings parts = strings_split(json_as_text(value), *argument);
    long index = strtol(argument + 1, NULL, 10);

    return json_new_string(strings_at(parts, (size_t)(index < 0 ? (long)parts.count + index : index)));
}

static const cJSON *cut(const cJSON *value, const char *argument)
{
    struct strings parts = strings_split(json_as_text(value), *argument);

    parts.count -= (size_t)least((long long)parts.count, strtol(argument + 1, NULL, 10));
    return json_new_string(strings_join(parts, text_slice(argument, 1)));
}

static const cJSON *after(const cJSON *value, const char *mark)
{
    const char *found = strstr(json_as_text(value), mark);

    return found != NULL ? json_new_string(found + strlen(mark)) : value;
}

static const cJSON *before(const cJSON *value, const char *mark)
{
    const char *text = json_as_text(value);
    const char *found = strcasestr(text, mark);

    return found != NULL ? json_new_string(text_slice(text, (size_t)(found - text))) : value;
}

static const cJSON *lower(const cJSON *value, UNUSED const char *argument)
{
    return json_new_string(text_lower(json_as_text(value)));
}

static const cJSON *squeeze(const cJSON *value, UNUSED const char *argument)
{
    return json_new_string(text_replace(json_as_text(value), " ", ""));
}

static const cJSON *as_text(const cJSON *value, UNUSED const char *argument)
{
    return json_new_string(json_as_text(value));
}

static const cJSON *parse(const cJSON *value, UNUSED const char *argument)
{
    const char *text = json_as_text(value);
    const char *fault = NULL;

    return json_parse(text, strlen(text), &fault);
}

static const cJSON *encode(const cJSON *value, UNUSED const char *argument)
{
    return json_new_string(base64_encode(json_as_text(value)));
}

static const cJSON *decode(const cJSON *value, UNUSED const char *argument)
{
    size_t size = 0;
    const char *text = base64_decode(json_as_text(value), &size);

    return text != NULL && text_is_utf8(text, size) ? json_new_string(text) : NULL;
}

static const cJSON *to_pairs(const cJSON *value, UNUSED const char *argument)
{
    cJSON *pairs = json_new_array();

    JSON_EACH (member, cJSON_IsObject(value) ? value : NULL)
        json_append(pairs, json_build("{Key: %s, Value: %s}", member->string, text_or(json_as_text(member), "")));
    return pairs;
}

static const cJSON *unique(const cJSON *value, UNUSED const char *argument)
{
    cJSON *list = json_new_array();
    struct map seen = {0};

    JSON_EACH (element, value)
        json_append(list, map_add(&seen, json_print(element)) ? element : NULL);
    return list;
}

static const cJSON *translate(const cJSON *value, const char *table)
{
    struct pairs pairs = {0};
    const char *text = json_as_text(value);

    return pairs_parse_form(&pairs, text_replace(table, ",", "&")) == OK
               ? json_new_string(text_or(pairs_get(pairs, text), text))
               : NULL;
}

static const cJSON *to_seconds(const cJSON *value, UNUSED const char *argument)
{
    const char *whole = regex_capture(json_string(value, ""), "^([-0-9]{10}T[:0-9]{8})");
    const char *zone = text_or(regex_capture(json_string(value, ""), "T.*([-+][0-9:]{5})$"), "Z");
    long long moment;

    if (whole == NULL || !moment_parse(text_printf("%s%s", whole, zone), &moment))
        return cJSON_IsNumber(value) ? value : NULL;
    return json_build("%lld", moment / SECOND);
}

static const cJSON *to_moment(const cJSON *value, UNUSED const char *argument)
{
    return json_new_string(moment_format(json_int(value, "", 0) * SECOND, 0));
}

static const cJSON *sequence(const cJSON *value, const char *floor)
{
    cJSON *numbers = json_new_array();

    for (long long number = strtol(floor, NULL, 10) + 1; number <= least(json_int(value, "", 0), LONGEST_SEQUENCE);
         number++)
        json_append(numbers, json_build("%lld", number));
    return numbers;
}

static const cJSON *numbered(const cJSON *value, UNUSED const char *argument)
{
    cJSON *list = json_new_array();
    int number = 0;

    JSON_EACH (element, value)
        json_append(list, json_build("{number: %d, value: %p}", number++, element));
    return list;
}

static const cJSON *letter(const cJSON *value, const char *letters)
{
    return json_new_string(text_slice(letters + (size_t)json_int(value, "", 0) % strlen(letters), 1));
}

static const cJSON *to_camel_case(const cJSON *value, const char *lists)
{
    if (json_first(value) == NULL)
        return template_is_blank(value) ? NULL : value;
    if (cJSON_IsArray(value) && cJSON_IsObject(value->child) && value->string != NULL &&
        !strings_has(strings_split(lists, ','), value->string))
        return to_camel_case(value->child, lists);

    cJSON *copy = cJSON_IsArray(value) ? json_new_array() : json_new_object();
    JSON_EACH (item, value) {
        if (cJSON_IsArray(value))
            json_append(copy, to_camel_case(item, lists));
        else
            json_put(copy, text_camel_case(item->string), to_camel_case(item, lists));
    }
    return copy;
}

static const struct {
    const char *name;
    filter *apply;
    bool takes_nothing; /* The others make nothing of nothing. */
} filters[] = {
    {"or", or_literal, true}, /* or:LITERAL */
    {"not", negate, true},
    {"some", if_true}, /* Drops false and 0. */
    {"is", matches},   /* is:PATTERN, in any case */
    {"pick", pick},    /* pick:IF_TRUE:IF_FALSE */
    {"part", part},    /* part:/2 is the third piece between slashes, and part::-1 the last between colons. */
    {"cut", cut},      /* cut:/2 drops the last two. */
    {"after", after},  /* after:MARK and before:MARK keep all if there is no such mark. */
    {"before", before},
    {"lower", lower},
    {"squeeze", squeeze}, /* Drops spaces. */
    {"text", as_text},
    {"parse", parse},
    {"get", template_follow}, /* get:PATH */
    {"base64", encode},
    {"unbase64", decode},
    {"pairs", to_pairs}, /* A map as [{Key, Value}]. */
    {"unique", unique},
    {"above", sequence},      /* above:2 counts from 3 up to the value. */
    {"map", translate},       /* map:tcp=6,udp=17 keeps other values. */
    {"seconds", to_seconds},  /* A time as seconds since 1970. */
    {"moment", to_moment},    /* The reverse. */
    {"numbered", numbered},   /* [{number, value}], from 0 */
    {"letter", letter},       /* letter:abc takes turns. */
    {"camel", to_camel_case}, /* Blocks as objects with names in camel case; camel:A,B keeps those as lists. */
    {"path", keep},           /* See template_url(). */
};

const cJSON *template_filter(const char *name, const char *argument, const cJSON *value)
{
    for (size_t i = 0; i < COUNT(filters); i++) {
        if (text_equal(filters[i].name, name))
            return value != NULL || filters[i].takes_nothing ? filters[i].apply(value, argument) : NULL;
    }
    log_fatal("a template has the unknown filter %s", name);
}
