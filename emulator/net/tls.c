/* What all TLS connections share: the certificate, the choice of protocol, and why a handshake failed. */
#include <arpa/inet.h>
#include <string.h>

#include "base/codec.h"
#include "base/heap.h"
#include "base/log.h"
#include "base/random.h"
#include "base/text.h"
#include "net/door.h"
#include "serve/journal.h"

enum {
    RECORD_HEAD = 5,
    HELLO_HEAD = RECORD_HEAD + 4,
    SESSION_ID_AT = 2 + 32, /* In a ClientHello, after the version and the random bytes. */
    EXTENSION_ALPN = 16,
};

/* GnuTLS gives its callbacks no context. */
static struct server *running;

static struct peer *peer_of(gnutls_session_t session)
{
    return &running->peers[gnutls_transport_get_int(session)];
}

/* A client that dials an address sends no name. */
static const char *dialled_host(gnutls_session_t session)
{
    char name[256];
    size_t size = sizeof(name);
    unsigned type;
    struct sockaddr_in local = {0};

    if (gnutls_server_name_get(session, name, &size, &type, 0) == 0)
        return text_lower(name);
    if (peer_of(session)->tunnel != NULL)
        return peer_of(session)->tunnel;
    getsockname(gnutls_transport_get_int(session), (struct sockaddr *)&local, &(socklen_t){sizeof(local)});
    return local.sin_family == AF_INET ? text_copy(inet_ntoa(local.sin_addr)) : "localhost";
}

static uint64_t *trusting_slot(struct server *server, const struct peer *peer)
{
    return &server->trusting[peer->client_kind % COUNT(server->trusting)];
}

/* GnuTLS reads no further than the record that it needs, so what comes after the handshake comes in a later call. */
static ssize_t pull_reply(gnutls_transport_ptr_t transport, void *bytes, size_t room)
{
    int fd = (int)(intptr_t)transport;
    struct peer *peer = &running->peers[fd];
    ssize_t size = recv(fd, bytes, room, 0);

    if (size > 0 && peer->handshake == HANDSHAKE_OFFERED) {
        peer->handshake = HANDSHAKE_ANSWERED;
    } else if (size > 0 && peer->handshake == HANDSHAKE_FINISHED) {
        peer->handshake = HANDSHAKE_NONE;
        *trusting_slot(running, peer) = peer->client_kind;
    }
    running->handshake_waits |= size < 0 && peer->handshake != HANDSHAKE_NONE && peer->handshake != HANDSHAKE_FINISHED;
    return size;
}

/* The host, and the ciphers on offer, which tell one program's TLS from another's. */
static uint64_t kind_of_client(const char *host, const gnutls_datum_t *hello)
{
    size_t at = hello->size > SESSION_ID_AT ? SESSION_ID_AT + 1 + (size_t)hello->data[SESSION_ID_AT] + 2 : SIZE_MAX;
    size_t size = at <= hello->size ? (size_t)(hello->data[at - 2] << 8 | hello->data[at - 1]) : 0;
    bool is_whole = size > 0 && size <= hello->size - at;

    return random_hash(host) ^ (is_whole ? random_hash(base64_encode_bytes((const char *)hello->data + at, size)) : 0);
}

static int note_progress(gnutls_session_t session, unsigned type, UNUSED unsigned when, unsigned incoming,
                         const gnutls_datum_t *message)
{
    struct peer *peer = peer_of(session);

    if (type == GNUTLS_HANDSHAKE_CLIENT_HELLO)
        peer->client_kind = kind_of_client(peer->tunnel, message);
    if (type == GNUTLS_HANDSHAKE_SERVER_HELLO)
        peer->handshake = HANDSHAKE_OFFERED;
    if (type == GNUTLS_HANDSHAKE_FINISHED && incoming)
        peer->handshake = HANDSHAKE_FINISHED;
    return 0;
}

int tls_choose_certificate(gnutls_session_t session, UNUSED const gnutls_datum_t *issuers, UNUSED int issuer_count,
                           UNUSED const gnutls_pk_algorithm_t *algorithms, UNUSED int algorithm_count,
                           gnutls_pcert_st **chain, unsigned *chain_size, gnutls_privkey_t *key)
{
    struct peer *peer = peer_of(session);

    /* libmicrohttpd says nothing of a handshake, and has dropped the session by the time that it reports the close. */
    gnutls_handshake_set_hook_function(session, GNUTLS_HANDSHAKE_ANY, GNUTLS_HOOK_POST, note_progress);
    gnutls_transport_set_pull_function(session, pull_reply);
    if (peer->tunnel == NULL)
        peer->tunnel = heap_copy(dialled_host(session));

    if (peer->has_certificate)
        gnutls_pcert_deinit(&peer->certificate);
    peer->has_certificate = authority_issue(running->authority, dialled_host(session), &peer->certificate, key) == OK;
    *chain = &peer->certificate;
    *chain_size = 1;
    return peer->has_certificate ? 0 : -1;
}

/*
 * Most clients refuse a certificate with an alert. Node and gRPC just leave. So does a client with a connection to
 * spare, but that has used another to the same host.
 */
void tls_note_end(struct server *server, const struct peer *peer)
{
    const char *host = text_or(peer->tunnel, "this server");
    bool is_grpc = peer->channel != NULL;
    bool is_spare = !is_grpc && *trusting_slot(server, peer) == peer->client_kind;

    if (peer->handshake == HANDSHAKE_BEGUN)
        journal_add_failed_handshake(server->emulator->journal, host, "offer");
    else if (peer->handshake == HANDSHAKE_ANSWERED || (peer->handshake != HANDSHAKE_NONE && !is_spare))
        journal_add_failed_handshake(server->emulator->journal, host, is_grpc ? "grpc-trust" : "trust");
}

void tls_open(struct server *server)
{
    running = server;
    if (gnutls_certificate_allocate_credentials(&server->credentials) != 0)
        log_fatal("out of memory");
    gnutls_certificate_set_retrieve_function2(server->credentials, tls_choose_certificate);
}

gnutls_session_t tls_start_http2(struct server *server, int fd)
{
    gnutls_session_t session;

    if (gnutls_init(&session, GNUTLS_SERVER | GNUTLS_NONBLOCK | GNUTLS_NO_SIGNAL) != 0)
        log_fatal("out of memory");
    gnutls_set_default_priority(session);
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, server->credentials);
    gnutls_alpn_set_protocols(session, &(gnutls_datum_t){(unsigned char *)"h2", 2}, 1, 0);
    gnutls_transport_set_int(session, fd);
    return session;
}

static int read_protocols(void *only_http2, unsigned extension, const unsigned char *names, unsigned size)
{
    /* Each name follows its length. */
    if (extension == EXTENSION_ALPN)
        *(bool *)only_http2 =
            memmem(names, size, "\x02h2", 3) != NULL && memmem(names, size, "\x08http/1.1", 9) == NULL;
    return 0;
}

enum hello tls_read_hello(const char *bytes, size_t size)
{
    unsigned char *record = (unsigned char *)bytes;
    size_t whole = size < RECORD_HEAD ? SIZE_MAX : RECORD_HEAD + (size_t)(record[3] << 8 | record[4]);
    bool only_http2 = false;

    if (size < whole)
        return HELLO_PARTIAL;
    if (whole > HELLO_HEAD)
        gnutls_ext_raw_parse(&only_http2, read_protocols,
                             &(gnutls_datum_t){record + HELLO_HEAD, (unsigned)(whole - HELLO_HEAD)},
                             GNUTLS_EXT_RAW_FLAG_TLS_CLIENT_HELLO);
    return only_http2 ? HELLO_HTTP2 : HELLO_HTTP1;
}
