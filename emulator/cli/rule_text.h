/* Rules in words: for the terminal, and as docs/rules.md. */
#pragma once

#include "base/list.h"

NEVER_NULL const char *rule_explanation(const char *id);
NEVER_NULL const char *rule_reference(struct strings ids);
