/* The hosts and paths that a confined command may reach besides drypool: fixtures/hosts.json, and each --pass. */
#pragma once

#include "wire/pairs.h"

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
};

struct endpoint {
    const char *host; /* In lower case, without brackets or a final dot. */
    int port;         /* 0 for any. */
};

struct passes {
    struct strings cloud_domains; /* The caller gives these. */
    struct endpoint *hosts;
    size_t count;
    struct strings paths; /* Sockets, files and folders, with their links resolved. */
};

/* Reads HOST, HOST:PORT, [ADDRESS]:PORT or a bare IPv6 address. */
bool endpoint_parse(const char *text, int default_port, struct endpoint *endpoint);
NEVER_NULL const char *endpoint_text(struct endpoint endpoint);

/* Takes one value of --pass. Says on stderr why it cannot. */
MUST_CHECK enum result passes_add(struct passes *passes, const char *text);

/* Whether the proxy tunnels to it. */
bool passes_cover(const struct passes *passes, struct endpoint endpoint);

/* Whether it is an API that acts on real accounts, which no option lets through. */
bool passes_bar(const struct passes *passes, const char *host);

/* "; to allow it: --pass HOST:PORT", or "" where that would be refused. */
NEVER_NULL const char *passes_advice(const struct passes *passes, const char *authority);
