/* Holds an answer against what a case expects. Each function gives the first mismatch, or NULL. */
#pragma once

#include "wire/http.h"
#include "wire/json.h"

/* `got` is NULL if it is missing. `place` names it in the message. */
const char *case_match_value(const cJSON *want, const cJSON *got, const char *place);

/* The ids of rules and warnings are compared only if `is_drypool`. */
const char *case_match_answer(const cJSON *expect, const struct response *answer, bool is_drypool);

/* The value at "json:a.b.0", "header:Name" or "regex:(...)"; NULL if there is none. */
cJSON *case_extract(const char *source, const struct response *answer);
