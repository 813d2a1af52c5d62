/* The one listening socket. */
#pragma once

#include "base/base.h"

struct listener {
    int fd;
    const char *address; /* As in a URL: "127.0.0.1", "[::1]". */
    int port;
    bool loopback;
    bool wildcard;
};

/* Listens on ADDRESS:PORT; port 0 picks a free one. Says on stderr why it cannot. */
MUST_CHECK enum result listener_open(const char *spec, struct listener *listener);
