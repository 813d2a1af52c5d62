#include "sync/remote.h"

#include <curl/curl.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/codec.h"
#include "base/log.h"
#include "base/text.h"
#include "net/transfer.h"

enum {
    ANSWER_SECONDS = 15,
    PAGE_SIZE = 200,
};

/* Returns the file's descriptor, or -1 without a text. */
static int offer_pem(CURL *curl, CURLoption option, const char *pem)
{
    if (pem == NULL)
        return -1;

    int file = memfd_create("pem", MFD_CLOEXEC);
    if (file < 0 || write(file, pem, strlen(pem)) != (ssize_t)strlen(pem))
        log_fatal("cannot keep a certificate in memory: %s", strerror(errno));
    curl_easy_setopt(curl, option, text_printf("/proc/self/fd/%d", file));
    return file;
}

void remote_open(struct remote *remote, struct kubeconfig config)
{
    CURL *curl = curl_easy_init();

    if (curl == NULL)
        log_fatal("out of memory");
    if (text_ends(config.server, "/"))
        config.server = text_slice(config.server, strlen(config.server) - 1);
    *remote = (struct remote){config, curl};
    remote->files[0] = offer_pem(curl, CURLOPT_CAINFO, config.authority);
    remote->files[1] = offer_pem(curl, CURLOPT_SSLCERT, config.certificate);
    remote->files[2] = offer_pem(curl, CURLOPT_SSLKEY, config.key);
    if (config.authority != NULL)
        curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, config.insecure ? 0L : 1L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, config.insecure ? 0L : 2L);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)ANSWER_SECONDS);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "drypool/" DRYPOOL_VERSION);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, transfer_collect);
}

void remote_close(struct remote *remote)
{
    curl_easy_cleanup(remote->connection);
    for (size_t i = 0; i < COUNT(remote->files); i++) {
        if (remote->files[i] >= 0)
            close(remote->files[i]);
    }
}

static CURLcode exchange(struct remote *remote, const char *method, const char *path, const char *type,
                         const char *body, struct buffer *answer)
{
    CURL *curl = remote->connection;
    struct curl_slist *headers = curl_slist_append(NULL, text_printf("Content-Type: %s", type));

    STRINGS_EACH (line, remote->headers)
        headers = curl_slist_append(headers, line);
    headers = curl_slist_append(headers, "Accept: application/json");
    if (!text_blank(remote->config.token))
        headers =
            curl_slist_append(headers, text_printf("Authorization: Bearer %s", text_printable(remote->config.token)));
    curl_easy_setopt(curl, CURLOPT_URL, text_printf("%s%s", remote->config.server, path));
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);
    if (body != NULL)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    else
        curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);

    CURLcode outcome = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &remote->status);
    return outcome;
}

cJSON *remote_send(struct remote *remote, const char *method, const char *path, const char *type, const cJSON *body)
{
    struct buffer text = {0};
    const char *fault;
    CURLcode outcome = exchange(remote, method, path, text_or(type, "application/json"),
                                body != NULL ? json_print(body) : NULL, &text);
    cJSON *answer = json_parse(buffer_text(&text), text.size, &fault);

    if (outcome != CURLE_OK) {
        remote->status = 0;
        remote->fault = text_printf("no answer from %s: %s", remote->config.server, curl_easy_strerror(outcome));
    } else if (remote->status / 100 != 2 || !cJSON_IsObject(answer)) {
        remote->fault =
            text_printf("%s answered %ld to %s %s: %s", remote->config.server, remote->status, method,
                        text_head(path, '?'), text_or(json_string(answer, "message"), "no Kubernetes object"));
    } else {
        return answer;
    }
    return NULL;
}

cJSON *remote_list(struct remote *remote, const char *path)
{
    cJSON *items = json_new_array();
    const char *token = "";

    do {
        const cJSON *page = remote_send(
            remote, "GET", text_printf("%s&limit=%d&continue=%s", path, PAGE_SIZE, percent_encode(token)), NULL, NULL);

        if (page == NULL)
            return NULL;
        JSON_EACH (item, json_get(page, "items")) {
            json_detach(json_get(page, "items"), item);
            json_append(items, item);
        }
        token = json_string(page, "metadata.continue");
    } while (!text_blank(token));
    return items;
}

cJSON *remote_list_metadata(struct remote *remote, const char *path)
{
    struct strings usual = remote->headers;

    remote->headers = (struct strings){0};
    STRINGS_EACH (line, usual)
        strings_add(&remote->headers, line);
    strings_add(&remote->headers, "Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1");

    cJSON *items = remote_list(remote, text_printf("%s?", path));
    remote->headers = usual;
    return items;
}
