#include "serve/hidden.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "serve/secrets.h"

enum {
    SHORTEST_PART = 6,
};

/* Hiding one of these would keep nothing from anyone, and take it from every resource that has it. */
static bool is_commonplace(const char *text)
{
    return (strlen(text) <= 2 && strspn(text, "0123456789") == strlen(text)) ||
           text_among(text_lower(text), "true|false|none|null");
}

static void add_text(struct hidden *hidden, const char *text, bool as_whole)
{
    if (text == NULL || is_commonplace(text))
        return;
    if (as_whole || strlen(text) < SHORTEST_PART)
        strings_add(&hidden->wholes, map_add(&hidden->is_whole, text) ? text : NULL);
    else
        strings_add(&hidden->parts, map_add(&hidden->is_part, text) ? text : NULL);
}

/* Those that are not also in `public`. */
static void add_texts(struct hidden *hidden, const cJSON *value, bool as_wholes, const char *public)
{
    if (cJSON_IsString(value) && !text_contains(public, value->valuestring))
        add_text(hidden, value->valuestring, as_wholes);
    JSON_EACH (item, value)
        add_texts(hidden, item, as_wholes, public);
}

void hidden_add(struct hidden *hidden, const cJSON *value, bool as_wholes)
{
    add_texts(hidden, value, as_wholes, "");
}

static int longer_first(const void *a, const void *b)
{
    return (int)strlen(*(const char *const *)b) - (int)strlen(*(const char *const *)a);
}

/* The longest first, since one may hold another. */
static struct strings parts_in(const struct hidden *hidden, const char *text)
{
    struct strings parts = {0};

    STRINGS_EACH (part, hidden->parts)
        strings_add(&parts, text_contains(text, part) ? part : NULL);
    if (parts.count > 1)
        qsort((void *)parts.items, parts.count, sizeof(*parts.items), longer_first);
    return parts;
}

static const char *new_name(const struct hidden *hidden, const char *part)
{
    return map_get(&hidden->new_names, text_lower(part));
}

/* With a NULL `mask`, a part reads as its new name, or else as REDACTED. Returns `text` itself if it has none. */
static const char *mask_parts(const struct hidden *hidden, const char *text, const char *mask)
{
    struct strings parts = parts_in(hidden, text);

    STRINGS_EACH (part, parts)
        text = text_replace(text, part, mask != NULL ? mask : text_or(new_name(hidden, part), REDACTED));
    return text;
}

static const char *mask_words(const struct hidden *hidden, const char *text, const char *mask)
{
    STRINGS_EACH (word, hidden->wholes) {
        struct buffer out = {0};
        const char *kept = text;

        for (const char *at = text; (at = strstr(at, word)) != NULL; at += strlen(word)) {
            if ((at == text || !isalnum((unsigned char)at[-1])) && !isalnum((unsigned char)at[strlen(word)])) {
                buffer_printf(&out, "%.*s%s", (int)(at - kept), kept, mask);
                kept = at + strlen(word);
            }
        }
        text = kept != text ? text_printf("%s%s", buffer_text(&out), kept) : text;
    }
    return text;
}

const char *hidden_mask(const struct hidden *hidden, const char *message, const char *mask)
{
    return mask_words(hidden, mask_parts(hidden, message, mask), mask);
}

const char *hidden_cut(const struct hidden *hidden, const char *text)
{
    return mask_parts(hidden, text, NULL);
}

static const char *first_whole(const struct hidden *hidden, const cJSON *value)
{
    const char *whole =
        cJSON_IsString(value) && map_get(&hidden->is_whole, value->valuestring) ? value->valuestring : NULL;

    for (const cJSON *item = json_first(value); item != NULL && whole == NULL; item = item->next)
        whole = first_whole(hidden, item);
    return whole;
}

void hidden_follow(struct hidden *hidden, const cJSON *argument, const cJSON *result, bool respells)
{
    const char *text = respells ? json_string(argument, "") : NULL;
    const char *rest = mask_parts(hidden, text, "");
    const char *whole = hidden->wholes.count > 0 ? first_whole(hidden, argument) : NULL;

    if (rest != text)
        add_texts(hidden, result, false, rest);
    else if (whole != NULL && (respells || text_contains(json_string(result, ""), whole)))
        hidden_add(hidden, result, true);
}

/* Without these a resource could be neither found nor restored. */
static bool names_resource(const char *field)
{
    field = text_lower(field);
    return text_ends(field, "id") || text_equal(field, "location") ||
           (text_ends(field, "name") && !text_ends(field, "username"));
}

static bool is_whole(const struct hidden *hidden, const cJSON *value)
{
    return map_get(&hidden->is_whole, value->valuestring) != NULL && !names_resource(value->string);
}

static bool is_message(const char *field)
{
    return text_ends(field, "essage") || text_ends(field, "eason") || text_equal(field, "failure");
}

/* Most keys are an API's own words, which a secret may be a piece of. Those of some maps are ids. */
static bool is_secret_key(const struct hidden *hidden, const char *key)
{
    struct strings parts = parts_in(hidden, key);

    STRINGS_EACH (part, parts) {
        if ((text_equal(key, part) && !secret_name(key)) || new_name(hidden, part) != NULL)
            return true;
    }
    return false;
}

bool hidden_remove(const struct hidden *hidden, cJSON *value)
{
    if (value == NULL)
        return false;

    const char *text = value->valuestring;
    bool found = false;
    if (cJSON_IsRaw(value)) {
        cJSON *tree = json_parse_own(text);

        text = hidden_remove(hidden, tree) ? json_print(tree) : text;
    } else if (cJSON_IsString(value)) {
        text = is_whole(hidden, value) ? REDACTED : hidden_cut(hidden, text);
        text = is_message(value->string) ? mask_words(hidden, text, REDACTED) : text;
    }
    if (text != value->valuestring) {
        value->valuestring = text_copy(text);
        found = true;
    }
    JSON_EACH (item, value) {
        found |= hidden_remove(hidden, item);
        if (cJSON_IsObject(value) && is_secret_key(hidden, item->string)) {
            item->string = text_copy(hidden_cut(hidden, item->string));
            found = true;
        }
    }
    return found;
}

static void collect(const struct hidden *hidden, const cJSON *value, struct hidden *found)
{
    if (cJSON_IsString(value)) {
        struct strings parts = parts_in(hidden, value->valuestring);

        add_text(found, is_whole(hidden, value) ? value->valuestring : NULL, true);
        STRINGS_EACH (part, parts)
            add_text(found, part, false);
    }
    JSON_EACH (item, value) {
        if (cJSON_IsObject(value) && is_secret_key(hidden, item->string))
            add_text(found, item->string, false);
        collect(hidden, item, found);
    }
}

struct hidden hidden_in(const struct hidden *hidden, const cJSON *value)
{
    struct hidden found = {0};

    collect(hidden, value, &found);
    return found;
}

void hidden_rename(struct hidden *hidden, const char *ids)
{
    struct strings parts = parts_in(hidden, ids);
    const char *lowered = text_lower(ids);
    int number = 0;

    STRINGS_EACH (whole, hidden->wholes) {
        if (text_contains(lowered, text_printf("/%s/", text_lower(whole))))
            map_put(&hidden->is_whole, whole, NULL);
    }
    STRINGS_EACH (part, parts) {
        if (new_name(hidden, part) != NULL)
            continue;

        /* The state may itself have come from a snapshot. */
        char *name;
        do
            name = text_printf("redacted%d", ++number);
        while (text_contains(ids, name));
        map_put(&hidden->new_names, text_lower(part), name);
    }
}
