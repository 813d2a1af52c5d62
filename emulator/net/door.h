/* What the parts of the front door share. Private to net/. */
#pragma once

#include <gnutls/gnutls.h>
#include <microhttpd.h>

#include "base/arena.h"
#include "net/server.h"
#include "net/waiting.h"

enum {
    IDLE_SECONDS = 300,
};

/* What is known about a socket, by its descriptor. */
struct peer {
    enum {
        PEER_NONE,
        PEER_UNDECIDED, /* Its first bytes have not yet shown what it speaks. */
        PEER_SERVED,    /* libmicrohttpd has it. */
        PEER_HTTP2,     /* Its `channel` has it. */
        PEER_DRAINING,  /* Answered and half closed, but still sending. */
    } state;
    long long deadline;
    char *tunnel; /* The host of its CONNECT, or else of its handshake. */
    struct channel *channel;
    enum {
        HANDSHAKE_NONE, /* Or the client has gone on after it. */
        HANDSHAKE_BEGUN,
        HANDSHAKE_OFFERED, /* drypool has sent its certificate. */
        HANDSHAKE_ANSWERED,
        HANDSHAKE_FINISHED,
    } handshake;
    uint64_t client_kind;
    bool refused_early;
    bool has_certificate;
    gnutls_pcert_st certificate;
};

struct server {
    struct emulator *emulator;
    struct authority *authority;
    int listener;
    int epoll;
    struct MHD_Daemon *plain;
    struct MHD_Daemon *secure;
    gnutls_certificate_credentials_t credentials;
    struct channel *channels;
    struct peer *peers;
    int peer_limit;
    int highest_peer;
    uint64_t trusting[4096]; /* Each `client_kind` that has gone on after a handshake, until another takes its place. */
    size_t uploads_spent;
    struct waiting waiting;
    bool stirred;         /* The daemons have work that no socket will announce. */
    bool handshake_waits; /* For its client, as of the last turn. */
};

/* peers.c: sockets before libmicrohttpd gets them, and after. */
void peers_accept(struct server *server);
void peer_on_readable(struct server *server, int fd);
void peer_on_closing(struct server *server, int fd);
void peer_hang_up(struct server *server, int fd);
void peers_expire(struct server *server, long long now);

/* Whether a proxy request for HOST:PORT is drypool's to answer. If not, it goes in the journal. */
bool peer_may_reach(struct server *server, const char *authority);
NEVER_NULL const char *peer_refusal_text(const char *authority);

/* exchange.c: libmicrohttpd's callbacks for one request. */
void *exchange_open(void *server, const char *url, struct MHD_Connection *connection);
enum MHD_Result exchange_step(void *server, struct MHD_Connection *connection, const char *path, const char *method,
                              const char *version, const char *upload, size_t *upload_size, void **state);
void exchange_close(void *server, struct MHD_Connection *connection, void **state, enum MHD_RequestTerminationCode why);

/* tls.c */
void tls_open(struct server *server);
gnutls_certificate_retrieve_function2 tls_choose_certificate;
gnutls_session_t tls_start_http2(struct server *server, int fd);

/* Journals the peer's handshake, if that failed. */
void tls_note_end(struct server *server, const struct peer *peer);

enum hello {
    HELLO_PARTIAL,
    HELLO_HTTP1, /* It offers HTTP/1.1, or names no protocol. */
    HELLO_HTTP2,
};

enum hello tls_read_hello(const char *bytes, size_t size);

/* channel.c: the sockets that speak HTTP/2. */
void channel_open(struct server *server, int fd, bool tls);
void channel_on_ready(struct server *server, struct channel *channel);

/* Does what is due by `now`, and returns when to call again. LLONG_MAX closes them all. */
long long channels_attend(struct server *server, long long now);
