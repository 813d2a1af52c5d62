#include "base/heap.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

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

bool heap_has_room(size_t size)
{
    void *trial = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    return trial != MAP_FAILED && munmap(trial, size + 1) == 0;
}
