/*
 * The facts under fixtures/, each parsed on first use and then kept.
 *
 * fixtures/catalog/aks.json, with the member "regions" and the table "machines", gives the paths "catalog/aks/regions"
 * and "catalog/aks/machines/NAME". Values are shared: never change one.
 */
#pragma once

#include "wire/json.h"

/* NULL if there is no such entry. A row's `string` is its key, as the fixture spells it. */
PRINTF(1) const cJSON *fixture(const char *path_format, ...);
PRINTF(1) const cJSON *fixture_nocase(const char *path_format, ...);

/* The keys of a table, in order: fixture_keys("catalog/aks/machines"). */
PRINTF(1) struct strings fixture_keys(const char *path_format, ...);
