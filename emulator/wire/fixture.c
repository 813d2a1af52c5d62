#include "wire/fixture.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/text.h"

static const cJSON *load(const char *path, bool ignore_case)
{
    static cJSON **parsed;
    const struct embedded_entry *entry = embedded_find(path, ignore_case);

    if (entry == NULL)
        return NULL;

    struct arena *outer = arena_enter(arena_permanent());
    if (parsed == NULL)
        parsed = arena_array(embedded_count, sizeof(*parsed));

    cJSON **slot = &parsed[entry - embedded_entries];
    if (*slot == NULL && (*slot = json_parse_own(embedded_bytes + entry->content)) != NULL) {
        (*slot)->string = (char *)text_tail(embedded_bytes + entry->path, '/');
        (*slot)->prev = *slot; /* As if it had a parent, so that writers copy it. */
    }
    arena_enter(outer);
    return *slot;
}

const cJSON *fixture(const char *path_format, ...)
{
    va_list args;

    va_start(args, path_format);
    const cJSON *value = load(text_vprintf(path_format, args), false);
    va_end(args);
    return value;
}

const cJSON *fixture_nocase(const char *path_format, ...)
{
    va_list args;

    va_start(args, path_format);
    const cJSON *value = load(text_vprintf(path_format, args), true);
    va_end(args);
    return value;
}

struct strings fixture_keys(const char *path_format, ...)
{
    va_list args;

    va_start(args, path_format);
    struct strings keys = embedded_list(text_printf("%s/", text_vprintf(path_format, args)));
    va_end(args);
    return keys;
}
