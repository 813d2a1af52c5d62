/* A request as libcurl takes it. */
#pragma once

#include <curl/curl.h>

#include "wire/http.h"

/*
 * Sets `curl` up to send the request to the server at `url`, through no proxy, with its authority as the Host. The
 * request's body and the list that is returned must outlast the transfer, and the caller frees the list.
 */
struct curl_slist *transfer_describe(CURL *curl, const char *url, const struct request *request);

/* A CURLOPT_WRITEFUNCTION that adds to a struct buffer. */
size_t transfer_collect(char *bytes, size_t size, size_t count, void *buffer);
