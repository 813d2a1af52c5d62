#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "fuzz/fuzz.h"
#include "wire/toml.h"

/* Either a fault or a table comes out, and a table holds only valid text. */
void fuzz_input(const char *text, size_t size)
{
    const char *fault = NULL;
    const cJSON *root = toml_parse(text, size, &fault);
    const char *printed = root != NULL ? json_print(root) : "";

    if ((root == NULL) == (fault == NULL) || !text_is_utf8(printed, strlen(printed)))
        abort();
}
