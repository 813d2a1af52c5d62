#include "cli/conform_cases.h"
#include "cli/conform_client.h"

const struct command command_conform = {
    .name = "conform",
    .summary = "Run cases against an emulator, or grade a provisioning client",
    .subcommands = (const struct command *const[]){&conform_cases, &conform_client, NULL},
};
