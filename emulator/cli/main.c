#include <stdio.h>
#include <stdlib.h>

#include "base/log.h"
#include "base/text.h"
#include "cli/command.h"

int main(int argc, char **argv)
{
    int status = EXIT_SUCCESS;

    if (argc == 2 && text_equal(argv[1], "--version"))
        puts("drypool " DRYPOOL_VERSION);
    else
        status = command_run(&drypool_command, "drypool", argv + (argc > 0));
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_SUCCESS) {
        log_line("cannot write to standard output");
        return EXIT_FAILURE;
    }
    return status;
}
