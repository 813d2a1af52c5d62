/* Restores the input. A refusal must leave the state as it was, and what is accepted must be usable. */
#include <stdint.h>

#include "base/log.h"
#include "cli/parts.h"
#include "core/dispatch.h"

static const struct response *ask(struct emulator *emulator, const char *method, const char *route,
                                  const char *body)
{
    return dispatch(emulator, request_new(method, text_printf("http://127.0.0.1/_drypool/%s", route), body));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    const char *fault = NULL;
    struct emulator *emulator = emulator_new((struct settings){0}, all_parts, store_open(NULL, &fault));
    const char *before = ask(emulator, "GET", "snapshot", NULL)->body;
    bool refused = ask(emulator, "PUT", "snapshot", text_slice((const char *)data, size))->status != 200;

    if (refused && !text_equal(ask(emulator, "GET", "snapshot", NULL)->body, before))
        log_fatal("a refused snapshot changed the state");
    if (ask(emulator, "GET", "pools", NULL)->status != 200 ||
        ask(emulator, "GET", "cost", NULL)->status != 200)
        log_fatal("the restored state cannot be read");
    emulator_free(emulator);
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
