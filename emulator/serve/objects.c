#include "serve/objects.h"

#include <gnutls/crypto.h>
#include <string.h>

#include "base/codec.h"
#include "base/map.h"
#include "base/regex.h"
#include "serve/clock.h"
#include "serve/rules.h"
#include "serve/seed.h"

#define FACTS_KIND "private.object"
#define BYTES_KIND "private.object-bytes"
#define GENERATION_KIND "private.object-generation"
#define PARTS_SPACE "parts"

static const char *id_of(struct object_name name)
{
    return text_printf("%s/%s/%s", name.space, percent_encode(name.bucket), text_or(name.key, ""));
}

static void keep(struct call *call, const char *kind, const char *id, const char *text)
{
    store_put(call->emulator->store, (struct record){NO_TENANT, kind, id, NULL, text});
}

cJSON *object_facts(struct call *call, struct object_name name)
{
    cJSON *facts = json_parse_own(store_get(call->emulator->store, NO_TENANT, FACTS_KIND, id_of(name)));
    const char *seed = facts == NULL ? seed_for_object(call, name) : NULL;

    return seed != NULL ? object_put(call, name, seed, strlen(seed), NULL) : facts;
}

bool objects_exist(const struct emulator *emulator)
{
    return store_count(emulator->store, NO_TENANT, FACTS_KIND, "") > 0;
}

const char *object_bytes(struct call *call, struct object_name name, size_t *size)
{
    return base64_decode(store_get(call->emulator->store, NO_TENANT, BYTES_KIND, id_of(name)), size);
}

/* Never repeats, so that whoever holds a lock's old generation cannot remove the next one. */
static long long next_generation(struct call *call)
{
    long long generation = 0;

    text_to_int(store_get(call->emulator->store, NO_TENANT, GENERATION_KIND, ""), &generation);
    keep(call, GENERATION_KIND, "", text_int(++generation));
    return generation;
}

const char *object_md5(const char *bytes, size_t size)
{
    char digest[16] = {0};

    gnutls_hash_fast(GNUTLS_DIG_MD5, bytes, size, digest);
    return base64_encode_bytes(digest, sizeof(digest));
}

cJSON *object_put(struct call *call, struct object_name name, const char *bytes, size_t size, const cJSON *own)
{
    cJSON *facts = json_build("{key: %s, size: %lld, md5: %s, generation: %lld, modified: %lld}", name.key,
                              (long long)size, object_md5(bytes, size), next_generation(call), clock_now(call));

    json_fill(facts, own);
    object_put_facts(call, name, facts);
    keep(call, BYTES_KIND, id_of(name), base64_encode_bytes(bytes, size));
    return facts;
}

void object_put_facts(struct call *call, struct object_name name, const cJSON *facts)
{
    keep(call, FACTS_KIND, id_of(name), json_print(facts));
}

void object_delete(struct call *call, struct object_name name)
{
    store_delete(call->emulator->store, NO_TENANT, FACTS_KIND, id_of(name));
    store_delete(call->emulator->store, NO_TENANT, BYTES_KIND, id_of(name));
}

cJSON *objects_list(struct call *call, struct object_name prefix, const char *delimiter)
{
    struct records records = store_list(call->emulator->store, NO_TENANT, FACTS_KIND, id_of(prefix));
    struct strings keys = {0};
    struct map entries = {0};
    cJSON *list = json_new_array();

    for (size_t i = 0; i < records.count; i++) {
        cJSON *entry = json_parse_own(records.items[i].text);
        const char *key = json_string(entry, "key");
        const char *rest = text_after(key, text_or(prefix.key, ""));
        const char *fold = rest != NULL && delimiter != NULL && *delimiter != '\0' ? strstr(rest, delimiter) : NULL;

        if (fold != NULL) {
            key = text_slice(key, (size_t)(fold - key) + strlen(delimiter));
            entry = json_build("{prefix: %s}", key);
        }
        if (rest != NULL && map_get(&entries, key) == NULL) {
            map_put(&entries, key, entry);
            strings_add(&keys, key);
        }
    }
    strings_sort(&keys);
    STRINGS_EACH (key, keys)
        json_append(list, map_get(&entries, key));
    return list;
}

static cJSON *parts_of(struct call *call, const char *upload)
{
    return objects_list(call, (struct object_name){PARTS_SPACE, upload}, NULL);
}

enum result object_add_part(struct call *call, const char *upload, long long number, const char *bytes, size_t size)
{
    long long total = 0;

    object_put(call, (struct object_name){PARTS_SPACE, upload, text_printf("%020lld", number)}, bytes, size, NULL);
    JSON_EACH (part, parts_of(call, upload))
        total += json_long(part, "size", 0);
    if (total > OBJECT_MAX_SIZE)
        return reject(call, "request.too-large", text_printf("%d MiB an object", OBJECT_MAX_SIZE >> 20));
    return OK;
}

void object_join(struct call *call, const char *upload, struct buffer *whole)
{
    buffer_add(whole, "");
    JSON_EACH (part, parts_of(call, upload)) {
        size_t size = 0;
        const char *bytes =
            object_bytes(call, (struct object_name){PARTS_SPACE, upload, json_string(part, "key")}, &size);

        if (bytes != NULL)
            buffer_add_bytes(whole, bytes, size);
    }
    object_drop_parts(call, upload);
}

void object_drop_parts(struct call *call, const char *upload)
{
    const char *prefix = id_of((struct object_name){PARTS_SPACE, upload});

    store_delete_prefix(call->emulator->store, NO_TENANT, FACTS_KIND, prefix);
    store_delete_prefix(call->emulator->store, NO_TENANT, BYTES_KIND, prefix);
}

enum result object_decode(struct call *call)
{
    call->body = json_new_object();
    return OK;
}

const char *object_key_in_path(const struct request *request, int skipped)
{
    const char *pattern = text_printf("^(?:/[^/?]+){%d}/([^?]*)", skipped);

    return text_or(percent_decode(regex_capture(request->target, pattern), false), "");
}

cJSON *object_headers_of(const struct request *request, const char *pattern)
{
    cJSON *headers = json_new_object();

    for (size_t i = 0; i < request->headers.count; i++) {
        const char *name = text_lower(request->headers.items[i].name);

        if (regex_matches(name, "^[-_a-z0-9]+$") && regex_matches(name, pattern))
            json_put(headers, name, json_new_string(text_printable(request->headers.items[i].value)));
    }
    return headers;
}

enum result object_reply(struct call *call, struct object_name name, const cJSON *facts, const char *range)
{
    struct response *response = &call->response;
    size_t size = 0;
    const char *bytes = object_bytes(call, name, &size);
    long long first = 0;
    long long last = (long long)size - 1;

    /* HTTP lets a server answer a range that it does not follow with the whole. */
    if (text_to_int(regex_capture(range, "^bytes=([0-9]+)-[0-9]*$"), &first) && first <= last) {
        text_to_int(text_tail(range, '-'), &last);
        last = least(most(first, last), (long long)size - 1);
        response->status = 206;
        response_add_header(response, "Content-Range", text_printf("bytes %lld-%lld/%zu", first, last, size));
    } else {
        first = 0;
    }
    JSON_EACH (header, json_get(facts, "headers"))
        response_add_header(response, header->string, json_string(header, ""));
    response_add_header(response, "Last-Modified", moment_format_http(json_long(facts, "modified", 0)));

    /* Whatever was stored, a browser must not run it as a page of the control API's origin. */
    response_add_header(response, "Content-Security-Policy", "sandbox");
    response_set_bytes(response, text_printable(text_or(json_string(facts, "type"), "application/octet-stream")),
                       bytes != NULL ? bytes + first : "", (size_t)(last + 1 - first));
    return OK;
}
