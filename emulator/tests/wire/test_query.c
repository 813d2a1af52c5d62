#include "tests/harness.h"
#include "wire/query.h"

static struct strings unknown;
static struct schema_fault fault;

static cJSON *decode(const char *api, const char *type, const char *text)
{
    struct pairs form = {0};

    ck_assert(pairs_parse_form(&form, text) == OK);
    return query_decode(api, type, form, &unknown, &fault);
}

static const char *encode(const char *api, const char *type, const cJSON *value)
{
    struct buffer out = {0};

    query_encode(&out, api, type, value);
    return buffer_text(&out);
}

START_TEST(lists_follow_their_numbers_whatever_the_order_of_the_form)
{
    const cJSON *request =
        decode("ec2", "DescribeVpcsRequest",
               "Filter.10.Name=c&Filter.2.Value.10=y&Filter.1.Name=a&Filter.2.Name=b&Filter.2.Value.9=x");

    ck_assert_str_eq(json_print(request),
                     "{\"Filters\":[{\"Name\":\"a\"},{\"Name\":\"b\",\"Values\":[\"x\",\"y\"]},{\"Name\":\"c\"}]}");
}
END_TEST

START_TEST(other_services_count_members_and_send_empty_lists_bare)
{
    ck_assert_str_eq(json_print(decode("iam", "UntagRoleRequest", "TagKeys.member.1=a")), "{\"TagKeys\":[\"a\"]}");
    ck_assert_str_eq(json_print(decode("iam", "UntagRoleRequest", "TagKeys=")), "{\"TagKeys\":[]}");
}
END_TEST

START_TEST(a_value_of_another_type_is_named)
{
    static const char *const forms[] = {"MaxResults=many", "MaxResults=2147483648", "DryRun=1",
                                        "VpcId=vpc-1",     "Filter.x.Name=a",       "Filter.-1.Name=a"};

    for (size_t i = 0; i < COUNT(forms); i++) {
        ck_assert_ptr_null(decode("ec2", "DescribeVpcsRequest", forms[i]));
        ck_assert_str_eq(fault.path, text_head(forms[i], '='));
    }
}
END_TEST

START_TEST(unknown_names_are_listed_and_the_rest_is_read)
{
    assert_json(decode("ec2", "DescribeVpcsRequest", "Colour=red&MaxResults=5&NextToken.Part=1"),
                "{\"MaxResults\": 5}");
    ck_assert_str_eq(strings_join(unknown, " "), "Colour NextToken.Part");
}
END_TEST

START_TEST(xml_has_wire_names_and_times_but_no_private_members)
{
    ck_assert_str_eq(encode("ec2", "KeyPairInfo",
                            json_build("{KeyName: '<&>', Private: 1, CreateTime: 86400.5, Tags: [{Key: 'k'}]}")),
                     "<keyName>&lt;&amp;&gt;</keyName><createTime>1970-01-02T00:00:00.500Z</createTime>"
                     "<tagSet><item><key>k</key></item></tagSet>");
    ck_assert_str_eq(encode("iam", "Role", json_build("{Tags: [{Key: 'k'}]}")),
                     "<Tags><member><Key>k</Key></member></Tags>");
}
END_TEST

TEST_SUITE(query)
{
    tcase_add_test(tcase, lists_follow_their_numbers_whatever_the_order_of_the_form);
    tcase_add_test(tcase, other_services_count_members_and_send_empty_lists_bare);
    tcase_add_test(tcase, a_value_of_another_type_is_named);
    tcase_add_test(tcase, unknown_names_are_listed_and_the_rest_is_read);
    tcase_add_test(tcase, xml_has_wire_names_and_times_but_no_private_members);
}
