#include <string.h>

#include "tests/harness.h"

#define GROUP "https://management.azure.com/subscriptions/{uuid}/resourceGroups/rg-{id}"
#define DEPLOYMENT GROUP "/providers/Microsoft.Resources/deployments/d"
#define URL DEPLOYMENT "?{v}"

#define CLUSTER(more)                                                                                                 \
    "{type: 'Microsoft.ContainerService/managedClusters', apiVersion: '2025-10-01', name: 'c', location: 'eastus', "  \
    "identity: {type: 'SystemAssigned'}, " more " properties: {dnsPrefix: 'c', agentPoolProfiles: [{name: 'system', " \
    "mode: 'System', count: 1, vmSize: 'Standard_D4s_v3'}]}}"
#define POOL(more)                                                                                                 \
    "{type: 'Microsoft.ContainerService/managedClusters/agentPools', apiVersion: '2025-10-01', dependsOn: ['c'], " \
    "properties: {count: 1, vmSize: 'Standard_D4s_v3'}, " more "}"
#define THING(more) "{type: 'A.B/things', apiVersion: '1', " more "}"

/* The routes take JSON as people type it, which spares these tests most quoting. */
static struct response *put(const char *template, const char *parameters)
{
    test_setup("aks", "group");
    return test_send("PUT", URL, text_printf("{properties: {parameters: {%s}, template: {%s}}}", parameters, template));
}

static const cJSON *state(void)
{
    return json_get(test_ok("GET", URL, NULL), "properties");
}

static const char *with_output(const char *expression)
{
    return text_printf("resources: [], outputs: {o: {type: 'array', value: \"[createArray(%s)]\"}}", expression);
}

/* The pure functions are also held to Bicep's evaluator, by clients/tests/test_arm_templates.py. */
static const char *const values[][2] = {
    {"uniqueString('a'), guid('a', 'b')", "[\"eveiun73364hy\",\"2d796349-8c7e-55ec-9624-54ece82ed031\"]"},
    {"'it''s', CONCAT ( 'a' , -1 ), format('{1}{{{0:D2}}}', 7, true())", "[\"it's\",\"a-1\",\"True{07}\"]"},
    {"if(true(), 1, div(1, 0)), or(true(), div(1, 0)), add(9007199254740992, 1)", "[1,true,9007199254740993]"},
    {"json('{a: [1, 2]}').A[1], tryGet(null(), 'a', 0), indexFromEnd(range(1, 3), 1)", "[2,null,3]"},
    {"split('a,b;', createArray(',', ';')), substring('héllo', 1, 2), last('abc')",
     "[[\"a\",\"b\",\"\"],\"él\",\"c\"]"},
    {"union(json('{a: {b: 1}}'), json('{a: {c: 2}}')), union(range(1, 2), range(2, 2))",
     "[{\"a\":{\"b\":1,\"c\":2}},[1,2,3]]"},
    {"sort(range(1, 5), lambda('a', 'b', greater(lambdaVariables('a'), lambdaVariables('b'))))", "[[5,4,3,2,1]]"},
    {"reduce(range(1, 4), 0, lambda('s', 'n', add(lambdaVariables('s'), lambdaVariables('n'))))", "[10]"},
    {"cidrSubnet('10.1.0.0/16', 20, 3), pickZones('Microsoft.Compute', 'virtualMachines', 'East US', 2, 2)",
     "[\"10.1.48.0/20\",[\"3\",\"1\"]]"},
    {"resourceId('s', 'g', 'A.B/c/d', 'x', 'y'), extensionResourceId('/p', 'A.B/c', 'x'), tenantResourceId('A.B/c', 'x')",
     "[\"/subscriptions/s/resourceGroups/g/providers/A.B/c/x/d/y\",\"/p/providers/A.B/c/x\",\"/providers/A.B/c/x\"]"},
    {"deployment().name, resourceGroup().location, environment().name, length(utcNow()), length(newGuid())",
     "[\"d\",\"eastus\",\"AzureCloud\",16,36]"},
};

START_TEST(an_expression_has_its_value)
{
    ck_assert_str_eq(test_verdict(put(with_output(values[_i][0]), "")), "accepted");
    ck_assert_str_eq(json_print(json_get(state(), "outputs.o.value")), values[_i][1]);
}
END_TEST

static const char *const bad_expressions[][2] = {
    {"concat('a'", "expected ',' or ')' at character"},
    {"lenght('a')", "no function 'lenght'"},
    {"dateTimeAdd('a', 'b')", "does not imitate the template function dateTimeAdd()"},
    {"add(1)", "add(): too few arguments"},
    {"not(true(), true())", "not(): too many arguments"},
    {"add(1, '2')", "argument 2 must be an integer"},
    {"mul(9223372036854775807, 2)", "does not fit 64 bits"},
    {"resourceGroup().nmae", "the property 'nmae' is not among: id, name"},
    {"range(0, 2)[2]", "the index 2 is outside an array of 2"},
    {"format('{1}', 'a')", "names no argument"},
    {"copyIndex()", "not inside a resource's loop"},
    {"variables('v')", "there is no variable 'v'"},
    {"reference('r')", "the template has no resource 'r'"},
    {"range(0, 10001)", "the limit is 10000 numbers in a range"},
    {"reduce(range(0, 99), 'a', lambda('s', concat(lambdaVariables('s'), lambdaVariables('s'))))", "4194304 bytes"},
    {"reduce(range(0, 99), 0, lambda('s', createArray(lambdaVariables('s'))))", "levels in a value"},
    {"map(range(0, 9999), lambda('a', length(range(0, 9999))))", "bytes of work"},
};

START_TEST(a_bad_expression_is_refused_with_its_cause)
{
    const struct response *response = put(with_output(bad_expressions[_i][0]), "");

    ck_assert_msg(response->status >= 400 && text_contains(response->body, bad_expressions[_i][1]), "%s",
                  response->body);
    ck_assert_int_eq(test_send("GET", URL, NULL)->status, 404);
}
END_TEST

static const char *const bad_templates[][3] = {
    {"parameters: {p: {type: 'int'}}, resources: []", "", "in the parameter 'p': the value is missing"},
    {"parameters: {p: {type: 'int', maxValue: 3}}, resources: []", "p: {value: 4}", "past its maxValue of 3"},
    {"parameters: {p: {type: 'int'}}, resources: []", "p: 4", "must be given as"},
    {"parameters: {p: {type: 'int'}}, resources: []", "q: {value: 4}", "'q' is given, but is not among: p"},
    {"definitions: {t: {type: 'object', properties: {a: {type: 'string'}, b: {type: 'int', nullable: true}}}}, "
     "parameters: {p: {type: 'array', items: {$ref: '#/definitions/t'}}}, resources: {}",
     "p: {value: [{a: 'x'}, {a: 1}]}", "'a' must be a string"},
    {"variables: {a: \"[variables('b')]\", b: \"[variables('a')]\"}, resources: []", "", "'a' depends on itself"},
    {"functions: [{namespace: 'n', members: {f: {output: {value: '[n.f()]'}}}}], variables: {a: '[n.f()]'}, resources: []",
     "", "levels of calls"},
    {"resources: [" THING("name: 'a'") "," THING("name: 'A'") "]", "", "is defined twice"},
    {"resources: [" THING("name: 'a/b'") "]", "", "one segment fewer"},
    {"resources: [" THING("name: 'a', dependsOn: ['b']") "]", "", "which the template does not define"},
    {"resources: [" THING("name: 'a', dependsOn: ['a']") "]", "", "A.B/things/a -> A.B/things/a"},
    {"resources: [" THING("name: 'a', tags: \"[reference('b')]\"") "," THING("name: 'b', dependsOn: ['a']") "]", "",
     "A.B/things/a -> A.B/things/b -> A.B/things/a"},
    {"resources: [{type: 'Microsoft.Resources/deployments', apiVersion: '1', name: 'm', properties: {template: {resources: "
     "[{type: 'Microsoft.Compute/virtualMachines', apiVersion: '1', name: 'v'}]}}}]",
     "", "does not imitate Microsoft.Compute/virtualMachines"},
};

START_TEST(a_bad_template_is_refused_with_its_cause)
{
    const struct response *response = put(bad_templates[_i][0], bad_templates[_i][1]);

    ck_assert_msg(response->status >= 400 && text_contains(response->body, bad_templates[_i][2]), "%s", response->body);
}
END_TEST

static const struct {
    const char *section, *entry;
    int limit;
} limits[] = {
    {"resources: [], parameters", "{type: 'int', defaultValue: 1}", 256},
    {"resources: [], variables", "1", 512},
    {"resources: [], outputs", "{type: 'int', value: 1}", 64},
    {"resources", THING("name: '[newGuid()]'"), 800},
};

START_TEST(a_limit_can_be_reached_and_not_passed)
{
    int count = limits[_i / 2].limit + _i % 2;
    struct buffer entries = {0};

    for (int i = 0; i < count; i++)
        buffer_printf(&entries, "n%d: %s,", i, limits[_i / 2].entry);
    ck_assert_str_eq(test_verdict(put(text_printf("%s: {%s}", limits[_i / 2].section, entries.data), "")),
                     _i % 2 ? "arm.template.limit" : "accepted");
}
END_TEST

#define LOOP(name, count, input) "{copy: [{name: '" name "', count: " count ", input: " input "}]}"
#define NEVER "\"[fail('reached')]\""

/* The innermost input fails, which shows whether the loops were entered. */
static const char *const nested_loops[][2] = {
    {LOOP("a", "800", LOOP("b", "'800'", LOOP("c", "\"[add(799, 1)]\"", LOOP("d", "800", NEVER)))), "4194304 bytes"},
    {LOOP("a", "800", LOOP("b", "800", LOOP("c", "3", NEVER))), "reached"},
    {LOOP("a", "800", LOOP("b", "800", LOOP("c", "\"[sub(800, copyIndex('b'))]\"", NEVER))), "reached"},
    {LOOP("a", "800", "\"[if(less(copyIndex('a'), 5), padLeft('', 1000000), fail('reached'))]\""), "4194304 bytes"},
};

START_TEST(loops_are_refused_as_soon_as_their_size_is_known)
{
    const char *body =
        put(text_printf("resources: [" THING("name: 'a', properties: %s") "]", nested_loops[_i][0]), "")->body;

    ck_assert_msg(text_contains(body, nested_loops[_i][1]), "%s", body);
}
END_TEST

START_TEST(comments_and_loose_punctuation_leave_strings_alone)
{
    put("\xEF\xBB\xBF// a \"\r\nresources: [/* , */], outputs: {o: {type: 'array', value: ['//a', \"/*\n*/\", '\"\\'', '[[a]', '[a] b',],},}",
        "");
    ck_assert_str_eq(json_print(json_get(state(), "outputs.o.value")),
                     "[\"//a\",\"/*\\n*/\",\"\\\"'\",\"[a]\",\"[a] b\"]");
}
END_TEST

START_TEST(a_group_is_needed_by_the_id_that_the_documentation_spells)
{
    test_setup("aks", "group");
    test_ok(
        "PUT", "https://management.azure.com/subscriptions/{uuid}/providers/Microsoft.Resources/deployments/d?{v}",
        "{location: 'eastus', properties: {template: {parameters: {p: {type: 'string', defaultValue: null}}, resources: ["
        "{type: 'Microsoft.Resources/resourceGroups', apiVersion: '1', name: 'new', location: 'eastus'}, " THING(
            "name: 'a', resourceGroup: 'new', dependsOn: [\"[resourceId('Microsoft.Resources/resourceGroups/', 'new')]\"]") "]}}}");
    test_ok("GET", "https://management.azure.com/subscriptions/{uuid}/resourceGroups/new/providers/A.B/things/a?{v}",
            NULL);
}
END_TEST

static const char *const changes[][2] = {
    {"taints: ['a', 'b'], pools: [{name: 'y', count: 2}]", "NoChange"},
    {"taints: ['a']", "Modify"},
    {"taints: []", "Modify"},
    {"pools: [{name: 'y', count: 1}]", "Modify"},
};

START_TEST(what_if_compares_lists_whole_and_named_items_by_name)
{
    put("resources: [" THING(
            "name: 'a', properties: {taints: ['a', 'b'], pools: [{name: 'x'}, {name: 'y', count: 2}]}") "]",
        "");

    const char *body = text_printf("{properties: {template: {resources: [" THING("name: 'a', properties: {%s}") "]}}}",
                                   changes[_i][0]);
    ck_assert_str_eq(json_string(test_ok("POST", DEPLOYMENT "/whatIf?{v}", body), "properties.changes.0.changeType"),
                     changes[_i][1]);
}
END_TEST

static int pools_that_are(const char *condition)
{
    return json_count(json_get(test_ok("GET", text_printf("/_drypool/pools?state=%s", condition), NULL), "pools"));
}

static void restore(const char *query)
{
    const char *snapshot = test_send("GET", text_printf("/_drypool/snapshot%s", query), NULL)->body;

    test_restart((struct settings){0}, NULL);
    test_ok("PUT", "/_drypool/snapshot", snapshot);
}

START_TEST(a_deployment_follows_the_virtual_clock_across_a_restart)
{
    test_ok("PUT", "/_drypool/clock", "{\"mode\": \"manual\"}");
    put("resources: [" POOL(
            "name: \"[format('c/p{0}', copyIndex())]\", copy: {name: 'l', count: '3', mode: 'serial'}") "," CLUSTER("") "]",
        "");
    assert_json(state(), "{\"provisioningState\": \"Running\"}");
    ck_assert_int_eq(pools_that_are("creating"), 1);
    restore("");
    test_ok("POST", "/_drypool/clock/advance", "{\"by\": \"1d\"}");
    ck_assert_int_eq(pools_that_are("running"), 4);

    long long total = 0, seconds = 0;
    JSON_EACH (operation, json_get(test_ok("GET", DEPLOYMENT "/operations?{v}", NULL), "value")) {
        ck_assert(text_to_int(text_head(json_string(operation, "properties.duration") + 2, 'S'), &seconds) &&
                  seconds > 0);
        total += seconds;
    }
    assert_json(state(), text_printf("{\"provisioningState\": \"Succeeded\", \"duration\": \"PT%lldS\"}", total));
}
END_TEST

START_TEST(a_resource_that_never_ends_holds_the_deployment)
{
    test_ok("POST", "/_drypool/faults", "{\"operation\": \"pool.create\", \"effect\": \"never-ends\"}");
    put("resources: [" CLUSTER("") "," POOL("name: 'c/p'") "]", "");
    test_ok("POST", "/_drypool/clock/advance", "{\"by\": \"1d\"}");
    assert_json(state(), "{\"provisioningState\": \"Running\"}");
}
END_TEST

#define WITH_SECRET                                                                                           \
    "parameters: {s: {type: 'secureString'}}, outputs: {o: {type: 'string', value: \"[parameters('s')]\"}}, " \
    "resources: [" CLUSTER(                                                                                   \
        "tags: {plain: \"[concat('x', parameters('s'))]\", coded: \"[base64(parameters('s'))]\"},") "]"

static void assert_withheld(const char *word)
{
    for (int i = 0; i < 2; i++) {
        const char *text = test_send("GET", i == 0 ? "/_drypool/journal" : "/_drypool/snapshot", NULL)->body;

        ck_assert_msg(text_contains(text, "managedClusters") && !text_contains(text_lower(text), text_lower(word)),
                      "%.200s", strcasestr(text, word));
    }
}

static const char *const secrets[][2] = {{"swordfish", "c3dvcmRmaXNo"}, {"q~z", "cX56"}};

START_TEST(a_secure_parameter_reaches_its_resource_but_no_journal_or_snapshot)
{
    const char *word = secrets[_i][0], *coded = secrets[_i][1];

    ck_assert(!text_contains(put(WITH_SECRET, text_printf("s: {value: '%s'}", word))->body, word));
    assert_json(state(), "{\"provisioningState\": \"Succeeded\", \"parameters\": {\"s\": {\"value\": \"<absent>\"}}}");
    assert_json(test_ok("GET", GROUP "/providers/Microsoft.ContainerService/managedClusters/c?{v}", NULL),
                text_printf("{\"tags\": {\"plain\": \"x%s\", \"coded\": \"%s\"}}", word, coded));
    assert_withheld(word);
    assert_withheld(text_printf("%s\"", coded));
    assert_withheld(text_printf("%s\\\"", coded));
}
END_TEST

START_TEST(a_fault_does_not_quote_a_secure_parameter)
{
    const char *body = put("parameters: {s: {type: 'secureString'}}, resources: [], "
                           "variables: {v: \"[fail(concat('x', parameters('s')))]\"}",
                           text_printf("s: {value: '%s'}", secrets[_i][0]))
                           ->body;

    ck_assert_msg(text_contains(body, "<redacted>") && !text_contains(body, secrets[_i][0]), "%s", body);
}
END_TEST

START_TEST(a_resource_that_a_secret_names_is_restored_under_another_name)
{
    put("parameters: {s: {type: 'secureString'}, t: {type: 'secureString'}}, resources: [" CLUSTER("") "," POOL(
            "name: \"[concat('c/p', parameters('s'))]\"") "," THING("name: \"[parameters('t')]\"") "]",
        "s: {value: 'swordfish'}, t: {value: 'Hunter2'}");
    assert_json(state(), "{\"provisioningState\": \"Succeeded\"}");
    test_ok("GET", GROUP "/providers/A.B/things/Hunter2?{v}", NULL);
    assert_withheld("swordfish");
    assert_withheld("hunter2");
    assert_json(test_ok("GET", "/_drypool/summary", NULL), "{\"pools\": [{}, {\"name\": \"p<redacted>\"}]}");
    ck_assert(!text_contains(test_send("GET", "/_drypool/history", NULL)->body, "swordfish"));
    restore("");
    ck_assert_int_eq(pools_that_are("running"), 2);
    test_ok("GET", GROUP "/providers/Microsoft.ContainerService/managedClusters/c/agentPools/predacted1?{v}", NULL);
    assert_json(test_ok("GET", GROUP "/providers/A.B/things/redacted2?{v}", NULL), "{\"name\": \"redacted2\"}");
}
END_TEST

START_TEST(a_secret_is_withheld_from_a_request_that_names_no_subscription)
{
    put(WITH_SECRET, "s: {value: 'swordfish'}");
    assert_json(state(), "{\"provisioningState\": \"Succeeded\"}");
    test_ok("PUT", "https://swordfish.vault.azure.net/secrets/swordfish?api-version=7.4", "{\"value\": \"a\"}");
    assert_withheld("swordfish");
}
END_TEST

/* Each is also a name, a location, a count or a word of the API. */
static const char *const plain_words[] = {"c", "eastus", "1", "true", "Count"};

START_TEST(a_secret_that_is_a_plain_word_spoils_no_snapshot)
{
    put("parameters: {s: {type: 'secureString'}}, resources: [" CLUSTER("tags: {a: \"[parameters('s')]\"},") "]",
        text_printf("s: {value: '%s'}", plain_words[_i]));

    const cJSON *pools = test_ok("GET", "/_drypool/pools", NULL);
    restore("");
    ck_assert_int_eq(pools_that_are("running"), 1);
    ck_assert_str_eq(json_print(test_ok("GET", "/_drypool/pools", NULL)), json_print(pools));
}
END_TEST

START_TEST(a_running_deployment_needs_the_secrets_of_its_snapshot)
{
    test_ok("PUT", "/_drypool/clock", "{\"mode\": \"manual\"}");
    put(WITH_SECRET, "s: {value: 'swordfish'}");
    restore(_i ? "?with_secrets=true" : "");
    test_ok("POST", "/_drypool/clock/advance", "{\"by\": \"1d\"}");
    assert_json(state(), _i ? "{\"outputs\": {\"o\": {\"value\": \"swordfish\"}}}"
                            : "{\"error\": {\"message\": \"~left out of the snapshot\"}}");
}
END_TEST

START_TEST(a_parameter_may_come_from_a_vault)
{
    test_ok("PUT", "https://safe.vault.azure.net/secrets/word?api-version=7.4", "{\"value\": \"swordfish\"}");
    put(WITH_SECRET, "s: {reference: {keyVault: {id: '/any/safe'}, secretName: 'word'}}");
    assert_json(state(), "{\"outputs\": {\"o\": {\"value\": \"swordfish\"}}}");
}
END_TEST

TEST_SUITE(arm_templates)
{
    tcase_add_loop_test(tcase, an_expression_has_its_value, 0, COUNT(values));
    tcase_add_loop_test(tcase, a_bad_expression_is_refused_with_its_cause, 0, COUNT(bad_expressions));
    tcase_add_loop_test(tcase, a_bad_template_is_refused_with_its_cause, 0, COUNT(bad_templates));
    tcase_add_loop_test(tcase, a_limit_can_be_reached_and_not_passed, 0, 2 * COUNT(limits));
    tcase_add_loop_test(tcase, loops_are_refused_as_soon_as_their_size_is_known, 0, COUNT(nested_loops));
    tcase_add_test(tcase, comments_and_loose_punctuation_leave_strings_alone);
    tcase_add_test(tcase, a_group_is_needed_by_the_id_that_the_documentation_spells);
    tcase_add_loop_test(tcase, what_if_compares_lists_whole_and_named_items_by_name, 0, COUNT(changes));
    tcase_add_test(tcase, a_deployment_follows_the_virtual_clock_across_a_restart);
    tcase_add_test(tcase, a_resource_that_never_ends_holds_the_deployment);
    tcase_add_loop_test(tcase, a_secure_parameter_reaches_its_resource_but_no_journal_or_snapshot, 0, COUNT(secrets));
    tcase_add_loop_test(tcase, a_fault_does_not_quote_a_secure_parameter, 0, COUNT(secrets));
    tcase_add_test(tcase, a_resource_that_a_secret_names_is_restored_under_another_name);
    tcase_add_loop_test(tcase, a_secret_that_is_a_plain_word_spoils_no_snapshot, 0, COUNT(plain_words));
    tcase_add_loop_test(tcase, a_running_deployment_needs_the_secrets_of_its_snapshot, 0, 2);
    tcase_add_test(tcase, a_secret_is_withheld_from_a_request_that_names_no_subscription);
    tcase_add_test(tcase, a_parameter_may_come_from_a_vault);
}
