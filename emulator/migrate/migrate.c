#include "migrate/migrate.h"

#include "store/format.h"

static void (*const steps[STORE_FORMAT + 1])(struct emulator *emulator) = {
    [2] = migrate_to_2,
};

void migrate_rows(struct emulator *emulator, int format)
{
    while (++format <= STORE_FORMAT)
        steps[format](emulator);
}
