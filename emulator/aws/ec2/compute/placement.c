/* Where instances go: placement groups and capacity reservations. */
#include "aws/ec2/compute/compute.h"
#include "pools/capacity.h"

#define GROUP "placement-group"
#define RESERVATION "capacity-reservation"

cJSON *ec2_placement_group(struct call *call, const char *name_or_id)
{
    cJSON *group = ec2_get_named(call, GROUP, name_or_id);

    return group != NULL ? group : ec2_get(call, GROUP, name_or_id);
}

static enum result create_group(struct call *call)
{
    const char *name = json_string(call->body, "GroupName");
    const char *strategy = json_string(call->body, "Strategy");

    call->resource = name;
    if (name == NULL)
        return reject(call, "aws.parameter.missing", "GroupName");
    if (ec2_get_named(call, GROUP, name) != NULL)
        return reject(call, "ec2.placement-group.exists", name);

    cJSON *group = ec2_new(call, GROUP, ec2_pick(call, "GroupName|Strategy|PartitionCount|SpreadLevel|LinkedGroupId"));
    json_set_string(group, "GroupArn", aws_arn(call, "ec2", text_printf(GROUP "/%s", name)));
    json_fill(group, json_member(json_get(ec2_kind(GROUP), "strategy_defaults"), strategy));
    return ec2_reply_created(call, GROUP, "PlacementGroup", group);
}

static enum result delete_group(struct call *call)
{
    const cJSON *group = ec2_target(call, GROUP);

    if (group == NULL)
        return FAILED;
    if (ec2_is_held(call, ec2_id(GROUP, group)))
        TRY(violate(call, "ec2.placement-group.in-use", json_string(group, "GroupName")));
    return ec2_delete(call, GROUP, group);
}

cJSON *ec2_capacity_reservation(struct call *call, const char *id)
{
    return ec2_get(call, RESERVATION, id);
}

static int reserved_count(const cJSON *reservation)
{
    return json_is(reservation, "State", "active") ? json_int(reservation, "TotalInstanceCount", 0) : 0;
}

static void show_available(struct call *call, cJSON *reservation)
{
    const char *state = reservation_state(call, ec2_id(RESERVATION, reservation));

    if (json_is(reservation, "State", "active"))
        json_set_string(reservation, "State", state);

    long long available = reserved_count(reservation);
    POOLS_EACH (pool, pools_list(call->emulator, call->tenant, "")) {
        if (text_equal(pool->reservation, ec2_id(RESERVATION, reservation)))
            available -= instances_count(pool, NULL);
    }
    json_set_int(reservation, "AvailableInstanceCount", most(available, 0));
}

static enum result save_reservation(struct call *call, cJSON *reservation)
{
    int count = json_int(call->body, "InstanceCount", json_int(reservation, "TotalInstanceCount", 0));

    if (count < 1)
        return reject(call, "ec2.parameter.invalid", text_int(count), "InstanceCount", "It must be at least 1");
    json_set_int(reservation, "TotalInstanceCount", count);
    reservation_save(call, ec2_id(RESERVATION, reservation), reserved_count(reservation));
    ec2_save(call, RESERVATION, reservation);
    return ec2_reply_true(call);
}

static enum result create_reservation(struct call *call)
{
    if (ec2_replayed(call))
        return OK;

    const char *zone = ec2_need_zone(call);
    if (zone == NULL)
        return FAILED;

    cJSON *reservation = ec2_new(
        call, RESERVATION,
        ec2_pick(
            call,
            "InstanceType|InstancePlatform|Tenancy|EbsOptimized|EphemeralStorage|EndDate|EndDateType|InstanceMatchCriteria|PlacementGroupArn"));
    json_set_string(reservation, "AvailabilityZone", zone);
    json_set(reservation, "AvailabilityZoneId", json_member(ec2_zones(call), zone));
    TRY(ec2_tag_new_resource(call, RESERVATION, reservation));
    TRY(save_reservation(call, reservation));
    show_available(call, reservation);
    ec2_reply(call, "CapacityReservation", reservation);
    return ec2_remember(call);
}

static enum result modify_reservation(struct call *call)
{
    cJSON *reservation = ec2_target(call, RESERVATION);

    if (reservation == NULL)
        return FAILED;
    json_assign(reservation, ec2_pick(call, "EndDate|EndDateType|InstanceMatchCriteria"));
    return save_reservation(call, reservation);
}

/* Instances that run in it go on running, so it may be cancelled while a pool uses it. */
static enum result cancel_reservation(struct call *call)
{
    cJSON *reservation = ec2_target(call, RESERVATION);

    if (reservation == NULL)
        return FAILED;
    json_set_string(reservation, "State", "cancelled");
    return save_reservation(call, reservation);
}

static enum result describe_reservations(struct call *call)
{
    cJSON *items;

    TRY(ec2_choose(call, &items));
    JSON_EACH (reservation, items)
        show_available(call, reservation);
    return ec2_reply_matches(call, items);
}

const struct route ec2_placement_routes[] = {
    {"CreatePlacementGroup", "POST", NULL, create_group},
    {"DescribePlacementGroups", "POST", NULL, ec2_describe, ROUTE_READ, .data = GROUP},
    {"DeletePlacementGroup", "POST", NULL, delete_group, ROUTE_RULES},
    {"CreateCapacityReservation", "POST", NULL, create_reservation, ROUTE_RULES},
    {"DescribeCapacityReservations", "POST", NULL, describe_reservations, ROUTE_READ | ROUTE_RULES,
     .data = RESERVATION},
    {"ModifyCapacityReservation", "POST", NULL, modify_reservation, ROUTE_RULES},
    {"CancelCapacityReservation", "POST", NULL, cancel_reservation, ROUTE_RULES},
    {0},
};
