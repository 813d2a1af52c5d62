#include "net/client.h"

#include <stdlib.h>
#include <string.h>

#include "net/transfer.h"
#include "serve/dispatch.h"

enum {
    CONNECT_SECONDS = 10,
    ANSWER_SECONDS = 60,
};

static struct response *send_in_process(struct client *client, const struct request *request)
{
    struct response *response = dispatch(client->emulator, request);
    struct stream *stream = response->stream;

    if (stream != NULL) {
        struct buffer ready = {0};

        for (bool more = true; more;) {
            struct buffer piece = {0};

            more = stream->pull(stream, &piece) && piece.size > 0;
            buffer_add_bytes(&ready, piece.size > 0 ? piece.data : "", piece.size);
        }
        stream->close(stream);
        response->stream = NULL;
        response_set_bytes(response, NULL, ready.data, ready.size);
    }
    client->fault = "the connection was dropped";
    return response->drop ? NULL : response;
}

static size_t take_header(char *bytes, size_t size, size_t count, void *headers)
{
    char *value = text_slice(bytes, size * count);
    const char *name = strsep(&value, ":");

    pairs_add(headers, name, text_trim(value));
    return size * count;
}

static struct response *send_by_curl(struct client *client, const struct request *request)
{
    CURL *curl = client->connection = client->connection != NULL ? client->connection : curl_easy_init();
    struct response *response = NEW(struct response);
    struct buffer body = {0};
    const char *trusted = text_or(getenv("CURL_CA_BUNDLE"), getenv("SSL_CERT_FILE"));
    long status = 0;

    curl_easy_reset(curl);

    struct curl_slist *headers = transfer_describe(curl, client->url, request);
    if (!text_blank(trusted))
        curl_easy_setopt(curl, CURLOPT_CAINFO, trusted);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)ANSWER_SECONDS);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, transfer_collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &response->headers);

    CURLcode outcome = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    client->fault = text_printf("no answer from %s: %s", client->url, curl_easy_strerror(outcome));
    response->status = (int)status;
    response_set_bytes(response, NULL, body.data, body.size);
    return outcome == CURLE_OK ? response : NULL;
}

struct response *client_send(struct client *client, const struct request *request)
{
    struct response *response =
        client->emulator != NULL ? send_in_process(client, request) : send_by_curl(client, request);

    if (response != NULL) {
        response->body = response->body_size > 0 ? response->body : "";
        client->fault = NULL;
    }
    return response;
}

const char *client_control_text(struct client *client, const char *method, const char *path, const char *body)
{
    struct request *request = request_new(method, text_printf("%s/_drypool/%s", text_or(client->url, ""), path), body);

    pairs_add(&request->headers, "Content-Type", body != NULL ? "application/json" : NULL);
    pairs_add(&request->headers, "Authorization",
              client->token != NULL ? text_printf("Bearer %s", client->token) : NULL);

    const struct response *response = client_send(client, request);
    if (response == NULL)
        return NULL;
    if (response->status / 100 == 2)
        return response->body;
    client->fault = text_or(json_string(json_parse_own(response->body), "error.message"),
                            text_printf("%s answered %d to %s /_drypool/%s; is it a drypool?", client->url,
                                        response->status, method, path));
    return NULL;
}

cJSON *client_control(struct client *client, const char *method, const char *path, const cJSON *body)
{
    const char *text = client_control_text(client, method, path, body != NULL ? json_print(body) : NULL);
    cJSON *answer = text != NULL ? json_parse_own(text_or(text, "{}")) : NULL;

    if (text != NULL && answer == NULL)
        client->fault = text_printf("the answer of %s is not JSON; is it a drypool?", client->url);
    return answer;
}

void client_close(struct client *client)
{
    curl_easy_cleanup(client->connection);
    client->connection = NULL;
}
