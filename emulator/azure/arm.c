#include "azure/arm.h"

#include <string.h>

#include "azure/aks/aks.h"
#include "azure/blobs.h"
#include "azure/cloud.h"
#include "azure/templates/deployment.h"
#include "azure/vaults.h"
#include "wire/fixture.h"

const char *arm_key(const char *id)
{
    struct strings parts = strings_split(text_lower(id), '/');
    struct buffer key = {0};

    STRINGS_EACH (part, parts) {
        buffer_add(&key, *part != '\0' ? "/" : "");
        buffer_add(&key, part);
    }
    return buffer_text(&key);
}

const char *arm_path_key(const struct call *call, size_t segments)
{
    struct strings path = {call->request->segments.items, segments};

    return text_lower(text_printf("/%s", strings_join(path, "/")));
}

const char *arm_directory(void)
{
    return json_string(fixture("environment/identity"), "directory");
}

const char *arm_stable_uuid(const char *purpose, const char *text)
{
    return random_uuid(random_from(text_printf("%s %s", purpose, text_or(text, ""))));
}

void arm_fill_identity(cJSON *resource, const cJSON *old, const char *key)
{
    if (text_contains(text_lower(json_string(resource, "identity.type")), "systemassigned")) {
        json_set_string(resource, "identity.principalId",
                        text_or(json_string(old, "identity.principalId"), arm_stable_uuid("principal", key)));
        json_set_string(resource, "identity.tenantId", arm_directory());
    }
    JSON_EACH (assigned, json_get(resource, "identity.userAssignedIdentities")) {
        json_set_string(assigned, "principalId", arm_stable_uuid("principal", arm_key(assigned->string)));
        json_set_string(assigned, "clientId", arm_stable_uuid("client", arm_key(assigned->string)));
    }
}

enum result arm_settle_location(struct call *call, cJSON *body, const cJSON *old)
{
    const char *location = text_lower(text_replace(json_string(body, "location"), " ", ""));
    const char *before = json_string(old, "location");

    if (text_blank(location) && before == NULL)
        return reject(call, "arm.location.missing");
    if (before != NULL && !text_blank(location) && !text_equal(location, before))
        TRY(violate(call, "arm.location.changed", json_string(old, "name"), before, location));
    if (before == NULL && !text_equal(location, "global") && fixture("azure/regions/regions/%s", location) == NULL)
        warn(call, "arm.location.unknown", location);
    json_set_string(body, "location", text_or(before, location));
    return OK;
}

static enum result admit(struct call *call)
{
    bool is_public = call->route != NULL && (call->route->flags & ROUTE_PUBLIC);
    struct strings path = call->request->segments;

    if (!is_public && text_blank(call_header(call, "Authorization")))
        return reject(call, "request.unauthenticated");
    if (call->route != NULL && !is_public && call->outer == NULL && text_blank(call_query(call, "api-version")))
        TRY(violate(call, "arm.api-version.missing"));

    /* Keys are paths, so a name with an escaped slash would pass for a child of something else. */
    STRINGS_EACH (segment, path) {
        if (text_contains(segment, "/"))
            return reject(call, "request.malformed", "A name in the URL holds a slash");
    }
    call->tenant = text_or(text_lower(call_parameter(call, "subscription")), NO_TENANT);
    return OK;
}

/* A PUT states a whole resource. Without a body, defaults alone would make a pool that nobody asked for. */
static enum result decode(struct call *call)
{
    const struct request *request = call->request;

    TRY(text_starts(call->route->operation, "Deployments_") ? deployment_decode(call) : call_decode_json(call));
    if (text_equal(request->method, "PUT") && (call->route->flags & ROUTE_RULES) &&
        memchr(request->body, '{', request->body_size) == NULL)
        return reject(call, "request.malformed", "The request needs a body that describes the resource");
    return OK;
}

/* AKS answers in a flat envelope of its own; Resource Manager and the other providers wrap theirs. */
static void render_problem(struct call *call)
{
    const struct problem *problem = call->problem;
    bool is_aks = text_contains(text_lower(call->request->target), "/microsoft.containerservice/") &&
                  (problem->rule == NULL || text_starts(problem->rule, "aks."));

    if (is_aks) {
        call->reply =
            json_build("{code: %s, details: null, message: %s, subcode: %s, target: %s}", problem->code,
                       problem->message, text_or(json_string(problem->facts, "subcode"), ""), problem->target);
        return;
    }
    call->reply = json_build("{error: {code: %s, message: %s}}", problem->code, problem->message);
    response_add_header(&call->response, "x-ms-failure-cause", "gateway");
    if (problem->status == 401)
        response_add_header(
            &call->response, "WWW-Authenticate",
            text_printf("Bearer authorization_uri=\"https://login.microsoftonline.com/%s\"", arm_directory()));
}

const struct service arm_service = {
    .name = "arm",
    .cloud = &azure_cloud,
    .routes = (const struct route *const[]){aks_pool_routes, aks_machine_routes, aks_pool_action_routes,
                                            aks_cluster_routes, aks_cluster_action_routes, aks_history_routes,
                                            aks_version_routes, arm_operation_routes, aks_scale_set_routes,
                                            arm_sku_routes, arm_subscription_routes, arm_group_routes, arm_role_routes,
                                            backend_account_routes, vault_management_routes, deployment_routes,
                                            arm_resource_routes, NULL},
    .ignores_case = true,
    .dialect = (const struct dialect[]){{"request.malformed", 400, "InvalidRequestContent"},
                                        {"request.wrong-type", 400, "InvalidRequestContent"},
                                        {"request.unauthenticated", 401, "AuthenticationFailed"},
                                        {"request.not-imitated", 501},
                                        {0}},
    .admit = admit,
    .decode = decode,
    .render_problem = render_problem,
};
