/*
 * Brings the rows of an older format (store/format.h) up to today's. State folders and snapshots both come this way,
 * inside one transaction. Nothing outside of this folder knows an old format.
 */
#pragma once

#include "serve/call.h"

void migrate_rows(struct emulator *emulator, int format);

/* One file a step. */
void migrate_to_2(struct emulator *emulator);
