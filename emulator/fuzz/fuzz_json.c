/* Whatever parses must print to text that parses to the same value. */
#include <stdlib.h>
#include <string.h>

#include "fuzz/fuzz.h"
#include "wire/json.h"

void fuzz_input(const char *text, size_t size)
{
    const char *fault = NULL;
    const cJSON *value = json_parse(text, size, &fault);
    const char *printed = json_print(value);

    if (value != NULL ? !json_equal(value, json_parse(printed, strlen(printed), &fault)) : fault == NULL)
        abort();
}
