/* Microsoft Entra sign-in. Any client gets a token, and nothing ever checks it. */
#include "azure/arm.h"
#include "azure/cloud.h"
#include "base/codec.h"

enum {
    TOKEN_SECONDS = 3599,
};

static const char *authority(const struct call *call)
{
    return text_printf("%s/%s", call_origin(call),
                       percent_encode(text_or(call_parameter(call, "directory"), arm_directory())));
}

static enum result get_configuration(struct call *call)
{
    const cJSON *values = json_build("{authority: %s}", authority(call));

    return call_reply(call, 200,
                      json_expand(json_build("{token_endpoint: '{authority}/oauth2/v2.0/token', "
                                             "authorization_endpoint: '{authority}/oauth2/v2.0/authorize', "
                                             "issuer: '{authority}/v2.0'}"),
                                  values));
}

static enum result discover_instance(struct call *call)
{
    return call_reply(call, 200,
                      json_build("{tenant_discovery_endpoint: %s, 'api-version': '1.1', metadata: []}",
                                 text_printf("%s/v2.0/.well-known/openid-configuration", authority(call))));
}

static enum result issue_token(struct call *call)
{
    const char *client = text_or(json_string(call->body, "client_id"), "drypool");
    const char *directory = call_parameter(call, "directory");
    long long expiry = moment_now() / SECOND + TOKEN_SECONDS;

    /* Without `oid`, Terraform would ask Microsoft Graph who it is. */
    const cJSON *claims =
        json_build("{oid: %s, appid: %s, tid: %s, aud: 'https://management.azure.com', exp: %lld}",
                   arm_stable_uuid("principal", client), client,
                   text_among(directory, "adfs|common|organizations") ? arm_directory() : directory, expiry);
    const char *token = text_printf("%s.%s.%s", base64url_encode("{\"typ\":\"JWT\",\"alg\":\"none\"}"),
                                    base64url_encode(json_print(claims)), base64url_encode("drypool"));

    return call_reply(call, 200,
                      json_build("{token_type: 'Bearer', expires_in: %d, ext_expires_in: %d, access_token: %s}",
                                 TOKEN_SECONDS, TOKEN_SECONDS, token));
}

static enum result decode_form(struct call *call)
{
    struct pairs form = {0};

    if (pairs_parse_form(&form, call->request->body) != OK)
        return reject(call, "request.malformed", "The form does not decode to UTF-8 text");
    call->body = json_build("{client_id: %s}", pairs_get(form, "client_id"));
    return OK;
}

static void render_problem(struct call *call)
{
    call->reply = json_build("{error: %s, error_description: %s}", call->problem->code, call->problem->message);
}

#define SIGN_IN (ROUTE_PUBLIC | ROUTE_READ | ROUTE_SECRET)

static const struct route routes[] = {
    {"OpenIdConfiguration", "GET", "/{directory}/v2.0/.well-known/openid-configuration", get_configuration, SIGN_IN},
    {"OpenIdConfiguration", "GET", "/{directory}/.well-known/openid-configuration", get_configuration, SIGN_IN},
    {"InstanceDiscovery", "GET", "/common/discovery/instance", discover_instance, SIGN_IN},
    {"Token", "POST", "/{directory}/oauth2/v2.0/token", issue_token, SIGN_IN},
    {"Token", "POST", "/{directory}/oauth2/token", issue_token, SIGN_IN},
    {0},
};

const struct service login_service = {
    .name = "entra",
    .cloud = &azure_cloud,
    .routes = (const struct route *const[]){routes, NULL},
    .dialect =
        (const struct dialect[]){{"request.malformed", 400, "invalid_request"}, {"request.not-imitated", 501}, {0}},
    .decode = decode_form,
    .render_problem = render_problem,
};
