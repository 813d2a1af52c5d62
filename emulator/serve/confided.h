/* The hidden values that templates have passed on. Wherever one turns up later, journals and snapshots withhold it. */
#pragma once

#include "serve/call.h"
#include "serve/hidden.h"

/* Records those of `hidden` that `value` shows where no field's name gives them away. */
void confide(struct call *call, const struct hidden *hidden, const cJSON *value);

/* Each in every spelling that is looked for; NULL if there are none. A NULL tenant means all. */
struct hidden *confided_secrets(struct store *store, const char *tenant);
