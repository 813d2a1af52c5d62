/* Key Vault's own API: secrets and keys. What is deleted is gone at once. */
#include "azure/vaults.h"
#include "azure/cloud.h"
#include "azure/resource_path.h"
#include "base/codec.h"
#include "serve/clock.h"
#include "serve/dispatch.h"

/* A vault's host names no subscription, so its items belong to no tenant. The newest version is kept under the URL
 * without one. */
#define ITEM_KIND "private.vault-item"

static const char *item_url(const struct call *call)
{
    return text_printf("https://%s/%s/%s", call->request->host, call_parameter(call, "items"),
                       text_or(call_parameter(call, "name"), ""));
}

const cJSON *vault_secret_value(struct call *call, const char *vault, const char *name)
{
    const char *url = text_lower(text_printf("https://%s.vault.azure.net/secrets/%s", vault, name));

    return json_get(json_parse_own(store_get(call->emulator->store, NO_TENANT, ITEM_KIND, url)), "value");
}

void vault_empty(struct call *call, const char *name)
{
    store_delete_prefix(call->emulator->store, NO_TENANT, ITEM_KIND,
                        text_lower(text_printf("https://%s.vault.azure.net/", name)));
}

static const char *version_of(const cJSON *item)
{
    return text_tail(text_or(json_string(item, "key.kid"), json_string(item, "id")), '/');
}

static cJSON *newest(struct call *call)
{
    return document_get(call, ITEM_KIND, text_lower(item_url(call)));
}

static const char *former_key(const struct call *call, const char *version)
{
    return text_lower(text_printf("%s/%s", item_url(call), text_or(version, "")));
}

/* Of the version that the path names, or else of the newest. */
static const char *item_key(struct call *call)
{
    const char *version = call_parameter(call, "version");

    if (version == NULL || text_equal_nocase(version, version_of(newest(call))))
        return text_lower(item_url(call));
    return former_key(call, version);
}

static enum result load(struct call *call, cJSON **item)
{
    *item = document_get(call, ITEM_KIND, item_key(call));
    if (text_equal(call_parameter(call, "version"), "versions"))
        return reject_not_imitated(call);
    return *item != NULL ? OK : reject(call, "arm.vault.not-found", call_parameter(call, "name"));
}

static enum result save(struct call *call, cJSON *item)
{
    long long now = clock_now(call) / SECOND;

    json_drop_nulls(item);
    json_fill(item, json_build("{attributes: {enabled: true, created: %lld, updated: %lld}}", now, now));
    document_put(call, ITEM_KIND, item_key(call), item);
    return call_reply(call, 200, item);
}

/* Sets the newest version aside, and returns the URL of the next. */
static const char *new_version(struct call *call)
{
    const cJSON *former = newest(call);

    if (former != NULL)
        document_put(call, ITEM_KIND, former_key(call, version_of(former)), former);
    return text_printf("%s/%s", item_url(call), random_text(call_random(call), RANDOM_HEX, 32));
}

static enum result set_secret(struct call *call)
{
    json_set_string(call->body, "id", new_version(call));
    return save(call, call->body);
}

/* The modulus is made up, and nothing can be done with the key. */
static enum result create_key(struct call *call)
{
    const cJSON *body = call->body;
    int bytes = (int)least(most(json_int(body, "key_size", 2048), 8), 4096) / 8;

    if (!text_starts(json_string(body, "kty"), "RSA"))
        return reject_not_imitated(call);
    return save(call, json_build("{key: {kid: %s, kty: %s, key_ops: %p, n: %s, e: 'AQAB'}, attributes: %p, tags: %p}",
                                 new_version(call), json_string(body, "kty"), json_get(body, "key_ops"),
                                 base64url_encode(random_text(call_random(call), "acegikmoqsuwy", (size_t)bytes)),
                                 json_get(body, "attributes"), json_get(body, "tags")));
}

static enum result get_item(struct call *call)
{
    cJSON *item;

    TRY(load(call, &item));
    return call_reply(call, 200, item);
}

static enum result update_item(struct call *call)
{
    cJSON *item;

    TRY(load(call, &item));
    if (json_has(call->body, "tags"))
        json_remove(item, "tags");
    if (json_has(call->body, "key_ops"))
        json_set(item, "key.key_ops", json_get(call->body, "key_ops"));
    json_merge(call->body, json_build("{key_ops: null, id: null, key: null}"));
    json_merge(item, call->body);
    return save(call, item);
}

static enum result rotation_policy(struct call *call)
{
    cJSON *key;

    TRY(load(call, &key));
    if (call_writes(call)) {
        json_set(key, "rotationPolicy", call->body);
        save(call, key);
    }
    return call_reply(call, 200, json_object_at(key, "rotationPolicy"));
}

static enum result delete_item(struct call *call)
{
    TRY(get_item(call));
    document_delete(call, ITEM_KIND, item_key(call));
    document_delete_prefix(call, ITEM_KIND, former_key(call, NULL));
    return OK;
}

static enum result find_nothing(struct call *call)
{
    return reject(call, "arm.vault.not-found", call->resource);
}

static enum result purge_item(struct call *call)
{
    return call_reply(call, 204, NULL);
}

/* The SDKs send no token before they have been told where to get one. */
static enum result admit(struct call *call)
{
    bool is_public = call->route != NULL && (call->route->flags & ROUTE_PUBLIC);

    return is_public || !text_blank(call_header(call, "Authorization")) ? OK : reject(call, "arm.vault.challenge");
}

static void render_problem(struct call *call)
{
    render_plain_problem(call);
    if (call->problem->status == 401)
        response_add_header(&call->response, "WWW-Authenticate",
                            text_printf("Bearer authorization=\"https://login.microsoftonline.com/%s\", "
                                        "resource=\"https://vault.azure.net\"",
                                        arm_directory()));
}

#define ITEM "/{items=secrets|keys}/{name}"
#define DELETED "/{items=deletedsecrets|deletedkeys}/{name}"

/* Terraform asks for the root only to see that the vault answers. */
static const struct route routes[] = {
    {"GetRoot", "GET", "/", find_nothing, ROUTE_PUBLIC},
    {"GetCertificateContacts", "GET", "/certificates/{name=contacts}", find_nothing},
    {"SetSecret", "PUT", "/{items=secrets}/{name}", set_secret, ROUTE_SECRET},
    {"CreateKey", "POST", "/{items=keys}/{name}/create", create_key},
    {"GetKeyRotationPolicy", "GET", "/{items=keys}/{name}/rotationpolicy", rotation_policy},
    {"UpdateKeyRotationPolicy", "PUT", "/{items=keys}/{name}/rotationpolicy", rotation_policy},
    {"GetItem", "GET", ITEM, get_item, ROUTE_SECRET},
    {"GetItem", "GET", ITEM "/{version}", get_item, ROUTE_SECRET},
    {"UpdateItem", "PATCH", ITEM, update_item, ROUTE_SECRET},
    {"UpdateItem", "PATCH", ITEM "/{version}", update_item, ROUTE_SECRET},
    {"DeleteItem", "DELETE", ITEM, delete_item, ROUTE_SECRET},
    {"GetDeletedItem", "GET", DELETED, find_nothing},
    {"PurgeDeletedItem", "DELETE", DELETED, purge_item},
    {0},
};

const struct service vault_service = {
    .name = "keyvault",
    .cloud = &azure_cloud,
    .routes = (const struct route *const[]){routes, NULL},
    .dialect = (const struct dialect[]){{"request.not-imitated", 501}, {0}},
    .admit = admit,
    .render_problem = render_problem,
};
