/* Internet gateways, and their egress-only kin for IPv6. */
#include "aws/ec2/network/network.h"

#define GATEWAY "internet-gateway"
#define EGRESS_ONLY "egress-only-internet-gateway"

static enum result create_gateway(struct call *call)
{
    return ec2_reply_created(call, GATEWAY, "InternetGateway", ec2_new(call, GATEWAY, json_new_object()));
}

static enum result attach_gateway(struct call *call)
{
    const char *vpc_id = json_string(call->body, "VpcId");
    cJSON *gateway = ec2_need(call, "vpc", vpc_id) != NULL ? ec2_target(call, GATEWAY) : NULL;

    if (gateway == NULL)
        return FAILED;

    const cJSON *attached = json_has(gateway, "Attachments.0")
                                ? gateway
                                : json_first(ec2_where(call, GATEWAY, "Attachments.0.VpcId", vpc_id));
    if (attached != NULL)
        TRY(violate(call, "ec2.gateway.already-attached", ec2_id(GATEWAY, attached),
                    json_string(attached, "Attachments.0.VpcId")));
    json_set(gateway, "Attachments", json_build("[{VpcId: %s, State: 'available'}]", vpc_id));
    return ec2_save(call, GATEWAY, gateway);
}

static enum result detach_gateway(struct call *call)
{
    const char *vpc_id = json_string(call->body, "VpcId");
    cJSON *gateway = ec2_target(call, GATEWAY);

    if (gateway == NULL)
        return FAILED;
    if (!json_is(gateway, "Attachments.0.VpcId", vpc_id))
        return reject(call, "ec2.gateway.not-attached", ec2_id(GATEWAY, gateway), vpc_id);
    if (json_find(ec2_where(call, "natgateway", "VpcId", vpc_id), "ConnectivityType", "public") != NULL)
        TRY(violate(call, "ec2.gateway.has-addresses", vpc_id));
    json_set(gateway, "Attachments", json_new_array());
    ec2_blackhole_routes(call, vpc_id, "GatewayId", ec2_id(GATEWAY, gateway));
    return ec2_save(call, GATEWAY, gateway);
}

static enum result delete_gateway(struct call *call)
{
    const cJSON *gateway = ec2_target(call, GATEWAY);

    if (gateway == NULL)
        return FAILED;
    if (json_has(gateway, "Attachments.0"))
        TRY(violate(call, "ec2.gateway.in-use", ec2_id(GATEWAY, gateway)));
    return ec2_delete(call, GATEWAY, gateway);
}

static enum result create_egress_only(struct call *call)
{
    if (ec2_replayed(call))
        return OK;
    if (ec2_target(call, "vpc") == NULL)
        return FAILED;

    cJSON *gateway =
        ec2_new(call, EGRESS_ONLY,
                json_build("{Attachments: [{VpcId: %s, State: 'attached'}]}", json_string(call->body, "VpcId")));
    return ec2_reply_created(call, EGRESS_ONLY, "EgressOnlyInternetGateway", gateway);
}

static enum result delete_egress_only(struct call *call)
{
    const cJSON *gateway = ec2_target(call, EGRESS_ONLY);

    if (gateway == NULL)
        return FAILED;
    ec2_blackhole_routes(call, json_string(gateway, "Attachments.0.VpcId"), "EgressOnlyInternetGatewayId",
                         ec2_id(EGRESS_ONLY, gateway));
    ec2_delete(call, EGRESS_ONLY, gateway);
    return ec2_reply(call, "ReturnCode", cJSON_CreateTrue());
}

/* Unlike the other Describe actions, this one passes over an id that does not exist. */
static enum result describe_egress_only(struct call *call)
{
    cJSON *ids = json_get(call->body, "EgressOnlyInternetGatewayIds");
    bool chosen = json_first(ids) != NULL;

    JSON_EACH (id, ids) {
        if (ec2_get(call, EGRESS_ONLY, id->valuestring) == NULL)
            json_detach(ids, id);
    }
    return chosen && json_first(ids) == NULL ? ec2_reply_matches(call, json_new_array()) : ec2_describe(call);
}

const struct route ec2_gateway_routes[] = {
    {"CreateInternetGateway", "POST", NULL, create_gateway},
    {"DescribeInternetGateways", "POST", NULL, ec2_describe, ROUTE_READ, .data = GATEWAY},
    {"AttachInternetGateway", "POST", NULL, attach_gateway, ROUTE_RULES},
    {"DetachInternetGateway", "POST", NULL, detach_gateway, ROUTE_RULES},
    {"DeleteInternetGateway", "POST", NULL, delete_gateway, ROUTE_RULES},
    {"CreateEgressOnlyInternetGateway", "POST", NULL, create_egress_only},
    {"DescribeEgressOnlyInternetGateways", "POST", NULL, describe_egress_only, ROUTE_READ, .data = EGRESS_ONLY},
    {"DeleteEgressOnlyInternetGateway", "POST", NULL, delete_egress_only},
    {0},
};
