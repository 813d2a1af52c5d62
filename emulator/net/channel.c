/* The sockets that speak HTTP/2, with or without TLS. libmicrohttpd never sees them. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include "base/heap.h"
#include "base/moment.h"
#include "net/door.h"
#include "net/http2.h"

enum {
    RECORD_SIZE = 16 * 1024, /* The most that TLS puts in one, so that none is left half read. */
    BLOCKED = -2,
};

struct channel {
    int fd;
    gnutls_session_t tls; /* NULL for plain HTTP/2. */
    bool shaking_hands;
    struct http2 *http2;
    const char *unsent;
    size_t unsent_size;
    long long idle_by;
    long long due;
    struct channel *next;
};

static ssize_t outcome(const struct channel *channel, ssize_t result)
{
    bool blocked = channel->tls != NULL ? !gnutls_error_is_fatal((int)result) : errno == EAGAIN;

    return result >= 0 ? result : blocked ? BLOCKED : -1;
}

/* Returns false once the connection is over. */
static bool flush(struct channel *channel)
{
    while (channel->unsent_size > 0 || (channel->unsent_size = http2_output(channel->http2, &channel->unsent)) > 0) {
        ssize_t sent = outcome(channel, channel->tls != NULL
                                            ? gnutls_record_send(channel->tls, channel->unsent, channel->unsent_size)
                                            : send(channel->fd, channel->unsent, channel->unsent_size, MSG_NOSIGNAL));
        if (sent <= 0)
            return sent == BLOCKED;
        channel->unsent += sent;
        channel->unsent_size -= (size_t)sent;
    }
    return !http2_is_over(channel->http2);
}

/* One read a turn, so that a flood on one socket leaves time for the others. */
static bool take_input(struct channel *channel, long long now)
{
    char bytes[RECORD_SIZE];
    ssize_t size = outcome(channel, channel->tls != NULL ? gnutls_record_recv(channel->tls, bytes, sizeof(bytes))
                                                         : recv(channel->fd, bytes, sizeof(bytes), 0));
    if (size <= 0)
        return size == BLOCKED;
    channel->idle_by = now + IDLE_SECONDS * SECOND;
    http2_receive(channel->http2, bytes, (size_t)size, now);
    return true;
}

static bool shake_hands(struct channel *channel)
{
    ssize_t result = outcome(channel, gnutls_handshake(channel->tls));

    channel->shaking_hands = result != 0;
    return result != -1;
}

static void close_channel(struct server *server, struct channel *channel)
{
    struct channel **link = &server->channels;

    while (*link != channel)
        link = &(*link)->next;
    *link = channel->next;
    http2_close(channel->http2);
    if (channel->tls != NULL)
        gnutls_deinit(channel->tls);
    peer_hang_up(server, channel->fd);
    free(channel);
}

/* Nothing is read while output waits, so a client that does not read cannot pile answers up. */
static void carry_on(struct server *server, struct channel *channel, bool alive, long long now)
{
    channel->due = http2_attend(channel->http2, now);
    if (!alive || now >= channel->idle_by || (!channel->shaking_hands && !flush(channel))) {
        close_channel(server, channel);
        return;
    }

    bool writing = channel->shaking_hands ? gnutls_record_get_direction(channel->tls) : channel->unsent_size > 0;
    epoll_ctl(server->epoll, EPOLL_CTL_MOD, channel->fd,
              &(struct epoll_event){writing ? EPOLLOUT : EPOLLIN, {.fd = channel->fd}});
}

void channel_on_ready(struct server *server, struct channel *channel)
{
    long long now = moment_monotonic();
    bool alive = channel->shaking_hands ? shake_hands(channel) : channel->unsent_size > 0 || take_input(channel, now);

    carry_on(server, channel, alive, now);
}

void channel_open(struct server *server, int fd, bool tls)
{
    struct channel *channel = HEAP_NEW(struct channel);

    *channel = (struct channel){fd,
                                tls ? tls_start_http2(server, fd) : NULL,
                                tls,
                                http2_open(server->emulator, &server->uploads_spent),
                                .idle_by = moment_monotonic() + IDLE_SECONDS * SECOND,
                                .next = server->channels};
    server->channels = channel;
    server->peers[fd].state = PEER_HTTP2;
    server->peers[fd].channel = channel;
    channel_on_ready(server, channel);
}

long long channels_attend(struct server *server, long long now)
{
    long long soonest = LLONG_MAX;

    for (struct channel *channel = server->channels, *next; channel != NULL; channel = next) {
        next = channel->next;
        if (now >= channel->idle_by)
            close_channel(server, channel);
        else if (now >= channel->due)
            carry_on(server, channel, true, now);
    }
    for (const struct channel *channel = server->channels; channel != NULL; channel = channel->next)
        soonest = least(soonest, channel->due);
    return soonest;
}
