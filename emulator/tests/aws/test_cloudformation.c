/* What cases cannot show of CloudFormation: each function, every type, time, restarts, secrets and limits. */
#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/regex.h"
#include "tests/harness.h"
#include "wire/fixture.h"

#define ENDPOINT "https://cloudformation.us-west-2.amazonaws.com/"
#define GATEWAY "Resources: {A: {Type: AWS::EC2::InternetGateway}}\n"
#define GROUP                                                                                                     \
    "Resources: {G: {Type: AWS::EKS::Nodegroup, Properties: {ClusterName: c-t1, NodegroupName: ng-t1, NodeRole: " \
    "'{node_role}', Subnets: ['{subnet_a}'], Labels: {a: !Ref Word, b: !Sub 'x${Word}'}}}}\nParameters: {Word: {Type: String, NoEcho: true, Default: presetword}}"

static struct response *act(const char *action, const char *template, const char *rest)
{
    const char *filled = text_replace(text_replace(template, "{node_role}", test_name("node_role")), "{subnet_a}",
                                      test_name("subnet_a"));

    return test_send("POST", ENDPOINT,
                     text_printf("Action=%s&StackName=s&Capabilities.member.1=CAPABILITY_NAMED_IAM&TemplateBody=%s%s",
                                 action, percent_encode(filled), rest));
}

static const char *ask(const char *action, const char *element)
{
    return regex_capture(test_send("POST", ENDPOINT, text_printf("Action=%s&StackName=s", action))->body,
                         text_printf("<%s>(.*?)</%s>", element, element));
}

#define assert_status(want)                                                     \
    ck_assert_msg(text_equal(ask("DescribeStacks", "StackStatus"), want), "%s", \
                  ask("DescribeStackEvents", "ResourceStatusReason"))

static const struct {
    const char *expression;
    const char *value;
} expressions[] = {
    {"1.30", "1.30"},
    {"!Sub '${AWS::StackName}-${Word}-${!Kept}-${AWS::Region}'", "s-b-${Kept}-us-west-2"},
    {"!Sub ['${x}${Word}', {x: !Ref AWS::Partition, Word: c}]", "awsc"},
    {"!Join ['+', [a, !Ref AWS::NoValue, 2, !Select [1, !Ref List]]]", "a+2+y"},
    {"!Select [2, !Split ['::', 'a::::c']]", "c"},
    {"!Join [' ', !Cidr [10.0.0.0/16, 2, 8]]", "10.0.0.0/24 10.0.1.0/24"},
    {"!Select [1, !GetAZs eu-west-1]", "eu-west-1b"},
    {"!FindInMap [Sizes, !Ref Word, nodes]", "3"},
    {"!FindInMap [Sizes, z, nodes, {DefaultValue: 9}]", "9"},
    {"!Base64 hi", "aGk="},
    {"!If [Both, !Ref Missing, other]", "other"},
    {"!If [Either, taken, !Ref Missing]", "taken"},
    {"{'Fn::Length': !Ref List}", "2"},
    {"!Select [0, !Split ['-', !GetAtt A.InternetGatewayId]]", "igw"},
    {"!Select [0, !Split ['-', {'Fn::GetAtt': [A, InternetGatewayId]}]]", "igw"},
    {"!Select [0, !Split ['-', !Ref Image]]", "ami"},
};

START_TEST(functions_give_their_values)
{
    const char *template = text_printf(
        GATEWAY
        "Parameters: {Word: {Type: String, Default: b}, List: {Type: CommaDelimitedList, Default: 'x, y'}, Image: {Type: "
        "'AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>', Default: /aws/service/eks/optimized-ami/1.34/amazon-linux-2023/x86_64/nvidia/recommended/image_id}}\n"
        "Mappings: {Sizes: {b: {nodes: 3}}}\n"
        "Conditions: {Both: !And [!Condition IsB, !Not [!Condition IsB]], Either: !Or [!Condition Both, !Condition IsB], IsB: !Equals [!Ref Word, b]}\n"
        "Outputs: {O: {Value: %s}}",
        expressions[_i].expression);
    const struct response *response = act("CreateStack", template, "");

    ck_assert_msg(response->status == 200, "%s", response->body);
    ck_assert_pstr_eq(ask("DescribeStacks", "OutputValue"), expressions[_i].value);
}
END_TEST

static const struct {
    const char *template;
    const char *cause;
} faulty[] = {
    {"", "one JSON or YAML object"},
    {"Resource: {}", "is not a section"},
    {"Resources: {A: {}}", "A in Resources has no Type"},
    {"Resources: {a-b: {Type: AWS::EC2::VPC}}", "letters and digits"},
    {GATEWAY "Transform: AWS::Serverless-2016-10-31", "transform AWS::Serverless"},
    {GATEWAY "Outputs: {O: {Value: !GetAtt A.Size}}", "no attribute Size"},
    {GATEWAY "Outputs: {O: {Value: !Joyn [a, b]}}", "function Fn::Joyn"},
    {GATEWAY "Outputs: {O: {Value: !Join [a, b]}}", "a delimiter and a list"},
    {GATEWAY "Outputs: {O: {Value: !Select [1, [a]]}}", "index 1"},
    {GATEWAY "Outputs: {O: {Value: !Cidr [10.0.0.0/24, 2, 8]}}", "cannot make"},
    {GATEWAY "Outputs: {O: {Value: !GetAZs ''}}", "must be strings"},
    {GATEWAY "Outputs: {O: {Value: !If [C, a, b]}}", "condition dependency C"},
    {GATEWAY "Conditions: {C: !Not [!Condition D], D: !Not [!Condition C]}", "between conditions: [C, D]"},
    {GATEWAY "Rules: {R: {Assertions: [{Assert: !Contains [[a], b], AssertDescription: not b}]}}", "rule R: not b"},
    {GATEWAY
     "Parameters: {P: {Type: String, NoEcho: true, Default: abc}}\nOutputs: {O: {Value: !FindInMap [M, !Ref P, k]}}",
     "M::****::k"},
    {GATEWAY "Parameters: {P: {Type: CommaDelimitedList, NoEcho: true, Default: 'r,swordfish'}}\n"
             "Outputs: {O: {Value: !FindInMap [Maps, !Select [1, !Ref P], !Sub ['x${r}', {r: !Select [0, !Ref P]}]]}}",
     "Maps::****::****"},
};

START_TEST(faults_are_named)
{
    const struct response *response = act("CreateStack", faulty[_i].template, "");

    ck_assert_int_eq(response->status, 400);
    ck_assert_msg(text_contains(response->body, faulty[_i].cause), "%s", response->body);
}
END_TEST

START_TEST(text_that_doubles_is_refused)
{
    const char *expression = "0123456789";

    for (int i = 0; i < 14; i++)
        expression = text_printf("!Sub ['${x}${x}${x}${x}${x}${x}${x}${x}', {x: %s}]", expression);
    ck_assert(text_contains(act("CreateStack", text_printf(GATEWAY "Outputs: {O: {Value: %s}}", expression), "")->body,
                            "16 MiB"));
}
END_TEST

START_TEST(the_longest_chain_works_and_one_more_is_refused)
{
    struct buffer template = {0};

    buffer_add(&template, "Resources:\n R1: {Type: AWS::CDK::Metadata}\n");
    for (int i = 2; i <= 500; i++)
        buffer_printf(&template, " R%d: {Type: AWS::CDK::Metadata, DependsOn: R%d}\n", i, i - 1);
    ck_assert_int_eq(act("CreateStack", buffer_text(&template), "")->status, 200);
    assert_status("CREATE_COMPLETE");
    buffer_add(&template, " More: {Type: AWS::CDK::Metadata}\n");
    ck_assert(text_contains(act("UpdateStack", buffer_text(&template), "")->body, "501 Resources"));
    ck_assert(
        text_contains(act("UpdateStack", text_printf(GATEWAY "#%51200s", ""), "")->body, "bytes in TemplateBody"));
}
END_TEST

static const struct {
    const char *start;
    const char *item;
    const char *end;
    int most;
} lists[] = {
    {GATEWAY "Mappings: {M: {", "k%d: {a: b}", "}}", 200},
    {GATEWAY "Mappings: {M: {a: {", "k%d: b", "}}}", 200},
    {GATEWAY "Outputs: {", "O%d: {Value: a}", "}", 200},
    {GATEWAY "Parameters: {P: {Type: CommaDelimitedList, NoEcho: true, Default: '", "%d", "'}}", 500},
};

START_TEST(lists_end_at_their_limits)
{
    for (int count = lists[_i].most + 1; count >= lists[_i].most; count--) {
        struct strings items = {0};

        for (int i = 0; i < count; i++)
            strings_add(&items, text_replace(lists[_i].item, "%d", text_int(i)));

        const char *template = text_printf("%s%s%s", lists[_i].start, strings_join(items, ","), lists[_i].end);
        ck_assert_str_eq(test_verdict(act("CreateStack", template, "")),
                         count > lists[_i].most ? "cloudformation.template.too-large" : "accepted");
    }
}
END_TEST

static void advance(const char *span)
{
    test_ok("POST", "/_drypool/clock/advance", text_printf("{\"by\": \"%s\"}", span));
}

START_TEST(a_stack_takes_its_time_and_outlives_a_restart)
{
    char path[] = "/tmp/drypool-stack-XXXXXX";

    close(mkstemp(path));
    test_restart((struct settings){0}, path);
    test_setup("eks", "cluster");
    test_ok("PUT", "/_drypool/clock", "{\"mode\": \"manual\"}");
    act("CreateStack", GROUP, "");
    advance("1m");
    assert_status("CREATE_IN_PROGRESS");
    test_restart((struct settings){.clock = "manual"}, path);
    assert_status("CREATE_IN_PROGRESS");
    advance("2m");
    assert_status("CREATE_COMPLETE");
    test_restart((struct settings){0}, NULL);
    unlink(path);
}
END_TEST

START_TEST(polls_of_a_stack_reach_its_group)
{
    int polls = 1;

    test_setup("eks", "cluster");
    test_ok("POST", "/_drypool/scenarios",
            "{\"faults\": [{\"operation\": \"pool.create\", \"effect\": \"polls\", \"polls\": 3}]}");
    act("CreateStack", GROUP, "");
    while (polls < 10 && !text_equal(ask("DescribeStacks", "StackStatus"), "CREATE_COMPLETE"))
        polls++;
    ck_assert(polls > 2 && polls < 10);
}
END_TEST

START_TEST(a_stack_that_never_ends_can_be_deleted)
{
    test_setup("eks", "cluster");
    test_ok("POST", "/_drypool/scenarios",
            "{\"faults\": [{\"operation\": \"pool.create\", \"effect\": \"never-ends\"}]}");
    act("CreateStack", GROUP, "");
    assert_status("CREATE_IN_PROGRESS");
    assert_status("CREATE_IN_PROGRESS");
    test_send("POST", ENDPOINT, "Action=DeleteStack&StackName=s");
    ck_assert_pstr_eq(ask("DescribeStacks", "Code"), "ValidationError");
    ck_assert_int_eq(test_send("GET", "{group}", NULL)->status, 404);
}
END_TEST

START_TEST(hidden_values_stay_out_of_journals_and_snapshots)
{
    static const char *const places[] = {"/_drypool/journal", "/_drypool/snapshot", "/_drypool/summary"};
    static const char *const words[] = {"givenword", "x_yz"};

    test_setup("eks", "cluster");
    act("CreateStack", GROUP,
        text_printf("&Parameters.member.1.ParameterKey=Word&Parameters.member.1.ParameterValue=%s", words[_i]));
    ck_assert_pstr_eq(ask("DescribeStacks", "ParameterValue"), "****");
    assert_json(test_ok("DELETE", "{group}", NULL),
                text_printf("{\"nodegroup\": {\"labels\": {\"a\": \"%s\"}}}", words[_i]));
    for (size_t i = 0; i < COUNT(places); i++) {
        const struct response *response = test_send("GET", places[i], NULL);

        ck_assert_int_eq(response->status, 200);
        ck_assert_msg(!text_contains(response->body, words[_i]) && !text_contains(response->body, "presetword"), "%s",
                      places[i]);
    }
    test_ok("PUT", "/_drypool/snapshot", test_send("GET", "/_drypool/snapshot", NULL)->body);
    assert_status("CREATE_COMPLETE");
    ck_assert(text_contains(ask("GetTemplate", "TemplateBody"), "NoEcho"));
}
END_TEST

START_TEST(a_stack_whose_names_are_hidden_is_restored_whole)
{
    act("CreateStack",
        "Parameters: {Word: {Type: String, NoEcho: true, Default: SwordFish}, Key: {Type: String, NoEcho: true, Default: a_b}}\n"
        "Resources: {P: {Type: AWS::SSM::Parameter, Properties: {Name: !Sub '/${Word}/token', Type: String, Value: !Ref Key}}}",
        "");
    assert_status("CREATE_COMPLETE");

    const char *snapshot = test_send("GET", "/_drypool/snapshot", NULL)->body;
    const char *all = text_lower(text_printf("%s%s", snapshot, test_send("GET", "/_drypool/journal", NULL)->body));
    ck_assert(!text_contains(all, "swordfish") && !text_contains(all, "a_b"));
    test_restart((struct settings){0}, NULL);
    test_ok("PUT", "/_drypool/snapshot", snapshot);
    ck_assert_pstr_eq(ask("DescribeStackResources", "PhysicalResourceId"), "/redacted1/token");
    ck_assert_int_eq(document_count(test_call("eks", TEST_ACCOUNT), "ssm.parameter", ""), 1);
    test_send("POST", ENDPOINT, "Action=DeleteStack&StackName=s");
    ck_assert_pstr_eq(ask("DescribeStacks", "Code"), "ValidationError");
    ck_assert_int_eq(document_count(test_call("eks", TEST_ACCOUNT), "ssm.parameter", ""), 0);
}
END_TEST

static const char *const secure_readers[] = {
    "Resources: {A: {Type: AWS::EC2::InternetGateway, Properties: {Tags: [{Key: a, Value: '{{resolve:ssm:n}}'}]}}}",
    GATEWAY "Parameters: {P: {Type: 'AWS::SSM::Parameter::Value<String>', Default: n}}\nOutputs: {O: {Value: !Ref P}}",
};

START_TEST(a_secure_string_of_the_parameter_store_stays_hidden)
{
    struct request *request = request_new("POST", "https://ssm.us-west-2.amazonaws.com/",
                                          "{\"Name\": \"n\", \"Type\": \"SecureString\", \"Value\": \"hunter2\"}");

    pairs_add(&request->headers, "X-Amz-Target", "AmazonSSM.PutParameter");
    pairs_add(&request->headers, "Authorization",
              "AWS4-HMAC-SHA256 Credential=" TEST_ACCOUNT "/1/us-west-2/ssm/aws4_request");
    ck_assert_int_eq(client_send(&test_client, request)->status, 200);
    act("CreateStack", secure_readers[_i], "");
    assert_status("CREATE_COMPLETE");
    ck_assert(!text_contains(test_send("GET", "/_drypool/snapshot", NULL)->body, "hunter2"));
    ck_assert(!text_contains(test_send("GET", "/_drypool/journal", NULL)->body, "hunter2"));
}
END_TEST

#define MAPPED(setting, value)                                                                           \
    "Resources: {A: {Type: AWS::EC2::InternetGateway" setting "}}\nMappings: {M: {a: {b: " value "}}}\n" \
    "Outputs: {O: {Value: !FindInMap [M, a, b]}}"

static const char *const updates[][3] = {
    {MAPPED("", "1"), "&Tags=", "cloudformation.stack.unchanged"},
    {MAPPED("", "2"), "", "accepted"},
    {MAPPED(", DeletionPolicy: Retain", "1"), "", "accepted"},
    {MAPPED(", Metadata: {a: b}", "1"), "", "accepted"},
    {MAPPED("", "1"), "&NotificationARNs.member.1=arn:aws:sns:us-west-2:123456789012:t", "accepted"},
};

START_TEST(only_an_update_that_changes_nothing_is_refused)
{
    act("CreateStack", MAPPED("", "1"), "");
    ck_assert_str_eq(test_verdict(act("UpdateStack", updates[_i][0], updates[_i][1])), updates[_i][2]);
    assert_status(_i == 0 ? "CREATE_COMPLETE" : "UPDATE_COMPLETE");

    const char *gateway = text_printf("us-west-2/%s", ask("DescribeStackResources", "PhysicalResourceId"));
    test_send("POST", ENDPOINT, "Action=DeleteStack&StackName=s");
    ck_assert_pstr_eq(ask("DescribeStacks", "Code"), "ValidationError");
    ck_assert_int_eq(document_count(test_call("eks", TEST_ACCOUNT), "ec2.internet-gateway", gateway), _i == 2);
}
END_TEST

/* This template has every type, and `Round` changes what each can change. */
START_TEST(every_type_is_made_changed_and_deleted)
{
    const char *template = file_read(SOURCE_FOLDER "/emulator/fuzz/corpus/cloudformation/every-type.yaml", NULL);
    struct strings types = fixture_keys("aws/cloudformation/types");

    STRINGS_EACH (type, types)
        ck_assert_msg(regex_matches(template, text_printf("Type: %s\\b", type)), "%s", type);
    ck_assert_int_eq(act("CreateStack", template, "&Tags.member.1.Key=a&Tags.member.1.Value=1")->status, 200);
    assert_status("CREATE_COMPLETE");
    act("UpdateStack", template,
        "&Parameters.member.1.ParameterKey=Round&Parameters.member.1.ParameterValue=2&Tags.member.1.Key=b&Tags.member.1.Value=2");
    assert_status("UPDATE_COMPLETE");
    assert_json(
        test_ok("GET", "https://eks.us-west-2.amazonaws.com/clusters/s/node-groups/gpu", NULL),
        "{\"nodegroup\": {\"tags\": {\"a\": \"<absent>\", \"b\": \"2\"}, \"launchTemplate\": {\"version\": \"2\"}, "
        "\"labels\": {\"first\": \"<absent>\"}, \"taints\": [{\"value\": \"2\"}]}}");
    test_send("POST", ENDPOINT, "Action=DeleteStack&StackName=s");
    ck_assert_pstr_eq(ask("DescribeStacks", "Code"), "ValidationError");
    assert_json(test_ok("GET", "/_drypool/summary", NULL),
                "{\"refusals\": [], \"failures\": [], \"not_imitated\": [], \"warnings\": []}");
}
END_TEST

TEST_SUITE(cloudformation)
{
    tcase_add_loop_test(tcase, functions_give_their_values, 0, COUNT(expressions));
    tcase_add_loop_test(tcase, faults_are_named, 0, COUNT(faulty));
    tcase_add_test(tcase, text_that_doubles_is_refused);
    tcase_add_test(tcase, the_longest_chain_works_and_one_more_is_refused);
    tcase_add_loop_test(tcase, lists_end_at_their_limits, 0, COUNT(lists));
    tcase_add_test(tcase, a_stack_takes_its_time_and_outlives_a_restart);
    tcase_add_test(tcase, polls_of_a_stack_reach_its_group);
    tcase_add_test(tcase, a_stack_that_never_ends_can_be_deleted);
    tcase_add_loop_test(tcase, hidden_values_stay_out_of_journals_and_snapshots, 0, 2);
    tcase_add_test(tcase, a_stack_whose_names_are_hidden_is_restored_whole);
    tcase_add_loop_test(tcase, a_secure_string_of_the_parameter_store_stays_hidden, 0, COUNT(secure_readers));
    tcase_add_loop_test(tcase, only_an_update_that_changes_nothing_is_refused, 0, COUNT(updates));
    tcase_add_test(tcase, every_type_is_made_changed_and_deleted);
}
