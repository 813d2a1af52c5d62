/* Tags, on anything that has an ARN. */
#include "aws/eks/api.h"
#include "base/map.h"

enum {
    LONGEST_KEY = 128,
    LONGEST_VALUE = 256,
};

struct tagged {
    const char *kind;
    const char *id;
    cJSON *document;
};

static enum result check_tags(struct call *call, const cJSON *tags)
{
    if (json_count(tags) > eks_limit("tags"))
        TRY(violate(call, "eks.request.too-many", "tags", text_int(eks_limit("tags"))));
    JSON_EACH (tag, tags) {
        if (*tag->string == '\0' || text_characters(tag->string) > LONGEST_KEY ||
            text_characters(tag->valuestring) > LONGEST_VALUE)
            TRY(violate(call, "eks.tag.length", tag->string));
    }
    return OK;
}

enum result eks_take_tags(struct call *call, cJSON *document)
{
    return check_tags(call, json_set(document, "tags", json_object_at(call->body, "tags")));
}

/* Every ARN ends in TYPE/CLUSTER, and maybe more. */
static enum result find_tagged(struct call *call, struct tagged *tagged)
{
    static const struct eks_kind *const kinds[] = {&eks_clusters, &eks_nodegroups, &eks_addons, &eks_access_entries,
                                                   &eks_pod_identities};
    const char *arn = call_parameter(call, "arn");
    struct strings path = strings_split(text_after(arn, aws_arn(call, "eks", "")), '/');

    for (size_t i = 0; i < COUNT(kinds) && path.count > 1; i++) {
        if (!text_equal(path.items[0], kinds[i]->arn_type))
            continue;

        struct records records = store_list(call->emulator->store, call->tenant, kinds[i]->stored_as,
                                            text_printf("%s/%s", call->region, path.items[1]));
        for (size_t n = 0; n < records.count; n++) {
            *tagged = (struct tagged){kinds[i]->stored_as, records.items[n].id, json_parse_own(records.items[n].text)};
            if (json_is(tagged->document, kinds[i]->arn_member, arn))
                return OK;
        }
    }
    return reject(call, "eks.tag.not-found", arn);
}

static enum result list_tags(struct call *call)
{
    struct tagged tagged;

    TRY(find_tagged(call, &tagged));
    return call_reply(call, 200, json_build("{tags: %p}", json_get(tagged.document, "tags")));
}

static enum result save(struct call *call, const struct tagged *tagged)
{
    document_put(call, tagged->kind, tagged->id, tagged->document);
    return call_reply(call, 200, json_new_object());
}

static enum result tag(struct call *call)
{
    struct tagged tagged;

    TRY(find_tagged(call, &tagged));

    cJSON *tags = json_object_at(tagged.document, "tags");
    json_assign(tags, json_get(call->body, "tags"));
    TRY(check_tags(call, tags));
    return save(call, &tagged);
}

static enum result untag(struct call *call)
{
    struct strings keys = pairs_get_all(call->request->query, "tagKeys");
    struct tagged tagged;

    TRY(find_tagged(call, &tagged));
    if (keys.count == 0)
        return reject(call, "eks.request.missing-field", "tagKeys");
    eks_remove_keys(json_get(tagged.document, "tags"), keys);
    return save(call, &tagged);
}

void eks_remove_keys(cJSON *object, struct strings keys)
{
    struct map unwanted = {0};

    STRINGS_EACH (key, keys)
        map_add(&unwanted, key);
    JSON_EACH (member, object) {
        if (map_get(&unwanted, member->string) != NULL)
            json_detach(object, member);
    }
}

const struct route eks_tag_routes[] = {
    {"ListTagsForResource", "GET", "/tags/{arn...}", list_tags, ROUTE_RULES},
    {"TagResource", "POST", "/tags/{arn...}", tag, ROUTE_RULES},
    {"UntagResource", "DELETE", "/tags/{arn...}", untag, ROUTE_RULES},
    {0},
};
