#include "net/transfer.h"

#include "base/buffer.h"
#include "base/text.h"

static struct curl_slist *header_lines(const struct request *request)
{
    struct curl_slist *lines = curl_slist_append(NULL, text_printf("Host: %s", text_printable(request->authority)));

    /* With nothing after the colon, libcurl leaves out a header that it would add. */
    lines = curl_slist_append(lines, "Expect:");
    if (request_header(request, "Content-Type") == NULL)
        lines = curl_slist_append(lines, "Content-Type:");
    for (size_t i = 0; i < request->headers.count; i++) {
        struct pair header = request->headers.items[i];

        lines = curl_slist_append(lines, text_printable(text_printf("%s: %s", header.name, header.value)));
    }
    return lines;
}

struct curl_slist *transfer_describe(CURL *curl, const char *url, const struct request *request)
{
    struct curl_slist *headers = header_lines(request);

    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_REQUEST_TARGET, request->target);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    if (request->body_size > 0 || text_among(request->method, "POST|PUT|PATCH")) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    }
    curl_easy_setopt(curl, CURLOPT_NOBODY, (long)text_equal(request->method, "HEAD"));
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    return headers;
}

size_t transfer_collect(char *bytes, size_t size, size_t count, void *buffer)
{
    buffer_add_bytes(buffer, bytes, size * count);
    return size * count;
}
