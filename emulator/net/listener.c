#include "net/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "base/text.h"

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
};

static bool parse(const char *spec, union address *address, struct listener *listener)
{
    const char *port_text = text_tail(spec, ':');
    long long port = -1;

    if (port_text == spec || !text_to_int(port_text, &port) || port < 0 || port > 65535)
        return false;

    const char *host = text_slice(spec, (size_t)(port_text - spec) - 1);
    listener->address = text_equal(host, "localhost") ? "127.0.0.1" : host;
    if (*host == '[' && text_ends(host, "]")) {
        address->v6 = (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)};
        if (inet_pton(AF_INET6, text_head(host + 1, ']'), &address->v6.sin6_addr) != 1)
            return false;
        listener->loopback = IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr);
        listener->wildcard = IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
        return true;
    }
    address->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    if (inet_pton(AF_INET, listener->address, &address->v4.sin_addr) != 1)
        return false;
    listener->loopback = ntohl(address->v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    listener->wildcard = address->v4.sin_addr.s_addr == INADDR_ANY;
    return true;
}

enum result listener_open(const char *spec, struct listener *listener)
{
    union address address;
    socklen_t size = sizeof(address);

    if (!parse(spec, &address, listener))
        return log_failure("--listen takes ADDRESS:PORT, such as 127.0.0.1:4680, not '%s'", spec);

    int fd = socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(fd, &address.any, size) != 0 || listen(fd, SOMAXCONN) != 0 || getsockname(fd, &address.any, &size) != 0) {
        log_line("cannot listen on %s: %s", spec, strerror(errno));
        close(fd);
        return FAILED;
    }
    listener->fd = fd;
    listener->port = ntohs(address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
    return OK;
}
