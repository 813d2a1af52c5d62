/* Any text as a scenario: it is taken, and can then be exported and taken again; or it changes nothing. */
#include <stdlib.h>

#include "base/text.h"
#include "cli/parts.h"
#include "fuzz/fuzz.h"
#include "scenario/scenario.h"
#include "serve/dispatch.h"

void fuzz_input(const char *text, size_t size)
{
    const char *fault = NULL;
    struct emulator *emulator = emulator_in_memory((struct settings){.journal_size = 1}, all_parts);
    const cJSON *untouched = scenario_export(emulator);

    transaction_begin(emulator);
    if (scenario_add_text(emulator, text, size, NULL, &fault) != NULL) {
        const char *exported = json_print(scenario_export(emulator));

        scenario_lift(emulator, (struct selection){0});
        if (scenario_add_text(emulator, exported, text_length(exported), NULL, &fault) == NULL)
            abort();
    } else if (fault == NULL || store_list_all(emulator->store).count > 0 ||
               !json_equal(scenario_export(emulator), untouched)) {
        abort();
    }
    emulator_free(emulator);
}
