#include "aws/eks/updates.h"

/* The id is the owner's, "/:", the owner's kind, "/" and the update's own. */
#define UPDATE_KIND "eks.update"

enum {
    UPDATES_KEPT = 20000,
};

static const char *prefix_of(const struct eks_kind *kind, const char *owner_id)
{
    return text_printf("%s/:%s/", owner_id, kind->member);
}

void update_add_param(cJSON *params, const char *type, const cJSON *value)
{
    if (value != NULL)
        json_append(params, json_build("{type: %s, value: %s}", type, json_as_text(value)));
}

enum result update_start(struct call *call, struct operation plan, const char *type, const cJSON *params)
{
    const struct eks_kind *kind = call_parameter(call, "nodegroup") != NULL ? &eks_nodegroups
                                  : call_parameter(call, "addon") != NULL   ? &eks_addons
                                                                            : &eks_clusters;

    plan.id = random_uuid(call_random(call));

    const char *id = text_printf("%s%s", prefix_of(kind, eks_id(call, kind)), plan.id);
    cJSON *update = json_build("{id: %s, status: 'InProgress', type: %s, params: %p, createdAt: %f, errors: []}",
                               plan.id, type, (const void *)params, eks_now(call));
    json_set_string(plan.data, "update", id);
    eks_start(call, plan);
    document_put(call, UPDATE_KIND, id, update);
    store_trim(call->emulator->store, UPDATE_KIND, UPDATES_KEPT);
    return call_reply(call, 200, json_build("{update: %p}", update));
}

void update_end(struct call *call, const struct operation *operation, const char *status)
{
    const char *id = json_string(operation->data, "update");
    cJSON *update = id != NULL ? document_get(call, UPDATE_KIND, id) : NULL;

    if (update == NULL)
        return;
    json_set_string(update, "status", status);
    if (text_equal(status, "Failed")) {
        json_set(update, "errors",
                 json_build("[{errorCode: %s, errorMessage: %s, resourceIds: []}]",
                            text_or(operation->failure->code, "Unknown"), operation->failure->message));
    }
    document_put(call, UPDATE_KIND, id, update);
}

void updates_forget(struct call *call, const struct eks_kind *kind, const char *id)
{
    document_delete_prefix(call, UPDATE_KIND, kind != NULL ? prefix_of(kind, id) : text_printf("%s/", id));
}

/* The start of the ids of the updates that the query asks about; NULL after refusing. */
static const char *asked_prefix(struct call *call)
{
    const char *nodegroup = text_or(call_query(call, "nodegroupName"), NULL);
    const char *addon = text_or(call_query(call, "addonName"), NULL);
    const struct eks_kind *kind = nodegroup != NULL ? &eks_nodegroups : addon != NULL ? &eks_addons : &eks_clusters;

    pairs_add(&call->parameters, "nodegroup", nodegroup);
    pairs_add(&call->parameters, "addon", addon);
    call->resource = call_parameter(call, kind->parameter);
    return eks_load(call, kind) != NULL ? prefix_of(kind, eks_id(call, kind)) : NULL;
}

static enum result describe_update(struct call *call)
{
    const char *prefix = asked_prefix(call);

    if (prefix == NULL)
        return FAILED;
    call->subject = call_parameter(call, "update");

    const cJSON *update = document_get(call, UPDATE_KIND, text_printf("%s%s", prefix, call->subject));
    if (update == NULL)
        return reject(call, "eks.update.not-found", call->subject);
    return call_reply(call, 200, json_build("{update: %p}", (const void *)update));
}

static enum result list_updates(struct call *call)
{
    const char *prefix = asked_prefix(call);
    cJSON *ids = json_new_array();

    if (prefix == NULL)
        return FAILED;
    JSON_EACH (update, document_list(call, UPDATE_KIND, prefix))
        json_append(ids, json_get(update, "id"));
    return eks_reply_page(call, "updateIds", ids);
}

const struct route eks_update_routes[] = {
    {"DescribeUpdate", "GET", "/clusters/{cluster}/updates/{update}", describe_update, ROUTE_RULES, "operation.get"},
    {"ListUpdates", "GET", "/clusters/{cluster}/updates", list_updates, ROUTE_RULES},
    {0},
};
