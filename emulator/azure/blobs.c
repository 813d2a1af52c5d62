/* A lock is a lease on the state's blob, with its holder in the blob's metadata. Leases never run out. */
#include "azure/blobs.h"

#include "azure/cloud.h"
#include "serve/dispatch.h"
#include "serve/objects.h"
#include "wire/query.h"

#define XML_TYPE "application/xml"

static struct object_name name_of(const struct call *call)
{
    return (struct object_name){
        OBJECTS_BLOB, text_printf("%s/%s", text_head(call->request->host, '.'), strings_at(call->request->segments, 0)),
        object_key_in_path(call->request, 1)};
}

static const char *etag_of(const cJSON *facts)
{
    return text_printf("\"0x%015llX\"", json_long(facts, "generation", 0));
}

static enum result load(struct call *call, cJSON **facts)
{
    *facts = object_facts(call, name_of(call));
    return *facts != NULL ? OK : reject(call, "blob.not-found");
}

/* If-Match must hold. Whoever writes must show the lease, if there is one, and nobody may show another. */
static enum result check_conditions(struct call *call, const cJSON *facts)
{
    const char *wanted = call_header(call, "If-Match");
    const char *etag = text_replace(etag_of(facts), "\"", "");
    const char *held = json_string(facts, "lease");
    const char *shown = text_or(call_header(call, "x-ms-lease-id"), NULL);

    if (!text_blank(wanted) && (facts == NULL || (!text_equal(wanted, "*") && !text_contains(wanted, etag))))
        return reject(call, "blob.condition");
    if (shown == NULL)
        return held != NULL && call_writes(call) ? reject(call, "blob.lease.missing") : OK;
    return text_equal_nocase(shown, held) ? OK : reject(call, "blob.lease.mismatch");
}

static cJSON *metadata_of(const struct call *call)
{
    return object_headers_of(call->request, "^x-ms-meta-");
}

static enum result reply_written(struct call *call, const cJSON *facts, int status)
{
    response_add_header(&call->response, "ETag", etag_of(facts));
    response_add_header(&call->response, "Last-Modified", moment_format_http(json_long(facts, "modified", 0)));
    return call_reply(call, status, NULL);
}

static enum result get_blob(struct call *call)
{
    struct response *response = &call->response;
    cJSON *facts;

    TRY(load(call, &facts));
    TRY(check_conditions(call, facts));
    response_add_header(response, "ETag", etag_of(facts));
    response_add_header(response, "x-ms-blob-type", "BlockBlob");
    response_add_header(response, "x-ms-lease-status", json_has(facts, "lease") ? "locked" : "unlocked");
    response_add_header(response, "x-ms-lease-state", json_has(facts, "lease") ? "leased" : "available");
    return object_reply(call, name_of(call), facts,
                        text_or(call_header(call, "x-ms-range"), call_header(call, "Range")));
}

static enum result put_blob(struct call *call)
{
    const cJSON *old = object_facts(call, name_of(call));
    const char *type = text_or(call_header(call, "x-ms-blob-content-type"), call_header(call, "Content-Type"));
    const cJSON *own = json_build("{type: %s, headers: %p, lease: %s}", text_printable(type), metadata_of(call),
                                  json_string(old, "lease"));

    if (!text_equal(call_header(call, "x-ms-blob-type"), "BlockBlob") || call_header(call, "x-ms-copy-source") != NULL)
        return reject_not_imitated(call);
    if (old != NULL && text_equal(call_header(call, "If-None-Match"), "*"))
        return reject(call, "blob.exists");
    TRY(check_conditions(call, old));
    return reply_written(call, object_put(call, name_of(call), call->request->body, call->request->body_size, own),
                         201);
}

static enum result set_metadata(struct call *call)
{
    cJSON *facts;

    TRY(load(call, &facts));
    TRY(check_conditions(call, facts));
    json_set(facts, "headers", metadata_of(call));
    object_put_facts(call, name_of(call), facts);
    return reply_written(call, facts, 200);
}

/* With `snapshot = true` the backend asks for one before each write, and never reads it. None is kept, so reads refuse.
 */
static enum result snapshot_blob(struct call *call)
{
    cJSON *facts;

    TRY(load(call, &facts));
    response_add_header(&call->response, "x-ms-snapshot", moment_format(json_long(facts, "modified", 0), 7));
    return reply_written(call, facts, 201);
}

static enum result lease_blob(struct call *call)
{
    const char *action = call_header(call, "x-ms-lease-action");
    const char *lease = NULL;
    cJSON *facts;

    TRY(load(call, &facts));
    if (text_equal(action, "acquire")) {
        lease = text_printable(text_or(call_header(call, "x-ms-proposed-lease-id"), random_uuid(call_random(call))));
        if (json_has(facts, "lease") && !json_is(facts, "lease", lease))
            return reject(call, "blob.lease.present");
    } else if (text_equal(action, "release")) {
        TRY(check_conditions(call, facts));
    } else if (!text_equal(action, "break")) {
        return reject_not_imitated(call);
    }
    json_set_string(facts, "lease", lease);
    object_put_facts(call, name_of(call), facts);
    response_add_header(&call->response, "x-ms-lease-id", lease);
    return reply_written(call, facts, lease != NULL ? 201 : text_equal(action, "break") ? 202 : 200);
}

static enum result delete_blob(struct call *call)
{
    cJSON *facts;

    TRY(load(call, &facts));
    TRY(check_conditions(call, facts));
    object_delete(call, name_of(call));
    return call_reply(call, 202, NULL);
}

static enum result list_blobs(struct call *call)
{
    struct object_name prefix = {OBJECTS_BLOB, name_of(call).bucket, call_query(call, "prefix")};
    struct buffer out = {0};

    buffer_add(&out, XML_DECLARATION "<EnumerationResults><Blobs>");
    JSON_EACH (entry, objects_list(call, prefix, call_query(call, "delimiter"))) {
        const char *element = json_has(entry, "prefix") ? "BlobPrefix" : "Blob";

        buffer_printf(&out, "<%s>", element);
        query_add_element(&out, "Name", text_or(json_string(entry, "key"), json_string(entry, "prefix")));
        if (json_has(entry, "key"))
            buffer_printf(
                &out, "<Properties><Content-Length>%lld</Content-Length><BlobType>BlockBlob</BlobType></Properties>",
                json_long(entry, "size", 0));
        buffer_printf(&out, "</%s>", element);
    }
    buffer_add(&out, "</Blobs><NextMarker/></EnumerationResults>");
    return call_reply_text(call, 200, XML_TYPE, buffer_text(&out));
}

/* Terraform reads the settings of a new account's blobs and queues. None can be changed this way. */
static enum result get_service_properties(struct call *call)
{
    return call_reply_text(call, 200, XML_TYPE, XML_DECLARATION "<StorageServiceProperties/>");
}

/* The method, the depth of the path and `comp` name the action. */
static enum result read_action(struct call *call)
{
    static const struct pair actions[] = {
        {"GET container list", "ListBlobs"},
        {"GET blob ", "GetBlob"},
        {"HEAD blob ", "GetBlobProperties"},
        {"PUT blob ", "PutBlob"},
        {"PUT blob lease", "LeaseBlob"},
        {"PUT blob metadata", "SetBlobMetadata"},
        {"PUT blob snapshot", "SnapshotBlob"},
        {"DELETE blob ", "DeleteBlob"},
        {"GET account properties", "GetServiceProperties"},
    };
    struct strings path = call->request->segments;
    const char *shape = text_printf("%s %s %s", call->request->method,
                                    path.count > 1   ? "blob"
                                    : path.count > 0 ? "container"
                                                     : "account",
                                    text_or(call_query(call, "comp"), ""));

    bool of_blobs = path.count == 0 || text_contains(call->request->host, ".blob.");
    if (of_blobs && call_query(call, "snapshot") == NULL && call_query(call, "versionid") == NULL)
        call->action = pairs_get((struct pairs){(struct pair *)actions, COUNT(actions)}, shape);
    call->resource = strings_at(path, path.count - 1);
    return OK;
}

static enum result admit(struct call *call)
{
    bool anonymous = text_blank(call_header(call, "Authorization")) && call_query(call, "sig") == NULL;

    return anonymous ? reject(call, "request.unauthenticated") : OK;
}

static void render_problem(struct call *call)
{
    struct buffer out = {0};

    buffer_add(&out, XML_DECLARATION "<Error>");
    query_add_element(&out, "Code", call->problem->code);
    query_add_element(&out, "Message", call->problem->message);
    buffer_add(&out, "</Error>");
    response_add_header(&call->response, "x-ms-error-code", call->problem->code);
    response_set_body(&call->response, XML_TYPE, buffer_text(&out));
}

static const struct route routes[] = {
    {"GetServiceProperties", "GET", NULL, get_service_properties},
    {"ListBlobs", "GET", NULL, list_blobs},
    {"GetBlob", "GET", NULL, get_blob, ROUTE_SECRET},
    {"GetBlobProperties", "HEAD", NULL, get_blob, ROUTE_SECRET},
    {"PutBlob", "PUT", NULL, put_blob, ROUTE_SECRET | ROUTE_RULES},
    {"SetBlobMetadata", "PUT", NULL, set_metadata, ROUTE_RULES},
    {"SnapshotBlob", "PUT", NULL, snapshot_blob},
    {"LeaseBlob", "PUT", NULL, lease_blob, ROUTE_RULES},
    {"DeleteBlob", "DELETE", NULL, delete_blob, ROUTE_RULES},
    {0},
};

const struct service blob_service = {
    .name = "blob",
    .cloud = &azure_cloud,
    .routes = (const struct route *const[]){routes, NULL},
    .holds_objects = true,
    .dialect = (const struct dialect[]){{"request.not-imitated", 501},
                                        {"request.unauthenticated", 401, "NoAuthenticationInformation"},
                                        {"request.too-large", 413, "RequestBodyTooLarge"},
                                        {0}},
    .read_action = read_action,
    .admit = admit,
    .decode = object_decode,
    .render_problem = render_problem,
};
