/* drypool's own words, on stderr. Control characters are escaped, so users' text cannot forge a line. */
#pragma once

#include "base/base.h"

/* Prints "drypool: " and one line. */
PRINTF(1) void log_line(const char *format, ...);

/* As log_line(). Always returns FAILED. */
PRINTF(1) enum result log_failure(const char *format, ...);

/* For a broken invariant or exhausted memory, never for bad input. */
_Noreturn PRINTF(1) void log_fatal(const char *format, ...);
