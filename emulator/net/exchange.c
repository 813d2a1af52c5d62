/* One request and its answer, between libmicrohttpd and the dispatcher. */
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/heap.h"
#include "base/moment.h"
#include "net/door.h"
#include "net/upload.h"
#include "serve/dispatch.h"

#define SNAPSHOT_PATH "/_drypool/snapshot"

enum {
    STREAM_BLOCK = 16 * 1024,
    STALLED_WATCHER_SECONDS = 30,
};

struct exchange {
    struct waiter waiter;
    struct server *server;
    struct MHD_Connection *connection;
    int fd;
    struct arena arena;
    const char *url;
    struct request *request;
    size_t header_size;
    struct upload body;
    struct response *response;
    struct response remnant; /* Stands in for it once the arena has gone. */
    bool hung_up;

    struct arena chunk_arena; /* What a stream gave and the client has not yet taken. */
    struct buffer chunk;
    size_t chunk_sent;
    bool stream_ended;
};

/*
 * libmicrohttpd goes on to list the query's fields in the connection's memory, and never answers if they do not fit.
 * drypool parses its own copy, so it leaves none. `url` is in the connection's read buffer, which is writable.
 */
static void hide_query(const char *url)
{
    char *mark = strchr(url, '?');

    if (mark != NULL)
        mark[1] = '\0';
}

void *exchange_open(void *server, const char *url, struct MHD_Connection *connection)
{
    struct exchange *exchange = HEAP_NEW(struct exchange);

    *exchange = (struct exchange){.server = server, .connection = connection};
    exchange->body.spent = &exchange->server->uploads_spent;
    exchange->fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;

    /* Only here is the URL still as it was sent: libmicrohttpd goes on to decode it, %2F and all. */
    struct arena *outer = arena_enter(&exchange->arena);
    exchange->url = text_copy(url);
    arena_enter(outer);
    hide_query(url);
    return exchange;
}

void exchange_close(UNUSED void *server, UNUSED struct MHD_Connection *connection, void **state,
                    UNUSED enum MHD_RequestTerminationCode why)
{
    struct exchange *exchange = *state;

    if (exchange == NULL)
        return;
    if (exchange->response != NULL && exchange->response->stream != NULL)
        exchange->response->stream->close(exchange->response->stream);
    arena_release(&exchange->chunk_arena);
    arena_release(&exchange->arena);
    upload_release(&exchange->body);
    free(exchange);
    *state = NULL;
}

static void resume(struct waiter *waiter, bool hung_up)
{
    struct exchange *exchange = (struct exchange *)waiter;

    exchange->hung_up = hung_up;
    exchange->response->delay = 0;
    exchange->server->stirred = true;
    MHD_resume_connection(exchange->connection);
}

static void wait_for(struct exchange *exchange, struct topic *topic, long long until)
{
    exchange->waiter = (struct waiter){resume, exchange->fd, until, topic};
    waiting_add(&exchange->server->waiting, &exchange->waiter);
    MHD_suspend_connection(exchange->connection);
}

static enum MHD_Result add_header(void *context, UNUSED enum MHD_ValueKind kind, const char *name, const char *value)
{
    struct exchange *exchange = context;

    pairs_add(&exchange->request->headers, name, value);
    exchange->header_size += strlen(name) + text_length(value) + strlen(": \r\n");
    return MHD_YES;
}

static void note_too_large(struct exchange *exchange)
{
    exchange->request->too_large = text_printf("%zu MiB of body", exchange->body.limit >> 20);
}

static void read_head(struct exchange *exchange, const char *method)
{
    struct request *request = exchange->request = request_new(method, exchange->url, NULL);
    long long declared = 0;

    exchange->header_size = strlen(exchange->url);
    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, add_header, exchange);
    if (*exchange->url == '/')
        request_set_authority(request,
                              text_or(request_header(request, "Host"), exchange->server->peers[exchange->fd].tunnel));
    request->from_network = true;
    request->arrived = moment_monotonic();
    request->tls = MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_GNUTLS_SESSION) != NULL;

    text_to_int(request_header(request, "Content-Length"), &declared);
    exchange->body.limit = HTTP_MAX_BODY;
    if (text_equal(text_head(request->target, '?'), SNAPSHOT_PATH))
        exchange->body.limit = UPLOAD_BUDGET;
    else if (declared > HTTP_MAX_BODY || request_header(request, "Transfer-Encoding") != NULL)
        exchange->body.limit = dispatch_body_limit(exchange->server->emulator, request);
    if ((size_t)declared > exchange->body.limit)
        note_too_large(exchange);
    if (exchange->header_size > HTTP_MAX_HEADERS)
        request->too_large = "64 KiB of headers";
}

static void read_body(struct exchange *exchange, const char *bytes, size_t size)
{
    enum upload_outcome outcome = upload_add(&exchange->body, bytes, size);

    if (outcome == UPLOAD_PAST_LIMIT)
        note_too_large(exchange);
    if (outcome == UPLOAD_PAST_BUDGET)
        exchange->request->too_large = text_printf("%d MiB of bodies arriving at once", UPLOAD_BUDGET >> 20);
}

static struct response *respond(struct exchange *exchange)
{
    struct request *request = exchange->request;

    /* A client that uses HTTP_PROXY sends the whole URL. */
    if (*exchange->url != '/' && !peer_may_reach(exchange->server, request->authority)) {
        struct response *refusal = NEW(struct response);

        refusal->status = MHD_HTTP_FORBIDDEN;
        response_add_header(refusal, "X-Drypool-Rule", "request.not-imitated");
        response_set_body(refusal, "text/plain", peer_refusal_text(request->authority));
        return refusal;
    }
    request->body = exchange->body.bytes != NULL ? exchange->body.bytes : "";
    request->body_size = exchange->body.size;
    return dispatch(exchange->server->emulator, request);
}

static void pull_chunk(struct exchange *exchange)
{
    struct stream *stream = exchange->response->stream;

    arena_release(&exchange->chunk_arena);
    exchange->chunk = (struct buffer){0};
    exchange->chunk_sent = 0;

    struct arena *outer = arena_enter(&exchange->chunk_arena);
    exchange->stream_ended = !stream->pull(stream, &exchange->chunk);
    arena_enter(outer);
}

static ssize_t read_stream(void *context, UNUSED uint64_t position, char *out, size_t room)
{
    struct exchange *exchange = context;
    struct stream *stream = exchange->response->stream;

    if (exchange->hung_up)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (exchange->chunk_sent == exchange->chunk.size && !exchange->stream_ended)
        pull_chunk(exchange);

    size_t size = (size_t)least((long long)room, (long long)(exchange->chunk.size - exchange->chunk_sent));
    if (size > 0) {
        memcpy(out, exchange->chunk.data + exchange->chunk_sent, size);
        exchange->chunk_sent += size;
        return (ssize_t)size;
    }
    if (exchange->stream_ended) {
        MHD_set_connection_option(exchange->connection, MHD_CONNECTION_OPTION_TIMEOUT, IDLE_SECONDS);
        return MHD_CONTENT_READER_END_OF_STREAM;
    }
    arena_release(&exchange->chunk_arena);
    wait_for(exchange, stream->topic, stream->deadline);
    return 0;
}

/* A watch can last for hours, and serving its request may have taken a great deal of memory. */
static void keep_only_stream(struct exchange *exchange)
{
    exchange->remnant = (struct response){.stream = exchange->response->stream};
    exchange->response = &exchange->remnant;
    exchange->request = NULL;
    exchange->url = NULL;
    arena_release(&exchange->arena);
}

static enum MHD_Result send_response(struct exchange *exchange)
{
    const struct response *response = exchange->response;
    struct MHD_Response *answer;

    if (response->drop)
        return MHD_NO;
    if (response->stream != NULL) {
        MHD_set_connection_option(exchange->connection, MHD_CONNECTION_OPTION_TIMEOUT, STALLED_WATCHER_SECONDS);
        answer = MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK, read_stream, exchange, NULL);
    } else {
        answer = MHD_create_response_from_buffer(response->body_size, (void *)response->body, MHD_RESPMEM_PERSISTENT);
    }
    if (answer == NULL)
        return MHD_NO;
    for (size_t i = 0; i < response->headers.count; i++)
        MHD_add_response_header(answer, response->headers.items[i].name, response->headers.items[i].value);

    enum MHD_Result queued = MHD_queue_response(exchange->connection, (unsigned)response->status, answer);
    MHD_destroy_response(answer);
    if (response->stream != NULL && response->stream->stands_alone)
        keep_only_stream(exchange);
    return queued;
}

/* libmicrohttpd queues no answer while a body arrives, and a chunked one need never end. So this goes past it. */
static enum MHD_Result refuse_midway(struct exchange *exchange)
{
    upload_release(&exchange->body);

    const struct response *response = respond(exchange);
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    struct buffer out = {0};

    buffer_printf(&out, "HTTP/1.1 %d %s\r\n", response->status, MHD_get_reason_phrase_for((unsigned)response->status));
    for (size_t i = 0; i < response->headers.count; i++)
        buffer_printf(&out, "%s: %s\r\n", response->headers.items[i].name,
                      text_printable(response->headers.items[i].value));
    buffer_printf(&out, "Connection: close\r\nContent-Length: %zu\r\n\r\n%s", text_length(response->body),
                  text_or(response->body, ""));

    if (tls != NULL)
        gnutls_record_send(tls->tls_session, out.data, out.size);
    else
        send(exchange->fd, out.data, out.size, MSG_NOSIGNAL);
    exchange->server->peers[exchange->fd].refused_early = true;
    return MHD_NO;
}

static enum MHD_Result step(struct exchange *exchange, const char *method, const char *upload, size_t *upload_size)
{
    if (exchange->request == NULL) {
        read_head(exchange, method);

        /* An answer to the first call closes the connection, which only a refusal unread should. */
        if (exchange->request->too_large == NULL)
            return MHD_YES;
        exchange->server->peers[exchange->fd].refused_early = true;
    } else if (*upload_size > 0) {
        read_body(exchange, upload, *upload_size);
        *upload_size = 0;
        return exchange->request->too_large == NULL ? MHD_YES : refuse_midway(exchange);
    }
    if (exchange->hung_up)
        return MHD_NO;
    if (exchange->response == NULL || exchange->response->again)
        exchange->response = respond(exchange);

    struct response *response = exchange->response;
    struct stream *stream = response->stream;
    if (response->delay > 0)
        wait_for(exchange, NULL, moment_monotonic() + response->delay);
    else if (stream != NULL && stream->begin != NULL && !stream->begin(stream, response))
        wait_for(exchange, stream->topic, stream->deadline);
    else
        return send_response(exchange);
    return MHD_YES;
}

enum MHD_Result exchange_step(UNUSED void *server, UNUSED struct MHD_Connection *connection, UNUSED const char *path,
                              const char *method, UNUSED const char *version, const char *upload, size_t *upload_size,
                              void **state)
{
    struct exchange *exchange = *state;

    if (exchange == NULL)
        return MHD_NO;

    struct arena *outer = arena_enter(&exchange->arena);
    enum MHD_Result result = step(exchange, method, upload, upload_size);
    arena_enter(outer);
    return result;
}
