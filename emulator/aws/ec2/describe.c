/* What every Describe action does: choosing by id or name, filtering and paging. */
#include <ctype.h>
#include <fnmatch.h>
#include <limits.h>

#include "aws/ec2/resources.h"
#include "aws/pages.h"
#include "base/map.h"

enum {
    MOST_FILTER_VALUES = 200,
};

struct filter {
    const char *tag;      /* For tag:KEY. */
    struct strings steps; /* Otherwise the way to the values. */
    struct strings patterns;
    bool met_value;
};

/* Whether two names are the same but for hyphens and letter case. `member` may also be the plural of `name`. */
static bool same_name(const char *name, const char *member, bool or_plural)
{
    for (;; name++, member++) {
        name += *name == '-';
        member += *member == '-';
        if (*name == '\0')
            return *member == '\0' || (or_plural && text_among(member, "s|es|Set"));
        if (tolower((unsigned char)*name) != tolower((unsigned char)*member))
            return false;
    }
}

static bool value_matches(struct filter *filter, const char *text)
{
    filter->met_value = true;
    STRINGS_EACH (pattern, filter->patterns) {
        if (fnmatch(pattern, text_or(text, ""), 0) == 0)
            return true;
    }
    return false;
}

static bool matches_below(struct filter *filter, const cJSON *value, size_t depth)
{
    const char *step = strings_at(filter->steps, depth);

    if (!cJSON_IsArray(value) && step == NULL)
        return value_matches(filter, json_as_text(value));
    JSON_EACH (child, value) {
        if (cJSON_IsArray(value) ? matches_below(filter, child, depth)
                                 : same_name(step, child->string, true) && matches_below(filter, child, depth + 1))
            return true;
    }
    return false;
}

static bool item_matches(struct filter *filter, const cJSON *item)
{
    if (filter->tag == NULL)
        return matches_below(filter, item, 0);

    const cJSON *tag = json_find(json_get(item, "Tags"), "Key", filter->tag);
    return tag != NULL && value_matches(filter, json_string(tag, "Value"));
}

/* Most filters are named for the members that they look at. The kind's row has the others. NULL if unknown. */
static const char *filter_path(const struct call *call, const char *name)
{
    if (text_among(name, "tag-key|tag-value"))
        return text_replace(name, "-", ".");
    JSON_EACH (alias, json_get(ec2_kind(call->route->data), "filters")) {
        if (same_name(name, alias->string, false))
            return alias->valuestring;
    }
    JSON_EACH (documented, json_get(aws_action(call), "filters")) {
        if (same_name(name, documented->valuestring, false))
            return name;
    }
    return NULL;
}

static void apply_filter(struct call *call, const cJSON *request, cJSON *items)
{
    const char *name = text_or(json_string(request, "Name"), "");
    const char *path = filter_path(call, name);
    struct filter filter = {text_after(name, "tag:"), strings_split(text_or(path, name), '.')};
    bool had_items = json_first(items) != NULL;

    if (filter.tag == NULL && path == NULL)
        warn(call, "ec2.filter.unknown", name);
    /* EC2's patterns have *, ? and backslashes, but no classes. */
    JSON_EACH (value, json_get(request, "Values"))
        strings_add(&filter.patterns, text_replace(value->valuestring, "[", "\\["));
    JSON_EACH (item, items) {
        if (!item_matches(&filter, item))
            json_detach(items, item);
    }
    if (had_items && !filter.met_value && json_bool(ec2_kind(call->route->data), "partial"))
        warn(call, "ec2.filter.no-data", name);
}

enum result ec2_filter(struct call *call, cJSON *items)
{
    const cJSON *filters = json_get(call->body, json_has(call->body, "Filter") ? "Filter" : "Filters");
    long long values = 0;

    JSON_EACH (filter, filters)
        values += most(json_count(json_get(filter, "Values")), 1);
    if (values > MOST_FILTER_VALUES)
        TRY(violate(call, "ec2.filter.too-many", text_int(MOST_FILTER_VALUES)));
    JSON_EACH (filter, filters)
        apply_filter(call, filter, items);
    return OK;
}

enum result ec2_reply_page(struct call *call, cJSON *items)
{
    const cJSON *kind = ec2_kind(call->route->data);
    int size = json_int(call->body, "MaxResults", 0);
    const char *next = NULL;

    if (!json_bool(kind, "unpaged"))
        TRY(aws_page(call, items,
                     (struct aws_page){json_string(kind, "list"), json_string(call->body, "NextToken"),
                                       size > 0 ? size : INT_MAX, json_string(kind, "id")},
                     &next));
    if (json_first(items) == NULL)
        json_set_bool(call->notes, "empty", true);
    return call_reply(call, 200, json_build("{%s: %p, NextToken: %s}", json_string(kind, "list"), items, next));
}

enum result ec2_reply_matches(struct call *call, cJSON *items)
{
    TRY(ec2_filter(call, items));
    return ec2_reply_page(call, items);
}

/* Adds what the request lists under the plural of the kind's id or name member, each once. */
static enum result add_chosen(struct call *call, const char *by, struct map *seen, cJSON *items)
{
    const char *kind = call->route->data;
    const char *member = json_string(ec2_kind(kind), by);

    JSON_EACH (key, member != NULL ? json_member(call->body, text_printf("%ss", member)) : NULL) {
        if (!map_add(seen, key->valuestring))
            continue;

        const cJSON *item = (text_equal(by, "id") ? ec2_need : ec2_need_named)(call, kind, key->valuestring);
        call->resource = key->valuestring;
        if (item == NULL)
            return FAILED;
        if (text_equal(by, "id") || map_add(seen, ec2_id(kind, item)))
            json_append(items, item);
    }
    return OK;
}

enum result ec2_choose(struct call *call, cJSON **items)
{
    struct map seen = {0};

    *items = json_new_array();
    TRY(add_chosen(call, "id", &seen, *items));
    TRY(add_chosen(call, "name", &seen, *items));
    *items = seen.count > 0 ? *items : ec2_list(call, call->route->data);
    return OK;
}

enum result ec2_describe(struct call *call)
{
    cJSON *items;

    TRY(ec2_choose(call, &items));
    return ec2_reply_matches(call, items);
}
