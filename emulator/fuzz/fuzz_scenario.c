/* Any text as a scenario: it is taken, and can then be exported and taken again; or it changes nothing. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cli/parts.h"
#include "core/dispatch.h"
#include "scenario/scenario.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    const char *fault = NULL;
    struct emulator *emulator =
        emulator_new((struct settings){.journal_size = 1}, all_parts, store_open(NULL, &fault));
    const char *text = memcpy(arena_alloc(size + 1), data, size);
    const cJSON *untouched = scenario_export(emulator);

    transaction_begin(emulator);
    if (scenario_add_text(emulator, text, size, NULL, &fault) != NULL) {
        const cJSON *exported = scenario_export(emulator);

        scenario_lift(emulator, (struct selection){0});
        if (scenario_add(emulator, exported, NULL, NULL, &fault) == NULL)
            abort();
    } else if (fault == NULL || store_list_all(emulator->store).count > 0 ||
               !json_equal(scenario_export(emulator), untouched)) {
        abort();
    }
    emulator_free(emulator);
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
