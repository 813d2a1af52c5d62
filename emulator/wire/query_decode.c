#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/text.h"
#include "wire/fixture.h"
#include "wire/query.h"

enum outcome {
    PLACED,
    UNKNOWN,
    MISFIT,
};

/* One field of the form, on its way down the types. */
struct walk {
    const char *api;
    bool ec2;
    char *rest; /* The steps of its name that are still to take; NULL after the last. */
    const char *value;
    const char *expected;
};

bool query_is_ec2(const char *api)
{
    return json_is(fixture("schemas/%s/protocol", api), "", "ec2");
}

static cJSON *read_scalar(struct walk *walk, const char *type)
{
    const char *text = walk->value;
    long long whole;
    char *end;

    if (text_equal(type, "bool")) {
        walk->expected = "true or false";
        return text_among(text_lower(text), "true|false") ? cJSON_CreateBool(text_equal_nocase(text, "true")) : NULL;
    }
    if (text_among(type, "int32|int64")) {
        long long limit = text_equal(type, "int32") ? INT32_MAX : 1LL << 53;

        walk->expected = "an integer within the range of its type";
        return text_to_int(text, &whole) && whole >= -limit - 1 && whole <= limit ? cJSON_CreateNumber((double)whole)
                                                                                  : NULL;
    }
    if (text_equal(type, "double")) {
        double number = strtod(text, &end);

        walk->expected = "a number";
        return end != text && *end == '\0' && isfinite(number) ? cJSON_CreateNumber(number) : NULL;
    }
    return json_new_string(text);
}

static const cJSON *find_field(const cJSON *type, const char *name)
{
    JSON_EACH (field, json_member(type, "fields")) {
        if (text_equal(text_or(json_string(field, "form"), field->string), name))
            return field;
    }
    return NULL;
}

static enum outcome place_member(struct walk *walk, const cJSON *type, cJSON *object);

static enum outcome place_element(struct walk *walk, const char *type_name, cJSON *list)
{
    const cJSON *type = schema_type(walk->api, type_name);
    long long index;

    if (walk->rest == NULL && *walk->value == '\0')
        return PLACED; /* The way to send an empty list. */
    if (!walk->ec2)
        strsep(&walk->rest, ".");
    walk->expected = "part of a list that is numbered from 1";
    if (!text_to_int(strsep(&walk->rest, "."), &index) || index < 0 || index > INT32_MAX)
        return MISFIT;
    if (type == NULL) {
        if (walk->rest != NULL)
            return UNKNOWN;
        return json_append(list, read_scalar(walk, type_name)) != NULL ? PLACED : MISFIT;
    }

    /* The form is sorted, so only the last element can be meant again. An array has no other use for valueint. */
    if (list->child == NULL || list->valueint != index)
        json_append(list, json_new_object());
    list->valueint = (int)index;
    return place_member(walk, type, list->child->prev);
}

static enum outcome place_member(struct walk *walk, const cJSON *type, cJSON *object)
{
    const cJSON *field = find_field(type, strsep(&walk->rest, "."));

    if (field == NULL)
        return UNKNOWN;

    const char *type_name = json_string(field, "type");
    const cJSON *inner = schema_type(walk->api, type_name);
    if (json_bool(field, "list"))
        return place_element(walk, type_name, json_array_at(object, field->string));
    if (inner != NULL)
        return place_member(walk, inner, json_object_at(object, field->string));
    if (walk->rest != NULL)
        return UNKNOWN;
    return json_put(object, field->string, read_scalar(walk, type_name)) != NULL ? PLACED : MISFIT;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(((const struct pair *)a)->name, ((const struct pair *)b)->name);
}

cJSON *query_decode(const char *api, const char *type, struct pairs form, struct strings *unknown,
                    struct schema_fault *fault)
{
    const cJSON *row = type != NULL ? schema_type(api, type) : NULL;
    struct pair *sorted = arena_array(form.count + 1, sizeof(*sorted));
    bool ec2 = query_is_ec2(api);
    cJSON *object = json_new_object();

    for (size_t i = 0; i < form.count; i++)
        sorted[i] = form.items[i];
    qsort(sorted, form.count, sizeof(*sorted), compare_names);

    for (const struct pair *pair = sorted; pair < sorted + form.count; pair++) {
        struct walk walk = {api, ec2, text_copy(pair->name), pair->value};
        enum outcome outcome = place_member(&walk, row, object);

        if (outcome == MISFIT) {
            *fault = (struct schema_fault){pair->name, walk.expected};
            return NULL;
        }
        if (outcome == UNKNOWN)
            strings_add(unknown, pair->name);
    }
    return object;
}
