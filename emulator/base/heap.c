#include "base/heap.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"

static void *checked(void *memory)
{
    if (memory == NULL)
        log_fatal("out of memory");
    return memory;
}

void *heap_alloc(size_t count, size_t size)
{
    return checked(calloc(count, size));
}

char *heap_copy(const char *text)
{
    return checked(strdup(text));
}

void *heap_resize(void *memory, size_t size)
{
    return checked(realloc(memory, size));
}
