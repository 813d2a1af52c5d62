/*
 * The command's proxy. It tunnels to the hosts that are passed, through the user's own proxy if there is one, and hands
 * nearly every other connection to drypool unread. So a server never dials out, and each `exec` has its own list.
 */
#include <curl/curl.h>
#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/regex.h"
#include "base/text.h"
#include "exec/warden.h"
#include "wire/fixture.h"

enum {
    CONNECT_SECONDS = 30,
    CHUNK = 64 * 1024,
};

/* Bytes on their way in one direction. */
struct flow {
    char bytes[CHUNK + 1];
    size_t size;
    size_t sent;
    bool ended;
};

struct tunnel {
    int client;
    CURL *far;
    curl_socket_t far_socket;
    struct flow out;
    struct flow back;
};

struct endpoint gate_server(const struct confinement *confinement)
{
    struct endpoint server = {""};

    endpoint_parse(regex_capture(confinement->url, "://(?:[^/]*@)?([^/]*)"),
                   text_starts(confinement->url, "https:") ? HTTPS_PORT : HTTP_PORT, &server);
    return server;
}

static CURLcode dial(struct tunnel *tunnel, const char *url, const char *proxy, const char *no_proxy)
{
    CURL *curl = tunnel->far = curl_easy_init();

    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_PROXY, text_or(proxy, ""));
    curl_easy_setopt(curl, CURLOPT_NOPROXY, text_or(no_proxy, ""));
    curl_easy_setopt(curl, CURLOPT_HTTPPROXYTUNNEL, 1L);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);

    CURLcode outcome = curl_easy_perform(curl);
    return outcome == CURLE_OK ? curl_easy_getinfo(curl, CURLINFO_ACTIVESOCKET, &tunnel->far_socket) : outcome;
}

static bool is_empty(const struct flow *flow)
{
    return flow->sent == flow->size;
}

static void refill(struct flow *flow, size_t size)
{
    flow->sent = 0;
    flow->size = size;
    flow->ended = size == 0;
}

/* These move what they can without waiting. They are false once a side has failed. */
static bool move_out(struct tunnel *tunnel)
{
    struct flow *flow = &tunnel->out;
    size_t sent = 0;

    if (is_empty(flow) && !flow->ended) {
        ssize_t got = recv(tunnel->client, flow->bytes, CHUNK, MSG_DONTWAIT);

        if (got < 0)
            return errno == EAGAIN;
        refill(flow, (size_t)got);
        if (flow->ended)
            shutdown(tunnel->far_socket, SHUT_WR);
    }
    if (is_empty(flow))
        return true;

    /* A server that refuses early stops reading, and its answer must still get back. */
    CURLcode outcome = curl_easy_send(tunnel->far, flow->bytes + flow->sent, flow->size - flow->sent, &sent);
    flow->sent += sent;
    if (outcome != CURLE_OK && outcome != CURLE_AGAIN)
        refill(flow, 0);
    return true;
}

static bool move_back(struct tunnel *tunnel)
{
    struct flow *flow = &tunnel->back;

    while (!flow->ended) {
        size_t got = 0;

        if (is_empty(flow)) {
            CURLcode outcome = curl_easy_recv(tunnel->far, flow->bytes, CHUNK, &got);

            if (outcome != CURLE_OK)
                return outcome == CURLE_AGAIN;
            refill(flow, got);
            if (flow->ended)
                return shutdown(tunnel->client, SHUT_WR) == 0;
        }

        ssize_t sent = send(tunnel->client, flow->bytes + flow->sent, flow->size - flow->sent, MSG_DONTWAIT);
        if (sent < 0)
            return errno == EAGAIN;
        flow->sent += (size_t)sent;
    }
    return true;
}

static short awaited(const struct flow *from_it, const struct flow *to_it)
{
    return (short)((is_empty(from_it) && !from_it->ended ? POLLIN : 0) | (is_empty(to_it) ? 0 : POLLOUT));
}

static void relay(struct tunnel *tunnel)
{
    while (move_out(tunnel) && move_back(tunnel)) {
        struct pollfd sides[] = {
            {tunnel->client, awaited(&tunnel->out, &tunnel->back)},
            {tunnel->far_socket, awaited(&tunnel->back, &tunnel->out)},
        };

        if (tunnel->out.ended && tunnel->back.ended)
            return;
        for (size_t i = 0; i < COUNT(sides); i++)
            sides[i].fd = sides[i].events != 0 ? sides[i].fd : -1;
        poll(sides, COUNT(sides), -1);
    }

    /* A reset stays a reset, as a fault that drops the connection means it. */
    setsockopt(tunnel->client, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
}

/* Reads to the end of a request's head, if that is what comes. Returns the head, or NULL. */
static const char *read_head(struct tunnel *tunnel)
{
    struct flow *flow = &tunnel->out;

    for (ssize_t got; (got = recv(tunnel->client, flow->bytes + flow->size, CHUNK - flow->size, 0)) > 0;) {
        flow->size += (size_t)got;

        const char *head = regex_capture(flow->bytes, "^(.*?\\n\\r?\\n)");
        if (head != NULL || flow->size == CHUNK || !regex_matches(flow->bytes, "^[A-Z]"))
            return head;
    }
    return NULL;
}

/* A request for an http:// URL, as its server wants it. The next on that connection could be for another host. */
static const char *as_last_direct_request(const char *head)
{
    struct strings lines = strings_split(head, '\n');
    struct buffer request = {0};

    buffer_printf(&request, "%s /%s\nConnection: close\r\n", text_head(head, ' '),
                  regex_capture(lines.items[0], "://[^/ ]*/?(.*)"));
    for (size_t i = 1; i + 1 < lines.count; i++) {
        if (!regex_matches(lines.items[i], "(?i)^(?:connection|proxy-[-a-z]+):"))
            buffer_printf(&request, "%s\n", lines.items[i]);
    }
    return buffer_text(&request);
}

static void say(const struct tunnel *tunnel, const char *status)
{
    const char *text = text_printf("HTTP/1.1 %s\r\n\r\n", status);

    send(tunnel->client, text, strlen(text), 0);
}

static CURLcode pass_through(const struct confinement *confinement, struct tunnel *tunnel, const char *head,
                             struct endpoint target)
{
    /* After `drypool env` the user's proxy is drypool itself. */
    const char *proxy = text_equal(confinement->user_proxy, confinement->url) ? NULL : confinement->user_proxy;
    CURLcode outcome = dial(tunnel, text_printf("http://%s", endpoint_text(target)), proxy, confinement->user_no_proxy);
    size_t sent;

    if (outcome != CURLE_OK) {
        note(confinement, NOTE_ALWAYS, "could not reach %s: %s", endpoint_text(target), curl_easy_strerror(outcome));
        return outcome;
    }
    note(confinement, NOTE_PASSED, "%s", endpoint_text(target));
    tunnel->out.sent = strlen(head);
    if (text_starts(head, "CONNECT ")) {
        say(tunnel, "200 Connection established");
        return CURLE_OK;
    }

    const char *request = as_last_direct_request(head);
    return curl_easy_send(tunnel->far, request, strlen(request), &sent);
}

void gate_serve(const struct confinement *confinement, int connection)
{
    struct tunnel *tunnel = NEW(struct tunnel);
    struct endpoint target;

    tunnel->client = connection;
    setsockopt(connection, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));

    const char *head = read_head(tunnel);
    const char *authority = regex_capture(head, "^(?:CONNECT +|[A-Z]+ +http://)([^/?\\s]+)");
    bool named = authority != NULL && endpoint_parse(authority, HTTP_PORT, &target);
    bool passed = named && passes_cover(&confinement->passes, target);

    /* No setting keeps clients from asking these, and they do without. So drypool need not hear of it. */
    if (named && !passed && json_member(fixture("hosts/chatter"), target.host) != NULL) {
        note_refused_host(confinement, NOTE_IF_FAILED, target);
        say(tunnel, "403 drypool does not imitate this host\r\nContent-Length: 0");
        return;
    }

    CURLcode outcome =
        passed ? pass_through(confinement, tunnel, head, target) : dial(tunnel, confinement->url, NULL, NULL);
    if (outcome == CURLE_OK)
        relay(tunnel);
    else
        say(tunnel, text_printf("502 drypool's proxy: %s\r\nContent-Length: 0", curl_easy_strerror(outcome)));
}
