#include "kube/entry.h"

#include <stdlib.h>
#include <string.h>

static int compare(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->key, ((const struct entry *)b)->key);
}

void entries_sort(struct entries entries)
{
    if (entries.count > 0)
        qsort(entries.items, entries.count, sizeof(*entries.items), compare);
}

struct entry *entries_find(struct entries entries, const char *key)
{
    const struct entry wanted = {key};

    return entries.count > 0 ? bsearch(&wanted, entries.items, entries.count, sizeof(wanted), compare) : NULL;
}
