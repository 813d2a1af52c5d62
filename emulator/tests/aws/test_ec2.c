#include "aws/ec2/ec2.h"
#include "base/map.h"
#include "base/regex.h"
#include "pools/capacity.h"
#include "serve/dispatch.h"
#include "tests/harness.h"
#include "wire/fixture.h"
#include "wire/schema.h"

#define EC2 "https://ec2.us-west-2.amazonaws.com/"

static const char *ask(const char *form)
{
    const struct response *response = test_send("POST", EC2, form);

    ck_assert_msg(response->status == 200, "%.300s: %s", form, response->body);
    return response->body;
}

static const char *ask_for(const char *name, const char *form)
{
    return regex_capture(ask(form), text_printf("<%s>(.*?)<", name));
}

static struct call *regional_call(void)
{
    struct call *call = test_call("eks", TEST_ACCOUNT);

    call->region = "us-west-2";
    return call;
}

/* Adds a field to the form for every member below `type`. Each value that can differ from the others does. */
static void fill_form(struct pairs *form, const char *prefix, const char *type)
{
    JSON_EACH (field, json_get(schema_type("ec2", type), "fields")) {
        const char *inner = json_string(field, "type");
        const char *name = text_printf("%s%s%s", prefix, text_or(json_string(field, "form"), field->string),
                                       json_bool(field, "list") ? ".1" : "");

        if (schema_type("ec2", inner) != NULL)
            fill_form(form, text_printf("%s.", name), inner);
        else if (!text_equal(name, "DryRun"))
            pairs_add(form, name, text_equal(inner, "bool") ? "true" : text_int(1000 + (long long)form->count));
    }
}

START_TEST(every_field_of_a_launch_template_comes_back)
{
    struct pairs form = {0};
    size_t booleans = 0;

    strings_add(&test_emulator->settings.allowed, "ec2.launch-template.outside-spec");
    fill_form(&form, "LaunchTemplateData.", "RequestLaunchTemplateData");
    ck_assert_uint_gt(form.count, 100);
    ask(text_printf("Action=CreateLaunchTemplate&LaunchTemplateName=all&%s", pairs_print_form(form)));

    const char *data = regex_capture(ask("Action=DescribeLaunchTemplateVersions&LaunchTemplateName=all"),
                                     "<launchTemplateData>(.*)</launchTemplateData>");
    for (const struct pair *field = form.items; field < form.items + form.count; field++) {
        ck_assert_msg(text_contains(data, text_printf(">%s<", field->value)), "%s is lost", field->name);
        booleans += text_equal(field->value, "true");
    }
    ck_assert_uint_eq(strings_split(text_replace(data, ">true<", "\n"), '\n').count - 1, booleans);
}
END_TEST

/* With every rule off, each action gets nonsense in every field, and then none but the ids of what exists. */
START_TEST(no_action_breaks_on_nonsense)
{
    struct strings actions = fixture_keys("schemas/ec2/actions");

    test_restart((struct settings){.allowed = strings_split("*", ',')}, NULL);

    const char *ids = text_printf(
        "VpcId=%s&SubnetId=%s&GroupId=%s&RouteTableId=%s&NetworkAclId=%s&InternetGatewayId=%s",
        ask_for("vpcId", "Action=DescribeVpcs"), ask_for("subnetId", "Action=DescribeSubnets"),
        ask_for("groupId", "Action=DescribeSecurityGroups"), ask_for("routeTableId", "Action=DescribeRouteTables"),
        ask_for("networkAclId", "Action=DescribeNetworkAcls"),
        ask_for("internetGatewayId", "Action=DescribeInternetGateways"));
    for (size_t i = actions.count; i-- > 0;) {
        const char *action = actions.items[i];
        struct pairs form = {0};

        fill_form(&form, "", json_string(fixture("schemas/ec2/actions/%s", action), "input"));

        const char *const bodies[] = {"", pairs_print_form(form), ids};
        for (size_t n = 0; n < COUNT(bodies); n++) {
            const struct response *response = test_send("POST", EC2, text_printf("Action=%s&%s", action, bodies[n]));

            ck_assert_msg(response->status == 200 || text_contains(response->body, "<Errors>"), "%s: %s", action,
                          response->body);
            ck_assert_int_lt(response->status, 500);
        }
    }
}
END_TEST

START_TEST(the_default_vpc_is_the_same_after_a_reset)
{
    const char *first = ask_for("vpcId", "Action=DescribeVpcs");

    test_ok("POST", "/_drypool/reset", NULL);
    ask("Action=CreateKeyPair&KeyName=first");
    ck_assert_str_eq(ask_for("vpcId", "Action=DescribeVpcs"), first);
}
END_TEST

START_TEST(a_deleted_default_vpc_stays_away)
{
    const char *vpc = ask_for("vpcId", "Action=DescribeVpcs");

    for (const char *subnet; (subnet = ask_for("subnetId", "Action=DescribeSubnets")) != NULL;)
        ask(text_printf("Action=DeleteSubnet&SubnetId=%s", subnet));
    ask(text_printf("Action=DetachInternetGateway&VpcId=%s&InternetGatewayId=%s", vpc,
                    ask_for("internetGatewayId", "Action=DescribeInternetGateways")));
    ask(text_printf("Action=DeleteVpc&VpcId=%s", vpc));
    ck_assert_ptr_null(ask_for("vpcId", "Action=DescribeVpcs"));
    ck_assert_ptr_null(ask_for("groupId", "Action=DescribeSecurityGroupRules"));
}
END_TEST

START_TEST(an_endpoint_holds_its_vpc)
{
    const char *vpc = ask_for("vpcId", "Action=CreateVpc&CidrBlock=10.0.0.0/16");
    const char *endpoint =
        ask_for("vpcEndpointId", text_printf("Action=CreateVpcEndpoint&VpcId=%s&ServiceName=s3", vpc));
    const char *deletion = text_printf("Action=DeleteVpc&VpcId=%s", vpc);

    ck_assert_str_eq(test_verdict(test_send("POST", EC2, deletion)), "ec2.vpc.in-use");
    ask(text_printf("Action=DeleteVpcEndpoints&VpcEndpointId.1=%s", endpoint));
    ask(deletion);
}
END_TEST

START_TEST(filters_see_a_reservation_as_it_is_shown)
{
    const char *active = "Action=DescribeCapacityReservations&Filter.1.Name=state&Filter.1.Value.1=active";
    const char *id = ask_for("capacityReservationId", "Action=CreateCapacityReservation&InstanceType=p5.48xlarge&"
                                                      "InstancePlatform=Linux/UNIX&InstanceCount=1");

    ck_assert_pstr_eq(ask_for("capacityReservationId", active), id);
    reservation_set_state(regional_call(), id, "expired");
    ck_assert(transaction_commit(test_emulator) == OK);
    ck_assert_pstr_eq(ask_for("capacityReservationId", active), NULL);
}
END_TEST

START_TEST(a_subnet_is_public_by_its_own_table_or_else_the_main_one)
{
    const char *subnet = ask_for("subnetId", "Action=DescribeSubnets");
    const char *vpc = ask_for("vpcId", "Action=DescribeVpcs");
    const char *table = ask_for("routeTableId", text_printf("Action=CreateRouteTable&VpcId=%s", vpc));
    struct strings subnets = {&subnet, 1};

    ck_assert_uint_eq(ec2_public_subnets(regional_call(), vpc, subnets).count, 1);
    ask(text_printf("Action=AssociateRouteTable&RouteTableId=%s&SubnetId=%s", table, subnet));
    ck_assert_uint_eq(ec2_public_subnets(regional_call(), vpc, subnets).count, 0);
}
END_TEST

static const char *address_of(struct call *call, const struct pool *pool, int ordinal)
{
    return json_string(ec2_instance(call, pool, &(struct instance){ordinal, "us-west-2a"}), "PrivateIpAddress");
}

static struct pool *new_pool(struct call *call, const char *subnet, int number, int count)
{
    struct pool *pool = pool_open(call, text_printf("c/%d", number));

    pool->cluster_id = "c";
    pool->region = call->region;
    pool->details = json_build("{ec2: {SubnetIds: [%s]}}", subnet);
    instances_add(call, pool, "us-west-2a", count, NULL);
    ec2_assign_addresses(call, pool);
    return pool;
}

START_TEST(addresses_fill_a_subnet_stay_with_their_instances_and_are_used_again)
{
    const char *vpc = ask_for("vpcId", "Action=CreateVpc&CidrBlock=10.0.0.0/16");
    const char *subnet = ask_for("subnetId", text_printf("Action=CreateSubnet&VpcId=%s&CidrBlock=10.0.7.0/24", vpc));
    struct call *call = regional_call();
    struct pool *pool = NULL;
    struct map seen = {0};

    for (int n = 0; n < 10; n++) {
        pool = new_pool(call, subnet, n, 25);
        for (int ordinal = 0; ordinal < 25; ordinal++) {
            const char *address = address_of(call, pool, ordinal);

            ck_assert_msg(text_starts(address, "10.0.7.") && map_add(&seen, address), "%s", address);
        }
    }

    const char *freed = address_of(call, pool, 3);
    const char *next = address_of(call, pool, 4);
    instances_remove(pool, 3);
    ec2_assign_addresses(call, pool);
    ck_assert_str_eq(address_of(call, pool, 4), next);
    ck_assert_str_eq(address_of(call, new_pool(call, subnet, 10, 1), 0), freed);
}
END_TEST

TEST_SUITE(ec2)
{
    tcase_add_test(tcase, every_field_of_a_launch_template_comes_back);
    tcase_add_test(tcase, no_action_breaks_on_nonsense);
    tcase_add_test(tcase, the_default_vpc_is_the_same_after_a_reset);
    tcase_add_test(tcase, a_deleted_default_vpc_stays_away);
    tcase_add_test(tcase, an_endpoint_holds_its_vpc);
    tcase_add_test(tcase, filters_see_a_reservation_as_it_is_shown);
    tcase_add_test(tcase, a_subnet_is_public_by_its_own_table_or_else_the_main_one);
    tcase_add_test(tcase, addresses_fill_a_subnet_stay_with_their_instances_and_are_used_again);
}
