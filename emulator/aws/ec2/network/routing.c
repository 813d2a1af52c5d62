/* Route tables, their routes and their associations. A main table's own association is always its first. */
#include "aws/ec2/network/network.h"

#define TABLE "route-table"
#define DESTINATIONS "DestinationCidrBlock|DestinationIpv6CidrBlock|DestinationPrefixListId"
#define TARGETS \
    "GatewayId|NatGatewayId|EgressOnlyInternetGatewayId|TransitGatewayId|VpcPeeringConnectionId|NetworkInterfaceId|InstanceId|LocalGatewayId|CarrierGatewayId|CoreNetworkArn|VpcEndpointId|OdbNetworkArn"

static void set_local_routes(cJSON *table, const cJSON *vpc)
{
    const cJSON *local = json_build("{GatewayId: 'local', Origin: 'CreateRouteTable', State: 'active'}");
    cJSON *routes = json_new_array();

    JSON_EACH (block, json_get(vpc, "CidrBlockAssociationSet"))
        json_set(json_append(routes, json_copy(local)), "DestinationCidrBlock", json_get(block, "CidrBlock"));
    JSON_EACH (block, json_get(vpc, "Ipv6CidrBlockAssociationSet"))
        json_set(json_append(routes, json_copy(local)), "DestinationIpv6CidrBlock", json_get(block, "Ipv6CidrBlock"));
    JSON_EACH (route, json_get(table, "Routes")) {
        if (!json_is(route, "Origin", "CreateRouteTable"))
            json_append(routes, route);
    }
    json_set(table, "Routes", routes);
}

void ec2_refresh_local_routes(struct call *call, const cJSON *vpc)
{
    JSON_EACH (table, ec2_where(call, TABLE, "VpcId", ec2_id("vpc", vpc))) {
        set_local_routes(table, vpc);
        ec2_save(call, TABLE, table);
    }
}

void ec2_blackhole_routes(struct call *call, const char *vpc_id, const char *member, const char *target)
{
    JSON_EACH (table, ec2_where(call, TABLE, "VpcId", vpc_id)) {
        JSON_EACH (route, json_get(table, "Routes")) {
            if (json_is(route, member, target))
                json_set_string(route, "State", "blackhole");
        }
        ec2_save(call, TABLE, table);
    }
}

static cJSON *new_table(struct call *call, const cJSON *vpc)
{
    cJSON *table = ec2_new(call, TABLE, json_build("{VpcId: %s}", ec2_id("vpc", vpc)));

    set_local_routes(table, vpc);
    return table;
}

/* Stores the table with one more association, of a subnet or else as the main one, and answers with that. */
static cJSON *associate(struct call *call, cJSON *table, const char *subnet_id)
{
    cJSON *association = json_build(
        "{RouteTableAssociationId: %s, RouteTableId: %s, SubnetId: %s, Main: %i, AssociationState: {State: 'associated'}}",
        aws_new_id(call, "rtbassoc"), ec2_id(TABLE, table), subnet_id, subnet_id == NULL);
    cJSON *associations = json_build("[%p]", subnet_id == NULL ? association : NULL);

    JSON_EACH (other, json_get(table, "Associations"))
        json_append(associations, other);
    if (subnet_id != NULL)
        json_append(associations, association);
    json_set(table, "Associations", associations);
    ec2_save(call, TABLE, table);
    return association;
}

void ec2_create_main_route_table(struct call *call, const cJSON *vpc, const char *gateway_id)
{
    cJSON *table = new_table(call, vpc);

    if (gateway_id != NULL)
        json_append(
            json_get(table, "Routes"),
            json_build("{DestinationCidrBlock: '0.0.0.0/0', GatewayId: %s, Origin: 'CreateRoute', State: 'active'}",
                       gateway_id));
    associate(call, table, NULL);
}

static bool is_public(const cJSON *tables, const char *subnet_id)
{
    const cJSON *table = NULL;

    JSON_EACH (each, tables) {
        if (json_find(json_get(each, "Associations"), "SubnetId", subnet_id) != NULL ||
            (table == NULL && json_bool(each, "Associations.0.Main")))
            table = each;
    }

    const cJSON *route = json_find(json_get(table, "Routes"), "DestinationCidrBlock", "0.0.0.0/0");
    return text_starts(json_string(route, "GatewayId"), "igw-") && json_is(route, "State", "active");
}

struct strings ec2_public_subnets(struct call *call, const char *vpc_id, struct strings subnet_ids)
{
    const cJSON *tables = subnet_ids.count > 0 ? ec2_where(call, TABLE, "VpcId", vpc_id) : NULL;
    struct strings found = {0};

    STRINGS_EACH (id, subnet_ids)
        strings_add(&found, is_public(tables, id) ? id : NULL);
    return found;
}

static enum result create_table(struct call *call)
{
    if (ec2_replayed(call))
        return OK;

    const cJSON *vpc = ec2_target(call, "vpc");
    return vpc != NULL ? ec2_reply_created(call, TABLE, "RouteTable", new_table(call, vpc)) : FAILED;
}

static enum result delete_table(struct call *call)
{
    const cJSON *table = ec2_target(call, TABLE);

    if (table == NULL)
        return FAILED;
    if (json_has(table, "Associations.0"))
        TRY(violate(call, "ec2.route-table.in-use", ec2_id(TABLE, table)));
    return ec2_delete(call, TABLE, table);
}

/* Routes */

struct place {
    cJSON *table;
    cJSON *destination; /* An object with one member. */
    const char *text;
    cJSON *route; /* NULL if the table has none to there. */
};

static enum result find_place(struct call *call, struct place *place)
{
    place->table = ec2_target(call, TABLE);
    place->destination = ec2_pick(call, DESTINATIONS);
    if (place->table == NULL)
        return FAILED;
    if (json_count(place->destination) != 1)
        return reject(call, "ec2.parameter.combination", text_replace(DESTINATIONS, "|", ", "));

    const char *member = place->destination->child->string;
    place->text = json_string(place->destination, member);
    if (text_equal(member, "DestinationCidrBlock") &&
        (place->text = ec2_need_block(call, "destinationCidrBlock", place->text)) == NULL)
        return FAILED;
    json_set_string(place->destination, member, place->text);
    place->route = json_find(json_get(place->table, "Routes"), member, place->text);
    return OK;
}

/* Targets of kinds that drypool lacks, such as transit gateways, are taken on trust. */
static enum result check_target(struct call *call, const cJSON *table, const char *id)
{
    const char *kind = ec2_kind_of_id(id);
    const cJSON *target = kind != NULL ? ec2_need(call, kind, id) : NULL;

    if (target == NULL)
        return kind != NULL ? FAILED : OK;
    if (!json_is(table, "VpcId", text_or(json_string(target, "VpcId"), json_string(target, "Attachments.0.VpcId"))))
        return violate(call, "ec2.network.mismatch", ec2_id(TABLE, table), id);
    return OK;
}

static enum result put_route(struct call *call, const struct place *place)
{
    cJSON *route = json_bool(call->body, "LocalTarget") ? json_build("{GatewayId: 'local'}") : ec2_pick(call, TARGETS);

    if (json_count(route) != 1)
        return reject(call, "ec2.parameter.combination", text_replace(TARGETS, "|", ", "));
    TRY(check_target(call, place->table, route->child->valuestring));
    json_assign(route, place->destination);
    json_assign(route, json_build("{Origin: 'CreateRoute', State: 'active'}"));
    json_detach(json_get(place->table, "Routes"), place->route);
    json_append(json_get(place->table, "Routes"), route);
    ec2_save(call, TABLE, place->table);
    return ec2_reply_true(call);
}

static enum result create_route(struct call *call)
{
    struct place place;

    TRY(find_place(call, &place));

    /* Making the very same route again succeeds. */
    const cJSON *target = json_first(ec2_pick(call, TARGETS));
    if (place.route != NULL && (target == NULL || !json_is(place.route, target->string, target->valuestring)))
        TRY(violate(call, "ec2.route.exists", place.text));
    return put_route(call, &place);
}

static enum result change_route(struct call *call)
{
    struct place place;

    TRY(find_place(call, &place));
    if (place.route == NULL)
        return reject(call, "ec2.route.not-found", place.text, ec2_id(TABLE, place.table));
    if (text_equal(call->action, "ReplaceRoute"))
        return put_route(call, &place);
    if (json_is(place.route, "Origin", "CreateRouteTable"))
        return reject(call, "ec2.parameter.invalid", place.text, "destinationCidrBlock",
                      "A local route cannot be removed");
    json_detach(json_get(place.table, "Routes"), place.route);
    return ec2_save(call, TABLE, place.table);
}

/* Associations */

static enum result reply_association(struct call *call, const char *member, const cJSON *association)
{
    return call_reply(call, 200,
                      json_build("{%s: %s, AssociationState: {State: 'associated'}}", member,
                                 json_string(association, "RouteTableAssociationId")));
}

static enum result associate_table(struct call *call)
{
    const char *subnet_id = json_string(call->body, "SubnetId");
    cJSON *table = ec2_need(call, "subnet", subnet_id) != NULL ? ec2_target(call, TABLE) : NULL;

    if (table == NULL)
        return FAILED;
    TRY(check_target(call, table, subnet_id));

    cJSON *association = NULL;
    const cJSON *owner = ec2_owner_of(call, TABLE, "Associations", "SubnetId", subnet_id, &association);
    if (owner != NULL && !text_equal(ec2_id(TABLE, owner), ec2_id(TABLE, table)))
        return reject(call, "ec2.route-table.subnet-taken", ec2_id(TABLE, table));
    return reply_association(call, "AssociationId", owner != NULL ? association : associate(call, table, subnet_id));
}

/* Takes the association that the request names out of its table, and returns it; NULL if refused. */
static cJSON *take_association(struct call *call)
{
    const char *id = json_string(call->body, "AssociationId");
    cJSON *association = NULL;
    const cJSON *owner = ec2_owner_of(call, TABLE, "Associations", "RouteTableAssociationId", id, &association);

    if (owner == NULL) {
        (void)reject(call, "ec2.association.not-found", id);
        return NULL;
    }
    json_detach(json_get(owner, "Associations"), association);
    ec2_save(call, TABLE, owner);
    return association;
}

static enum result disassociate_table(struct call *call)
{
    const cJSON *association = take_association(call);

    if (json_bool(association, "Main"))
        return reject(call, "ec2.parameter.invalid", json_string(call->body, "AssociationId"), "associationId",
                      "The main route table's association can only be replaced");
    return association != NULL ? OK : FAILED;
}

static enum result replace_association(struct call *call)
{
    const cJSON *old = take_association(call);
    cJSON *table = old != NULL ? ec2_target(call, TABLE) : NULL;

    if (table == NULL)
        return FAILED;
    TRY(check_target(call, table, json_string(old, "RouteTableId")));
    return reply_association(call, "NewAssociationId", associate(call, table, json_string(old, "SubnetId")));
}

const struct route ec2_routing_routes[] = {
    {"CreateRouteTable", "POST", NULL, create_table},
    {"DescribeRouteTables", "POST", NULL, ec2_describe, ROUTE_READ, .data = TABLE},
    {"DeleteRouteTable", "POST", NULL, delete_table, ROUTE_RULES},
    {"CreateRoute", "POST", NULL, create_route, ROUTE_RULES},
    {"ReplaceRoute", "POST", NULL, change_route, ROUTE_RULES},
    {"DeleteRoute", "POST", NULL, change_route, ROUTE_RULES},
    {"AssociateRouteTable", "POST", NULL, associate_table, ROUTE_RULES},
    {"DisassociateRouteTable", "POST", NULL, disassociate_table, ROUTE_RULES},
    {"ReplaceRouteTableAssociation", "POST", NULL, replace_association, ROUTE_RULES},
    {0},
};
