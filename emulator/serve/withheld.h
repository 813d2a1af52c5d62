/* What a snapshot leaves out, unless it is asked for secrets. */
#pragma once

#include "serve/emulator.h"
#include "serve/hidden.h"

/* A document whose kind starts with this is secret as a whole, such as an object that may be a Terraform state. */
#define PRIVATE_KINDS "private."

struct withheld {
    const struct emulator *emulator;
    struct hidden *confided; /* NULL if there are none. */
    struct strings notes;    /* What was left out of where: a line for each document, up to a limit. */
    int unnoted;
};

NEVER_NULL struct withheld *withheld_new(const struct emulator *emulator, struct records documents);

/* An id, alias or scope, with another name in place of a secret one. `withheld` and `id` may be NULL. */
const char *withhold_id(const struct withheld *withheld, const char *id);

/* The JSON text of a document or operation without its secrets; NULL if nothing of it may be shown. */
const char *withhold(struct withheld *withheld, const char *kind, const char *id, const char *text);

/* The notes as an array, with a last one that counts the rest. */
NEVER_NULL cJSON *withheld_notes(const struct withheld *withheld);
