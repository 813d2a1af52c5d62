/*
 * Scenarios: faults, limits, catalog additions and what already exists, from a file, the program itself or the control
 * API. fixtures/scenarios/schema.json gives their form.
 *
 * A scenario is taken whole or not at all. On failure `*fault` names the place and the cause.
 */
#pragma once

#include "serve/emulator.h"

/* For --scenario: a built-in one or a file. It runs a transaction of its own. */
MUST_CHECK enum result scenario_load(struct emulator *emulator, const char *name_or_path, const char **fault);

/* The rest work inside the caller's transaction. In each, a NULL tenant means every tenant. */

/*
 * Adds one entry of a list, as it came through the control API. Returns
 * {faults: [its faults' ids], warnings: [entries that look like mistakes, if any]}, or NULL.
 */
cJSON *scenario_add(struct emulator *emulator, const cJSON *entry, const char *list, const char *tenant,
                    const char **fault);

/* As scenario_add() for a whole document in YAML or JSON. A NUL must follow the text. */
cJSON *scenario_add_text(struct emulator *emulator, const char *text, size_t size, const char *tenant,
                         const char **fault);

/* Which conditions are meant. Members that are NULL leave it open. */
struct selection {
    const char *list;
    const char *tenant;   /* Only entries that are limited to it. */
    const char *scenario; /* Only entries that came with the scenario of this name. */
};

/* What `existing` made stays: it is state like any other. */
void scenario_lift(struct emulator *emulator, struct selection selection);

/* Undoes the last lift that was not limited to a tenant. Returns what scenario_add() does. */
cJSON *scenario_put_back(struct emulator *emulator, const char **fault);

/* How many entries that would bring back. */
int scenario_count_lifted(const struct emulator *emulator);

/* [{name, use}]: those of --scenario, with the built-in ones that each uses. */
NEVER_NULL cJSON *scenario_own(const struct emulator *emulator);

/* Puts one of them in force again, without its `existing`. Returns what scenario_add() does. */
cJSON *scenario_apply_own(struct emulator *emulator, const char *name, const char **fault);

/* After the state was cleared: lifts what was added since the start, and loads --scenario afresh. */
void scenario_reset(struct emulator *emulator, const char *tenant);

/* The conditions and faults in force, as a scenario that would set them again. */
NEVER_NULL cJSON *scenario_export(const struct emulator *emulator);

/* [{name, tenant}]: the named scenarios of which something is in force. */
NEVER_NULL cJSON *scenario_active(const struct emulator *emulator);

/* [{name, about, source}] */
NEVER_NULL cJSON *scenario_built_ins(void);

/* The YAML of a built-in scenario; or NULL, with `*fault` set. */
const char *scenario_text(const char *name, const char **fault);

NEVER_NULL cJSON *scenario_schema(void);

/* One entry of a list as scenario_add() would put it in force; or NULL, with `*fault` set. Changes nothing. */
const cJSON *scenario_check(struct emulator *emulator, const cJSON *entry, const char *list, const char *tenant,
                            const char **fault);
