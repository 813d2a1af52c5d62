/* Key Vault, beyond the vault itself, which is in the generic store. */
#pragma once

#include "serve/call.h"

extern const struct service vault_service;

extern const struct route vault_management_routes[];

/* NULL if there is no such secret. */
const cJSON *vault_secret_value(struct call *call, const char *vault, const char *name);

/* Removes the secrets and keys of the vault with that name. */
void vault_empty(struct call *call, const char *name);
