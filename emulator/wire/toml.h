/* TOML 1.0, read into the same trees as JSON. */
#pragma once

#include "wire/json.h"

/*
 * Returns the root table, or NULL with `*fault` set to the cause and its line. A NUL must follow the text. What JSON
 * cannot hold is approximated: dates, times, inf and nan become strings, integers are rounded to doubles, and an
 * escaped NUL becomes U+FFFD. Nesting ends at JSON_MAX_DEPTH.
 */
cJSON *toml_parse(const char *text, size_t size, const char **fault);
