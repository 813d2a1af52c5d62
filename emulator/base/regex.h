/* Perl-compatible regular expressions. A pattern that does not compile matches nothing. */
#pragma once

#include "base/base.h"

/* Whether `pattern` is found anywhere in `text`. Anchor it with ^ and $, which ignore line ends. */
bool regex_matches(const char *text, const char *pattern);

/* What the first group matched, or NULL. A dot also matches a line end. */
char *regex_capture(const char *text, const char *pattern);

/* Why `pattern` does not compile, or NULL if it does. */
const char *regex_fault(const char *pattern);
