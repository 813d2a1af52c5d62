#include "wire/pairs.h"

#include <string.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/codec.h"
#include "base/text.h"

enum {
    MOST_FIELDS = 200000,
};

void pairs_add(struct pairs *pairs, const char *name, const char *value)
{
    if (value == NULL)
        return;
    pairs->items = arena_grow(pairs->items, pairs->count, sizeof(*pairs->items));
    pairs->items[pairs->count++] = (struct pair){name, value};
}

static const char *find(struct pairs pairs, const char *name, bool (*equal)(const char *, const char *))
{
    for (size_t i = 0; i < pairs.count; i++) {
        if (equal(pairs.items[i].name, name))
            return pairs.items[i].value;
    }
    return NULL;
}

const char *pairs_get(struct pairs pairs, const char *name)
{
    return find(pairs, name, text_equal);
}

const char *pairs_get_nocase(struct pairs pairs, const char *name)
{
    return find(pairs, name, text_equal_nocase);
}

struct strings pairs_get_all(struct pairs pairs, const char *name)
{
    struct strings values = {0};

    for (size_t i = 0; i < pairs.count; i++) {
        if (text_equal(pairs.items[i].name, name))
            strings_add(&values, pairs.items[i].value);
    }
    return values;
}

enum result pairs_parse_form(struct pairs *pairs, const char *text)
{
    for (char *rest = text_copy(text); rest != NULL;) {
        char *field = strsep(&rest, "&");

        if (*field == '\0')
            continue;

        const char *name = percent_decode(strsep(&field, "="), true);
        const char *value = percent_decode(field, true);
        if (name == NULL || value == NULL || pairs->count >= MOST_FIELDS)
            return FAILED;
        pairs_add(pairs, name, value);
    }
    return OK;
}

const char *pairs_print_form(struct pairs pairs)
{
    struct buffer out = {0};

    for (size_t i = 0; i < pairs.count; i++) {
        buffer_printf(&out, "%s%s=%s", i > 0 ? "&" : "", percent_encode(pairs.items[i].name),
                      percent_encode(pairs.items[i].value));
    }
    return buffer_text(&out);
}
