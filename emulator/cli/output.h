/* The end of a command that asks a running server one thing. Both return the exit status. */
#pragma once

#include "net/client.h"

/* Writes to a file that only its owner may read, or for NULL and "-" to standard output. */
int output_write(const char *path, const char *text);

/* Says why the client's last call failed. */
int output_fault(const struct client *client);
