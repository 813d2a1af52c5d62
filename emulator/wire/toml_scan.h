/* The tokens of TOML: blanks, strings and scalars. Private to wire/toml.c. */
#pragma once

#include "wire/json.h"

struct toml_scanner {
    const char *at;
    const char *fault;
};

/* Records the first fault. Returns NULL, so that a reader can end in it. */
void *toml_fail(struct toml_scanner *scanner, const char *fault);

/* Moves past `token` if it comes next. */
bool toml_take(struct toml_scanner *scanner, const char *token);
bool toml_take_line_end(struct toml_scanner *scanner);
void toml_skip_blanks(struct toml_scanner *scanner);

/* Also skips a comment. A control character ends one early, and then trips whoever reads on. */
void toml_skip_blanks_and_comment(struct toml_scanner *scanner);

/* One part of a dotted key, bare or quoted. */
const char *toml_scan_key(struct toml_scanner *scanner);

/* Any value but an array or table. */
cJSON *toml_scan_scalar(struct toml_scanner *scanner);
