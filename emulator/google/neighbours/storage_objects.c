/* Cloud Storage's objects. A lock is an object that is written only if there is none, and removed by its generation. */
#include <stdint.h>
#include <string.h>

#include "base/codec.h"
#include "base/regex.h"
#include "google/neighbours.h"
#include "google/neighbours/stored.h"
#include "serve/dispatch.h"
#include "serve/objects.h"
#include "serve/rules.h"
#include "wire/mime.h"

#define UPLOAD_KIND "private.gcs-upload"

/* Clients check what they sent and received against it. */
static const char *crc32c_of(const char *bytes, size_t size)
{
    uint32_t table[256];
    uint32_t crc = UINT32_MAX;

    for (uint32_t i = 0; i < COUNT(table); i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0x82F63B78 : 0);
    }
    for (size_t i = 0; i < size; i++)
        crc = crc >> 8 ^ table[(crc ^ (unsigned char)bytes[i]) & 0xFF];
    crc = ~crc;
    return base64_encode_bytes((char[]){(char)(crc >> 24), (char)(crc >> 16), (char)(crc >> 8), (char)crc}, 4);
}

/* "0" for an object that does not exist. */
static const char *generation_of(const cJSON *facts)
{
    return text_int(json_long(facts, "generation", 0));
}

static cJSON *resource_of(const char *bucket, const cJSON *facts)
{
    const char *generation = generation_of(facts);
    const char *modified = moment_format(json_long(facts, "modified", 0), 3);
    const char *path =
        text_printf("storage/v1/b/%s/o/%s", percent_encode(bucket), percent_encode(json_string(facts, "key")));
    cJSON *resource = json_build(
        "{kind: 'storage#object', bucket: %s, name: %s, size: %s, md5Hash: %s, crc32c: %s, generation: %s, etag: %s, "
        "metageneration: '1', contentType: %s, timeCreated: %s, updated: %s, selfLink: %s, mediaLink: %s}",
        bucket, json_string(facts, "key"), text_int(json_long(facts, "size", 0)), json_string(facts, "md5"),
        json_string(facts, "crc32c"), generation, base64_encode(generation), json_string(facts, "type"), modified,
        modified, text_printf("https://www.googleapis.com/%s", path),
        text_printf("https://storage.googleapis.com/download/%s?alt=media", path));

    json_fill(resource, json_get(facts, "given"));
    json_fill(resource, json_build("{storageClass: 'STANDARD'}"));
    return resource;
}

static bool is_at_generation(const cJSON *facts, const char *wanted)
{
    return wanted == NULL || text_equal(wanted, generation_of(facts));
}

static enum result check_generation(struct call *call, const cJSON *facts, const char *wanted)
{
    return is_at_generation(facts, wanted) ? OK : reject(call, "storage.object.precondition");
}

/* A route's `data` is the segments before the key. */
static enum result load(struct call *call, struct object_name *name, cJSON **facts)
{
    int skipped = (int)strings_split(call->route->data, '/').count;

    *name =
        (struct object_name){OBJECTS_GCS, call_parameter(call, "bucket"), object_key_in_path(call->request, skipped)};
    *facts = object_facts(call, *name);
    /* Only the live generation is kept, and a request for an older one must not reach it. */
    if (*facts == NULL || !is_at_generation(*facts, text_or(call_query(call, "generation"), NULL)))
        return reject(call, "storage.object.not-found", name->bucket, name->key);
    return check_generation(call, *facts, call_query(call, "ifGenerationMatch"));
}

static enum result download(struct call *call)
{
    struct object_name name;
    cJSON *facts;

    TRY(load(call, &name, &facts));
    response_add_header(&call->response, "X-Goog-Generation", generation_of(facts));
    response_add_header(&call->response, "X-Goog-Metageneration", "1");
    response_add_header(&call->response, "X-Goog-Hash", text_printf("md5=%s", json_string(facts, "md5")));
    return object_reply(call, name, facts, call_header(call, "Range"));
}

static enum result get_object(struct call *call)
{
    struct object_name name;
    cJSON *facts;

    if (text_equal(call_query(call, "alt"), "media"))
        return download(call);
    TRY(load(call, &name, &facts));
    return call_reply(call, 200, resource_of(name.bucket, facts));
}

static enum result patch_object(struct call *call)
{
    struct object_name name;
    cJSON *facts;

    TRY(call_decode_json(call));
    TRY(load(call, &name, &facts));
    json_merge(json_object_at(facts, "given"), call->body);
    json_set_string(facts, "type", text_or(json_string(call->body, "contentType"), json_string(facts, "type")));
    object_put_facts(call, name, facts);
    return call_reply(call, 200, resource_of(name.bucket, facts));
}

static enum result delete_object(struct call *call)
{
    struct object_name name;
    cJSON *facts;

    TRY(load(call, &name, &facts));
    object_delete(call, name);
    return call_reply(call, 204, NULL);
}

static enum result list_objects(struct call *call)
{
    struct object_name prefix = {OBJECTS_GCS, call_parameter(call, "bucket"), call_query(call, "prefix")};
    cJSON *reply = json_build("{kind: 'storage#objects'}");

    JSON_EACH (entry, objects_list(call, prefix, call_query(call, "delimiter"))) {
        if (json_has(entry, "prefix"))
            json_append(json_array_at(reply, "prefixes"), json_get(entry, "prefix"));
        else
            json_append(json_array_at(reply, "items"), resource_of(prefix.bucket, entry));
    }
    return call_reply(call, 200, reply);
}

/* What an upload is to become: {name, type, wanted (a generation), given (the client's resource)}. */
static enum result read_plan(struct call *call, const char *text, size_t size, const char *type, cJSON **plan)
{
    const char *fault = NULL;
    const cJSON *given = size > 0 ? json_parse(text_slice(text, size), size, &fault) : json_new_object();
    const char *name = text_or(call_query(call, "name"), json_string(given, "name"));

    if (!cJSON_IsObject(given) || text_blank(name))
        return reject(call, "request.malformed", "An upload needs a name, and its metadata must be a JSON object");
    call->resource = name;
    *plan = json_build("{name: %s, type: %s, wanted: %s, given: %p}", name,
                       text_or(json_string(given, "contentType"), text_printable(type)),
                       call_query(call, "ifGenerationMatch"), given);
    return OK;
}

static enum result write_object(struct call *call, const cJSON *plan, const char *bytes, size_t size)
{
    struct object_name name = {OBJECTS_GCS, call_parameter(call, "bucket"), json_string(plan, "name")};
    const cJSON *own = json_build("{type: %s, crc32c: %s, given: %p}", json_string(plan, "type"),
                                  crc32c_of(bytes, size), json_get(plan, "given"));

    TRY(check_generation(call, object_facts(call, name), json_string(plan, "wanted")));
    return call_reply(call, 200, resource_of(name.bucket, object_put(call, name, bytes, size, own)));
}

static enum result upload_multipart(struct call *call)
{
    struct buffer message = {0};
    struct mime_parts parts = {0};
    cJSON *plan;

    buffer_printf(&message, "Content-Type: %s\r\n\r\n", text_or(call_header(call, "Content-Type"), ""));
    buffer_add_bytes(&message, call->request->body, call->request->body_size);
    if (!mime_parse_multipart(message.data, message.size, &parts) || parts.count != 2)
        return reject(call, "request.malformed", "A multipart upload has two parts: metadata and content");
    TRY(read_plan(call, parts.items[0].body, parts.items[0].size, parts.items[1].type, &plan));
    return write_object(call, plan, parts.items[1].body, parts.items[1].size);
}

/* Go's client sends a state of more than 16 MiB in chunks, each with "bytes FIRST-LAST/TOTAL"; TOTAL may be "*". */
static enum result upload_chunk(struct call *call)
{
    const char *id = text_or(call_query(call, "upload_id"), "");
    const cJSON *plan = document_get(call, UPLOAD_KIND, id);
    const char *range = call_header(call, "Content-Range");
    long long first = 0;
    long long total = -1;
    struct buffer whole = {0};

    if (plan == NULL)
        return reject(call, "google.resource.not-found", id);
    text_to_int(text_tail(range, '/'), &total);
    if (range == NULL || text_to_int(regex_capture(range, "^bytes ([0-9]{1,12})-"), &first))
        TRY(object_add_part(call, id, first, call->request->body, call->request->body_size));
    else if (total < 0)
        return reject_not_imitated(call);

    long long end = first + (long long)call->request->body_size;
    if (range != NULL && call->request->body_size > 0 && end != total) {
        response_add_header(&call->response, "Range", text_printf("bytes=0-%lld", end - 1));
        if (call_header(call, "X-GUploader-No-308") == NULL)
            return call_reply(call, 308, NULL);
        response_add_header(&call->response, "X-Http-Status-Code-Override", "308");
        return OK;
    }
    object_join(call, id, &whole);
    if (total >= 0 && (long long)whole.size != total)
        return reject(call, "request.malformed", "The chunks do not add up to the size that Content-Range gives");
    document_delete(call, UPLOAD_KIND, id);
    return write_object(call, plan, whole.data, whole.size);
}

static enum result insert_object(struct call *call)
{
    const struct request *request = call->request;
    const char *way = call_query(call, "uploadType");
    cJSON *plan;

    if (call_query(call, "upload_id") != NULL)
        return upload_chunk(call);
    if (text_equal(way, "multipart"))
        return upload_multipart(call);
    if (!text_equal(way, "resumable")) {
        TRY(read_plan(call, "", 0, call_header(call, "Content-Type"), &plan));
        return write_object(call, plan, request->body, request->body_size);
    }

    const char *id = random_uuid(call_random(call));
    TRY(read_plan(call, request->body, request->body_size, call_header(call, "X-Upload-Content-Type"), &plan));
    document_put(call, UPLOAD_KIND, id, plan);
    response_add_header(&call->response, "Location",
                        text_printf("%s%s?upload_id=%s", call_origin(call), text_head(request->target, '?'), id));
    return OK;
}

#define OBJECTS "/storage/v1/b/{bucket}/o"
#define IN_JSON_API .data = "storage/v1/b/BUCKET/o"

static const struct route routes[] = {
    {"storage.objects.list", "GET", OBJECTS, list_objects},
    {"storage.objects.get", "GET", OBJECTS "/{object...}", get_object, ROUTE_SECRET, IN_JSON_API},
    {"storage.objects.patch", "PATCH", OBJECTS "/{object...}", patch_object, ROUTE_SECRET, IN_JSON_API},
    {"storage.objects.delete", "DELETE", OBJECTS "/{object...}", delete_object, ROUTE_RULES, IN_JSON_API},
    {"storage.objects.insert", "POST", "/upload" OBJECTS, insert_object, ROUTE_SECRET | ROUTE_RULES},
    {"storage.objects.insert", "PUT", "/upload" OBJECTS, upload_chunk, ROUTE_SECRET | ROUTE_RULES},
    {"storage.objects.get", "GET", "/download" OBJECTS "/{object...}", download, ROUTE_SECRET,
     .data = "download/storage/v1/b/BUCKET/o"},
    {0},
};

static const struct route xml_routes[] = {
    {"GetObject", "GET", "/{bucket}/{object...}", download, ROUTE_SECRET, .data = "BUCKET"},
    {0},
};

#define STORAGE_HOOKS                                                                                \
    .cloud = &google_cloud, .holds_objects = true, .dialect = google_dialect, .admit = google_admit, \
    .decode = object_decode, .render_problem = google_render_compute_problem

const struct service storage_service = {
    .name = "storage",
    .read_action = google_unwrap,
    .encode = google_select_fields,
    .routes = (const struct route *const[]){routes, google_bucket_routes, NULL},
    STORAGE_HOOKS,
};

const struct service storage_xml_service = {
    .name = "storage-xml",
    .routes = (const struct route *const[]){xml_routes, NULL},
    STORAGE_HOOKS,
};
