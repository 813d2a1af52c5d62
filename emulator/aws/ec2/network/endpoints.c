/* VPC endpoints. They are stored; no route or network interface is made for them. */
#include "aws/ec2/network/network.h"
#include "base/regex.h"

#define ENDPOINT "vpc-endpoint"
#define SETTINGS "PolicyDocument|PrivateDnsEnabled|IpAddressType|DnsOptions"

/* A request has NAME when it makes an endpoint, and AddNAME and RemoveNAME when it changes one. */
static enum result change_ids(struct call *call, const char *kind, const char *name, cJSON *endpoint)
{
    struct strings removed = json_strings(call->body, text_printf("Remove%s", name));
    struct strings added = json_strings(call->body, json_has(call->body, name) ? name : text_printf("Add%s", name));
    struct strings kept = {0};

    JSON_EACH (id, json_get(endpoint, name)) {
        if (!strings_has(removed, id->valuestring))
            strings_add(&kept, id->valuestring);
    }
    STRINGS_EACH (id, added) {
        if (ec2_need(call, kind, id) == NULL)
            return FAILED;
        strings_add_unique(&kept, id);
    }
    json_set(endpoint, name, json_new_strings(kept));
    return OK;
}

static enum result apply_settings(struct call *call, cJSON *endpoint)
{
    TRY(change_ids(call, "route-table", "RouteTableIds", endpoint));
    TRY(change_ids(call, "subnet", "SubnetIds", endpoint));
    TRY(change_ids(call, "security-group", "SecurityGroupIds", endpoint));
    json_merge(endpoint, ec2_pick(call, SETTINGS));
    if (json_bool(call->body, "ResetPolicy"))
        json_set(endpoint, "PolicyDocument", json_get(ec2_kind(ENDPOINT), "defaults.PolicyDocument"));

    cJSON *groups = json_set(endpoint, "Groups", json_new_array());
    JSON_EACH (id, json_get(endpoint, "SecurityGroupIds"))
        json_append(groups, json_build("{GroupId: %s}", id->valuestring));
    return OK;
}

static enum result create_endpoint(struct call *call)
{
    if (ec2_replayed(call))
        return OK;
    if (ec2_target(call, "vpc") == NULL)
        return FAILED;

    cJSON *endpoint = ec2_new(call, ENDPOINT, ec2_pick(call, "VpcId|ServiceName|ServiceRegion|VpcEndpointType"));
    TRY(apply_settings(call, endpoint));
    return ec2_reply_created(call, ENDPOINT, "VpcEndpoint", endpoint);
}

static enum result modify_endpoint(struct call *call)
{
    cJSON *endpoint = ec2_target(call, ENDPOINT);

    if (endpoint == NULL)
        return FAILED;
    TRY(apply_settings(call, endpoint));
    ec2_save(call, ENDPOINT, endpoint);
    return ec2_reply_true(call);
}

static enum result delete_endpoints(struct call *call)
{
    JSON_EACH (id, json_get(call->body, "VpcEndpointIds")) {
        const cJSON *endpoint = ec2_need(call, ENDPOINT, id->valuestring);

        if (endpoint == NULL)
            return FAILED;
        ec2_delete(call, ENDPOINT, endpoint);
    }
    return ec2_reply(call, "Unsuccessful", json_new_array());
}

static bool has_gateway(const char *service_name)
{
    return regex_matches(service_name, "^com\\.amazonaws\\.[^.]+\\.(s3|dynamodb)$");
}

/* Any service that is asked for by name exists. */
static enum result describe_services(struct call *call)
{
    cJSON *services = json_new_array();

    JSON_EACH (name, json_get(call->body, "ServiceNames")) {
        for (int gateway = 0; gateway <= has_gateway(name->valuestring); gateway++) {
            const char *id = random_text(random_from(text_printf("%d%s", gateway, name->valuestring)), RANDOM_HEX, 16);

            json_append(services,
                        json_build("{ServiceName: %p, ServiceId: %s, ServiceType: [{ServiceType: %s}], "
                                   "Owner: 'amazon', AvailabilityZones: %p, VpcEndpointPolicySupported: true}",
                                   name, text_printf("vpce-svc-0%s", id), gateway ? "Gateway" : "Interface",
                                   json_new_strings(json_keys(ec2_zones(call)))));
        }
    }
    TRY(ec2_reply_matches(call, services));
    JSON_EACH (service, json_get(call->reply, "ServiceDetails"))
        json_append(json_array_at(call->reply, "ServiceNames"), json_get(service, "ServiceName"));
    return OK;
}

/* The addresses are of a block that is reserved for documentation. */
static enum result describe_prefix_lists(struct call *call)
{
    struct strings services = strings_split("dynamodb s3", ' ');
    struct strings chosen = json_strings(call->body, "PrefixListIds");
    cJSON *lists = json_new_array();

    STRINGS_EACH (service, services) {
        const char *name = text_printf("com.amazonaws.%s.%s", call->region, service);
        const char *id = text_printf("pl-%s", random_text(random_from(name), RANDOM_HEX, 8));

        if (chosen.count == 0 || strings_has(chosen, id))
            json_append(lists,
                        json_build("{PrefixListId: %s, PrefixListName: %s, Cidrs: ['198.51.100.0/24']}", id, name));
    }
    return ec2_reply_matches(call, lists);
}

bool ec2_has_interface_endpoints(struct call *call, const char *vpc_id)
{
    return json_find(ec2_where(call, ENDPOINT, "VpcId", vpc_id), "VpcEndpointType", "Interface") != NULL;
}

const struct route ec2_endpoint_routes[] = {
    {"CreateVpcEndpoint", "POST", NULL, create_endpoint},
    {"DescribeVpcEndpoints", "POST", NULL, ec2_describe, ROUTE_READ, .data = ENDPOINT},
    {"ModifyVpcEndpoint", "POST", NULL, modify_endpoint},
    {"DeleteVpcEndpoints", "POST", NULL, delete_endpoints},
    {"DescribeVpcEndpointServices", "POST", NULL, describe_services, ROUTE_READ, .data = "vpc-endpoint-service"},
    {"DescribePrefixLists", "POST", NULL, describe_prefix_lists, ROUTE_READ, .data = "prefix-list"},
    {0},
};
