#include "fuzz/fuzz.h"

#include "base/arena.h"
#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);

    fuzz_input(text_slice((const char *)data, size), size);
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
