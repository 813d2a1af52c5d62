/* OpenID Connect providers, by which a cluster's service accounts take on roles. */
#include "aws/iam/entities.h"
#include "aws/tags.h"

static enum result create_provider(struct call *call)
{
    const char *url = text_after(json_string(call->body, "Url"), "https://");

    if (text_length(url) == 0)
        return reject(call, "iam.entity.bad-name", json_string(call->body, "Url"), "^https://.+");

    cJSON *provider = iam_new(call, &iam_provider_kind, "/", url);
    if (iam_get(call, &iam_provider_kind, json_string(provider, "Arn")) != NULL)
        return reject(call, "iam.entity.exists", iam_provider_kind.noun, url);
    json_assign(provider, json_build("{Url: %s, ClientIDList: %p, ThumbprintList: %p}", url,
                                     json_get(call->body, "ClientIDList"), json_get(call->body, "ThumbprintList")));
    TRY(aws_tags_add(call, json_array_at(provider, "Tags"), json_get(call->body, "Tags"), "Key"));
    iam_save(call, &iam_provider_kind, provider);
    json_set(provider, "OpenIDConnectProviderArn", json_get(provider, "Arn"));
    return call_reply(call, 200, provider);
}

static enum result get_provider(struct call *call)
{
    const cJSON *provider = iam_target(call, &iam_provider_kind);

    return provider != NULL ? call_reply(call, 200, provider) : FAILED;
}

static enum result list_providers(struct call *call)
{
    return iam_reply(call, "OpenIDConnectProviderList", iam_list(call, &iam_provider_kind));
}

static enum result update_provider(struct call *call)
{
    cJSON *provider = iam_target(call, &iam_provider_kind);
    cJSON *clients = json_array_at(provider, "ClientIDList");

    if (provider == NULL)
        return FAILED;
    if (json_has(call->body, "ThumbprintList"))
        json_set(provider, "ThumbprintList", json_get(call->body, "ThumbprintList"));
    json_detach(clients, json_find(clients, "", json_string(call->body, "ClientID")));
    if (text_starts(call->action, "Add"))
        json_append(clients, json_get(call->body, "ClientID"));
    return iam_save(call, &iam_provider_kind, provider);
}

static enum result delete_provider(struct call *call)
{
    const cJSON *provider = iam_target(call, &iam_provider_kind);

    return provider != NULL ? iam_delete(call, &iam_provider_kind, provider) : FAILED;
}

const struct route iam_provider_routes[] = {
    {"CreateOpenIDConnectProvider", "POST", NULL, create_provider},
    {"GetOpenIDConnectProvider", "POST", NULL, get_provider, ROUTE_READ},
    {"ListOpenIDConnectProviders", "POST", NULL, list_providers, ROUTE_READ},
    {"UpdateOpenIDConnectProviderThumbprint", "POST", NULL, update_provider},
    {"AddClientIDToOpenIDConnectProvider", "POST", NULL, update_provider},
    {"RemoveClientIDFromOpenIDConnectProvider", "POST", NULL, update_provider},
    {"DeleteOpenIDConnectProvider", "POST", NULL, delete_provider},
    {"TagOpenIDConnectProvider", "POST", NULL, iam_tag, .data = &iam_provider_kind},
    {"UntagOpenIDConnectProvider", "POST", NULL, iam_untag, .data = &iam_provider_kind},
    {"ListOpenIDConnectProviderTags", "POST", NULL, iam_list_tags, ROUTE_READ, .data = &iam_provider_kind},
    {0},
};
