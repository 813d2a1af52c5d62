/* S3 names an action by its method, by whether there is a key, and by a parameter of the query. */
#include <string.h>

#include "aws/cloud.h"
#include "aws/s3/s3.h"
#include "aws/tags.h"
#include "base/regex.h"
#include "serve/rules.h"
#include "wire/fixture.h"
#include "wire/query.h"

#define CONTROL_VERSION "v20180820"

/* Parameters that modify an action. Any other one names an action of its own. */
#define MODIFIERS                                                                                               \
    "x-id|prefix|delimiter|max-keys|marker|continuation-token|start-after|encoding-type|fetch-owner|list-type|" \
    "partNumber|versionId|key-marker|version-id-marker|max-buckets"

struct object_name s3_name(const struct call *call)
{
    const struct request *request = call->request;
    const char *hosted =
        text_or(regex_capture(request->host, "^(.+)\\.s3[.-]"), emulator_host_prefix(call->emulator, request->host));

    /* S3 Control has the account where S3 has the bucket. */
    if (text_equal(strings_at(request->segments, 0), CONTROL_VERSION))
        hosted = NULL;
    return (struct object_name){OBJECTS_S3, text_or(hosted, text_or(strings_at(request->segments, 0), "")),
                                object_key_in_path(request, hosted != NULL ? 0 : 1)};
}

const char *s3_setting(const struct request *request)
{
    for (size_t i = 0; i < request->query.count; i++) {
        const char *name = request->query.items[i].name;

        if (!text_among(name, MODIFIERS) && !text_starts(name, "X-Amz-") && !text_starts(name, "response-"))
            return name;
    }
    return NULL;
}

static enum result read_action(struct call *call)
{
    struct object_name name = s3_name(call);
    const char *level = *name.key != '\0' ? "/bucket/key" : *name.bucket != '\0' ? "/bucket" : "/";
    const char *setting = s3_setting(call->request);
    const char *shape = text_printf("%s %s", call->request->method, level);

    if (*name.key == '\0' && json_member(fixture("aws/s3/settings"), setting) != NULL)
        setting = "SETTING";
    if (text_equal(name.bucket, CONTROL_VERSION) && text_starts(name.key, "tags/"))
        shape = text_printf("%s /" CONTROL_VERSION "/tags", call->request->method);
    else if (setting != NULL)
        shape = text_printf("%s?%s", shape, setting);
    if (call_header(call, "X-Amz-Copy-Source") == NULL)
        call->action = json_string(json_member(fixture("aws/s3/actions"), shape), "");
    call->resource = text_or(name.key, name.bucket);
    return OK;
}

enum result s3_reply(struct call *call, const char *root, const struct buffer *content)
{
    return call_reply_text(call, 200, "application/xml",
                           text_printf(XML_DECLARATION "<%s xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">%s</%s>",
                                       root, buffer_text(content), root));
}

struct strings s3_texts(const char *xml, const char *name)
{
    static const struct pair entities[] = {{"&lt;", "<"},   {"&gt;", ">"},  {"&quot;", "\""}, {"&#34;", "\""},
                                           {"&apos;", "'"}, {"&#39;", "'"}, {"&amp;", "&"}};
    const char *opening = text_printf("<%s", name);
    struct strings texts = {0};

    while ((xml = strstr(xml, opening)) != NULL) {
        xml += strlen(opening);
        if (!text_starts(xml, ">") && !text_starts(xml, "/>") && !text_starts(xml, " />"))
            continue;

        const char *text = *xml == '>' ? text_slice(xml + 1, strcspn(xml + 1, "<")) : "";
        for (size_t i = 0; i < COUNT(entities); i++)
            text = text_replace(text, entities[i].name, entities[i].value);
        strings_add(&texts, text);
    }
    return texts;
}

enum result s3_check_text(struct call *call)
{
    if (text_is_utf8(call->request->body, call->request->body_size) && call->request->body_size <= HTTP_MAX_BODY)
        return OK;
    return reject(call, "request.malformed", "The body is not UTF-8 text of at most 4 MiB");
}

enum result s3_take_tags(struct call *call, cJSON *tags)
{
    struct strings keys = s3_texts(call->request->body, "Key");
    struct strings values = s3_texts(call->request->body, "Value");
    cJSON *added = json_new_array();

    TRY(s3_check_text(call));
    for (size_t i = 0; i < keys.count; i++)
        json_append(added, json_build("{Key: %s, Value: %s}", keys.items[i], text_or(strings_at(values, i), "")));
    return aws_tags_add(call, tags, added, "Key");
}

const struct buffer *s3_tag_list(const char *element, const cJSON *tags)
{
    struct buffer *out = NEW(struct buffer);

    buffer_printf(out, "<%s>", element);
    JSON_EACH (tag, tags) {
        buffer_add(out, "<Tag>");
        query_add_element(out, "Key", json_string(tag, "Key"));
        query_add_element(out, "Value", json_string(tag, "Value"));
        buffer_add(out, "</Tag>");
    }
    buffer_printf(out, "</%s>", element);
    return out;
}

static void encode(struct call *call)
{
    aws_add_request_id(call);
}

static void render_problem(struct call *call)
{
    struct buffer out = {0};

    buffer_add(&out, XML_DECLARATION "<Error>");
    query_add_element(&out, "Code", call->problem->code);
    query_add_element(&out, "Message", call->problem->message);
    query_add_element(&out, "RequestId", aws_add_request_id(call));
    buffer_add(&out, "</Error>");
    response_set_body(&call->response, "application/xml", buffer_text(&out));
}

const struct service s3_service = {
    .name = "s3",
    .cloud = &aws_cloud,
    .routes = (const struct route *const[]){s3_object_routes, s3_bucket_routes, NULL},
    .holds_objects = true,
    .dialect = (const struct dialect[]){{"request.unauthenticated", 403, "AccessDenied"},
                                        {"request.malformed", 400, "InvalidRequest"},
                                        {"request.too-large", 400, "EntityTooLarge"},
                                        {0}},
    .read_action = read_action,
    .admit = aws_admit,
    .decode = object_decode,
    .encode = encode,
    .render_problem = render_problem,
};
