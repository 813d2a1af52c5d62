/* YAML gives a tree that prints, or a cause. */
#include <stdlib.h>

#include "fuzz/fuzz.h"
#include "wire/yaml_tree.h"

void fuzz_input(const char *text, size_t size)
{
    const char *fault = NULL;
    const cJSON *documents = yaml_parse_documents(text, size, &fault);

    if (documents != NULL ? json_parse_own(json_print(documents)) == NULL : fault == NULL)
        abort();
}
