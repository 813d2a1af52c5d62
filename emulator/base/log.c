#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

void log_line(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    fprintf(stderr, "drypool: %s\n", text_printable(text_vprintf(format, args)));
    va_end(args);
}

enum result log_failure(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    log_line("%s", text_vprintf(format, args));
    va_end(args);
    return FAILED;
}

void log_fatal(const char *format, ...)
{
    va_list args;

    /* Allocates nothing: memory may be what ran out. */
    va_start(args, format);
    fputs("drypool: fatal: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    abort();
}
