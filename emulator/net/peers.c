/* Sorts new sockets by their first bytes, answers CONNECT, and lets refused senders finish. */
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/cidr.h"
#include "base/heap.h"
#include "base/regex.h"
#include "net/door.h"
#include "net/http2.h"
#include "pools/cluster.h"
#include "serve/dispatch.h"
#include "serve/journal.h"

#define CONNECT "CONNECT "
#define PATIENCE (30 * SECOND)

enum {
    TLS_HANDSHAKE = 0x16,
    LONGEST_CONNECT = 16 * 1024,
};

static void forget(struct peer *peer)
{
    if (peer->has_certificate)
        gnutls_pcert_deinit(&peer->certificate);
    free(peer->tunnel);
    *peer = (struct peer){PEER_NONE};
}

void peer_hang_up(struct server *server, int fd)
{
    epoll_ctl(server->epoll, EPOLL_CTL_DEL, fd, NULL);
    tls_note_end(server, &server->peers[fd]);
    forget(&server->peers[fd]);
    close(fd);
}

static bool watch(struct server *server, int fd, struct peer peer, uint32_t events)
{
    if (fd >= server->peer_limit ||
        epoll_ctl(server->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){events, {.fd = fd}}) != 0) {
        close(fd);
        return false;
    }
    forget(&server->peers[fd]);
    server->peers[fd] = peer;
    server->highest_peer = (int)most(server->highest_peer, fd);
    return true;
}

void peers_accept(struct server *server)
{
    for (int fd; (fd = accept4(server->listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC)) >= 0;) {
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

        /* Edge-triggered, or half a header that is only peeked at would spin the loop. */
        watch(server, fd, (struct peer){PEER_UNDECIDED, moment_monotonic() + PATIENCE}, EPOLLIN | EPOLLRDHUP | EPOLLET);
    }
}

/* Closing a socket with unread data resets it, and the client may then lose the answer that it was sent. */
void peer_on_closing(struct server *server, int fd)
{
    int unread = 0;
    bool still_sending = server->peers[fd].refused_early || (ioctl(fd, FIONREAD, &unread) == 0 && unread > 0);
    int copy = still_sending ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;

    tls_note_end(server, &server->peers[fd]);
    forget(&server->peers[fd]);
    if (copy >= 0 && watch(server, copy, (struct peer){PEER_DRAINING, moment_monotonic() + PATIENCE}, EPOLLIN))
        shutdown(copy, SHUT_WR);
}

bool peer_may_reach(struct server *server, const char *authority)
{
    struct emulator *emulator = server->emulator;
    struct request *named = request_new("CONNECT", "/", NULL);

    request_set_authority(named, authority);
    if (emulator_cloud_of_host(emulator, named->host) != NULL || cidr_contains(CLUSTER_ADDRESS_RANGE, named->host))
        return true;
    if ((emulator_is_own_host(emulator, named->host) || emulator_host_prefix(emulator, named->host) != NULL) &&
        text_equal(text_tail(authority, ':'), text_int(emulator->port)))
        return true;
    journal_add_refused_host(emulator->journal, authority);
    return false;
}

const char *peer_refusal_text(const char *authority)
{
    return text_printf("DrypoolNotImplemented: drypool does not imitate %s, and forwards nothing.%s",
                       text_printable(text_cut(authority, 300)), not_imitated_advice(text_head(authority, ':')));
}

static void say(int fd, const char *text)
{
    send(fd, text, strlen(text), MSG_NOSIGNAL);
}

static void refuse_tunnel(struct server *server, int fd, const char *authority)
{
    const char *text = peer_refusal_text(authority);

    /* Clients show the reason phrase and not the body, so it says all. */
    say(fd, text_printf("HTTP/1.1 403 %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
                        "X-Drypool-Rule: request.not-imitated\r\nConnection: close\r\n\r\n%s\n",
                        text, strlen(text) + 1, text));
    epoll_ctl(server->epoll, EPOLL_CTL_DEL, fd, NULL);
    peer_on_closing(server, fd);
    close(fd);
}

static void open_tunnel(struct server *server, int fd, char *head, size_t size)
{
    const char *authority = text_lower(text_or(regex_capture(head, "^CONNECT +([^ \\r\\n]+)"), ""));

    if (recv(fd, head, size, 0) != (ssize_t)size || !peer_may_reach(server, authority)) {
        refuse_tunnel(server, fd, authority);
        return;
    }
    say(fd, "HTTP/1.1 200 Connection established\r\n\r\n");
    server->peers[fd].tunnel = heap_copy(text_head(authority, ':'));
    peer_on_readable(server, fd); /* A tunnel may carry TLS or plain HTTP. */
}

static void hand_over(struct server *server, int fd, struct MHD_Daemon *daemon)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof(address);

    getpeername(fd, (struct sockaddr *)&address, &size);
    epoll_ctl(server->epoll, EPOLL_CTL_DEL, fd, NULL);
    server->peers[fd].state = PEER_SERVED;
    server->stirred = true;

    /* On failure libmicrohttpd has closed the socket. */
    if (MHD_add_connection(daemon, fd, (struct sockaddr *)&address, size) != MHD_YES)
        forget(&server->peers[fd]);
}

static bool may_be(const char *head, size_t size, const char *start)
{
    return strncmp(head, start, (size_t)least((long long)size, (long long)strlen(start))) == 0;
}

/* Each waits while the first bytes could still go either way. */
static void serve_secure(struct server *server, int fd, const char *head, size_t size)
{
    enum hello hello = tls_read_hello(head, size);

    if (hello == HELLO_PARTIAL && size < LONGEST_CONNECT)
        return;
    server->peers[fd].handshake = HANDSHAKE_BEGUN;
    if (hello == HELLO_HTTP2)
        channel_open(server, fd, true);
    else
        hand_over(server, fd, server->secure);
}

static void serve_plain(struct server *server, int fd, const char *head, size_t size)
{
    if (!may_be(head, size, HTTP2_PREFACE))
        hand_over(server, fd, server->plain);
    else if (size >= strlen(HTTP2_PREFACE))
        channel_open(server, fd, false);
}

static void decide(struct server *server, int fd)
{
    char head[LONGEST_CONNECT + 1];
    ssize_t size = recv(fd, head, LONGEST_CONNECT, MSG_PEEK);

    if (size <= 0) {
        if (size == 0 || errno != EAGAIN)
            peer_hang_up(server, fd);
        return;
    }
    head[size] = '\0';
    if (server->peers[fd].tunnel != NULL || !may_be(head, (size_t)size, CONNECT)) {
        (head[0] == TLS_HANDSHAKE ? serve_secure : serve_plain)(server, fd, head, (size_t)size);
        return;
    }

    const char *whole = regex_capture(head, "^(.*?\\n\\r?\\n)");
    if (whole != NULL)
        open_tunnel(server, fd, head, strlen(whole));
    else if (size == LONGEST_CONNECT)
        peer_hang_up(server, fd);
}

static void drain(struct server *server, int fd)
{
    /* On a TCP socket, MSG_TRUNC discards without copying. */
    ssize_t size = recv(fd, NULL, HTTP_MAX_BODY, MSG_TRUNC);

    if (size == 0 || (size < 0 && errno != EAGAIN))
        peer_hang_up(server, fd);
}

void peer_on_readable(struct server *server, int fd)
{
    if (server->peers[fd].state == PEER_UNDECIDED)
        decide(server, fd);
    else if (server->peers[fd].state == PEER_DRAINING)
        drain(server, fd);
    else if (server->peers[fd].state == PEER_HTTP2)
        channel_on_ready(server, server->peers[fd].channel);
}

void peers_expire(struct server *server, long long now)
{
    for (int fd = 0; fd <= server->highest_peer; fd++) {
        const struct peer *peer = &server->peers[fd];

        if ((peer->state == PEER_UNDECIDED || peer->state == PEER_DRAINING) && peer->deadline <= now)
            peer_hang_up(server, fd);
    }
}
