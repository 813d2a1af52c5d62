#include "aws/ec2/resources.h"

#include "aws/tags.h"
#include "base/log.h"
#include "wire/fixture.h"

#define ANSWER_KIND "ec2.answer"

enum {
    ANSWERS_KEPT = 2000,
};

const cJSON *ec2_kind(const char *kind)
{
    const cJSON *row = fixture("aws/ec2/kinds/%s", kind);

    if (row == NULL)
        log_fatal("the kind %s is not in fixtures/aws/ec2.json", kind);
    return row;
}

const char *ec2_kind_of_id(const char *id)
{
    struct strings kinds = fixture_keys("aws/ec2/kinds");

    STRINGS_EACH (kind, kinds) {
        if (json_is(ec2_kind(kind), "prefix", text_head(id, '-')))
            return kind;
    }
    return NULL;
}

const char *ec2_id(const char *kind, const cJSON *resource)
{
    return json_string(resource, json_string(ec2_kind(kind), "id"));
}

static const char *document_kind(const char *kind)
{
    return text_printf("ec2.%s", kind);
}

static const char *document_id(const struct call *call, const char *id)
{
    return text_printf("%s/%s", text_or(call->region, ""), text_or(id, ""));
}

cJSON *ec2_get(struct call *call, const char *kind, const char *id)
{
    return id != NULL ? document_get(call, document_kind(kind), document_id(call, id)) : NULL;
}

cJSON *ec2_list(struct call *call, const char *kind)
{
    return document_list(call, document_kind(kind), document_id(call, ""));
}

cJSON *ec2_where(struct call *call, const char *kind, const char *path, const char *text)
{
    cJSON *resources = ec2_list(call, kind);

    JSON_EACH (resource, resources) {
        if (!json_is(resource, path, text))
            json_detach(resources, resource);
    }
    return resources;
}

cJSON *ec2_owner_of(struct call *call, const char *kind, const char *list, const char *member, const char *text,
                    cJSON **element)
{
    JSON_EACH (resource, ec2_list(call, kind)) {
        *element = json_find(json_get(resource, list), member, text);
        if (*element != NULL)
            return resource;
    }
    return NULL;
}

cJSON *ec2_get_named(struct call *call, const char *kind, const char *name)
{
    return json_find(ec2_list(call, kind), json_string(ec2_kind(kind), "name"), name);
}

cJSON *ec2_need(struct call *call, const char *kind, const char *id)
{
    cJSON *resource = ec2_get(call, kind, id);

    if (id == NULL)
        (void)reject(call, "aws.parameter.missing", json_string(ec2_kind(kind), "id"));
    else if (resource == NULL)
        (void)reject(call, json_string(ec2_kind(kind), "missing"), id);
    return resource;
}

cJSON *ec2_need_named(struct call *call, const char *kind, const char *name)
{
    const cJSON *row = ec2_kind(kind);
    cJSON *resource = ec2_get_named(call, kind, name);

    if (resource == NULL)
        (void)reject(call, text_or(json_string(row, "missing_name"), json_string(row, "missing")), name);
    return resource;
}

cJSON *ec2_target(struct call *call, const char *kind)
{
    const char *id = ec2_id(kind, call->body);
    const char *name = json_string(json_member(call->body, json_string(ec2_kind(kind), "name")), "");

    call->resource = text_or(id, name);
    return id == NULL && name != NULL ? ec2_need_named(call, kind, name) : ec2_need(call, kind, id);
}

cJSON *ec2_new(struct call *call, const char *kind, cJSON *members)
{
    const cJSON *row = ec2_kind(kind);
    const char *id = aws_new_id(call, json_string(row, "prefix"));
    const cJSON *values = json_build("{account: %s, region: %s, arn: %s, now: %s}", call->tenant, call->region,
                                     aws_arn(call, "ec2", text_printf("%s/%s", kind, id)),
                                     moment_format((long long)aws_now(call) * SECOND, 3));
    cJSON *resource = json_build("{%s: %s}", json_string(row, "id"), id);

    json_assign(resource, members);
    json_fill(resource, json_expand(json_get(row, "defaults"), values));
    return resource;
}

enum result ec2_add_tags(struct call *call, cJSON *resource, const cJSON *tags)
{
    cJSON *complete = json_new_array();

    JSON_EACH (tag, tags) {
        const char *key = json_string(tag, "Key");

        if (text_length(key) == 0 || text_starts(key, "aws:"))
            TRY(violate(call, "ec2.tag.bad-key", key));
        json_append(complete,
                    json_build("{Key: %s, Value: %s}", text_or(key, ""), text_or(json_string(tag, "Value"), "")));
    }
    return complete->child != NULL ? aws_tags_add(call, json_array_at(resource, "Tags"), complete, "Key") : OK;
}

enum result ec2_tag_new_resource(struct call *call, const char *kind, cJSON *resource)
{
    cJSON *tags = json_new_array();

    JSON_EACH (specification, json_get(call->body, "TagSpecifications")) {
        if (!json_is(specification, "ResourceType", kind))
            TRY(violate(call, "ec2.tag.wrong-resource-type", json_string(specification, "ResourceType")));
        JSON_EACH (tag, json_get(specification, "Tags"))
            json_append(tags, tag);
    }
    return ec2_add_tags(call, resource, tags);
}

enum result ec2_create(struct call *call, const char *kind, cJSON *resource)
{
    TRY(ec2_tag_new_resource(call, kind, resource));
    return ec2_save(call, kind, resource);
}

enum result ec2_save(struct call *call, const char *kind, const cJSON *resource)
{
    document_put(call, document_kind(kind), document_id(call, ec2_id(kind, resource)), resource);
    return OK;
}

enum result ec2_delete(struct call *call, const char *kind, const cJSON *resource)
{
    document_delete(call, document_kind(kind), document_id(call, ec2_id(kind, resource)));
    return OK;
}

enum result ec2_reply(struct call *call, const char *member, const cJSON *value)
{
    return call_reply(call, 200, json_build("{%s: %p}", member, (const void *)value));
}

enum result ec2_reply_true(struct call *call)
{
    return ec2_reply(call, "Return", cJSON_CreateTrue());
}

cJSON *ec2_pick(const struct call *call, const char *names)
{
    cJSON *picked = json_new_object();

    JSON_EACH (member, call->body) {
        if (text_among(member->string, names))
            json_add(picked, member->string, member);
    }
    return picked;
}

static const char *answer_id(const struct call *call)
{
    return document_id(call,
                       text_printf("%s/%llx", call->action, (unsigned long long)random_hash(json_print(call->body))));
}

bool ec2_replayed(struct call *call)
{
    if (json_has(call->body, "ClientToken"))
        call->reply = document_get(call, ANSWER_KIND, answer_id(call));
    return call->reply != NULL;
}

enum result ec2_remember(struct call *call)
{
    if (json_has(call->body, "ClientToken")) {
        document_put(call, ANSWER_KIND, answer_id(call), call->reply);
        store_trim(call->emulator->store, ANSWER_KIND, ANSWERS_KEPT);
    }
    return OK;
}

enum result ec2_reply_created(struct call *call, const char *kind, const char *member, cJSON *resource)
{
    TRY(ec2_create(call, kind, resource));
    ec2_reply(call, member, resource);
    return ec2_remember(call);
}
