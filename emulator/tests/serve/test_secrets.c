/* What people attach to a bug report holds no secret, and still says all about their pools. */
#include "base/codec.h"
#include "base/regex.h"
#include "serve/dispatch.h"
#include "serve/secrets.h"
#include "tests/scenario/fleet.h"

/* With ' for ". Each holds hunter2, and `kept` is what must be left beside it. */
static const struct {
    const char *json;
    const char *kept;
} secrets[] = {
    {"{'windowsProfile': {'adminUsername': 'me', 'adminPassword': 'hunter2'}}", "me"},
    {"{'env': [{'name': 'DB_PASSWORD', 'value': 'hunter2'}, {'name': 'MODE', 'value': 'fast'}]}", "fast"},
    {"{'env': [{'name': 'OPENAI_KEY', 'value': 'hunter2'}]}", "OPENAI_KEY"},
    {"{'Tag.1.Key': 'token', 'Tag.1.Value': 'hunter2', 'Tag.2.Key': 'team', 'Tag.2.Value': 'ml'}", "ml"},
    {"{'metadata': {'items': [{'key': 'startup-script', 'value': 'hunter2'}]}}", "startup-script"},
    {"[{'op': 'add', 'path': '/data/password', 'value': 'hunter2'}]", "add"},
    {"{'values': '{\\'env\\': {\\'PROXY_PASSWORD\\': \\'hunter2\\', \\'WARM\\': 1}}'}", "WARM"},
    {"{'values': 'env:\\n- name: TOKEN\\n  value: |\\n    hunter2\\nreplicas: 2\\n'}", "replicas"},
    {"{'values': 'password: hunter2'}", "password"},
    {"{'httpsProxy': 'http://me:hunter2@proxy:3128'}", "@proxy:3128"},
    {"{'repository': 'https://hunter2@git.example/a'}", "git.example"},
    {"{'url': 'https://a.example/b?sv=1&sig=hunter2&se=2'}", "&se=2"},
    {"{'dsn': 'Server=db;Password=hunter2;User=me'}", ";User=me"},
    {"{'script': '#!/bin/sh\\nexport HF_TOKEN=\\'a hunter2\\'\\nrun --api-key hunter2 now'}", " now"},
    {"{'args': ['--token', 'hunter2', '--password=hunter2', '--verbose']}", "--verbose"},
    {"{'pem': '-----BEGIN EC PRIVATE KEY-----\\nhunter2'}", "pem"},
    {"{'kind': 'Secret', 'metadata': {'name': 'db'}, 'data': {'labels': 'hunter2', 'name': 'hunter2'}}", "db"},
    {"{'parameters': {'p': {'type': 'secureString', 'defaultValue': 'hunter2'}}}", "secureString"},
    {"{'secrets': [{'name': 'db', 'value': 'hunter2'}]}", "db"},
};

static const char *const harmless[] = {
    "{'nodeLabels': {'token-tier': 'gold'}, 'taints': [{'key': 'secret', 'value': 'yes'}], 'nodeTaints': ['token=a:NoSchedule']}",
    "{'env': [{'name': 'PASSWORD', 'valueFrom': {'secretKeyRef': {'name': 'db', 'key': 'password'}}}]}",
    "{'volumes': [{'name': 'v', 'secret': {'secretName': 'db', 'items': [{'key': 'a', 'path': 'b'}]}}]}",
    "{'azureKeyvaultSecretsProvider': {'config': {'enableSecretRotation': 'false', 'rotationPollInterval': '2m'}}}",
    "{'image': 'ghcr.io/external-secrets:v1', 'arn': 'arn:aws:secretsmanager:us-west-2:1:secret:db', 'id': 'ssh://git@host/a'}",
    "{'userAssignedIdentities': {'/subscriptions/s/external-secrets': {'clientId': 'c'}}}",
};

static cJSON *parse(const char *json)
{
    cJSON *value = json_parse_own(text_replace(json, "'", "\""));

    ck_assert_msg(value != NULL, "%s", json);
    return value;
}

START_TEST(a_secret_is_found_wherever_it_stands)
{
    cJSON *value = parse(secrets[_i].json);

    ck_assert_msg(secrets_remove(&(struct search){0}, value), "%s", secrets[_i].json);
    ck_assert_msg(!text_contains(json_print(value), "hunter2") && text_contains(json_print(value), secrets[_i].kept),
                  "%s", json_print(value));
}
END_TEST

START_TEST(what_only_speaks_of_secrets_stays)
{
    cJSON *value = parse(harmless[_i]);

    ck_assert_msg(!secrets_remove(&(struct search){0}, value), "%s", json_print(value));
}
END_TEST

static const char *get(const char *route)
{
    return test_send("GET", text_printf("/_drypool/%s", route), NULL)->body;
}

static const cJSON *restore(const char *snapshot)
{
    return json_parse_own(client_control_text(&test_client, "PUT", "snapshot", snapshot));
}

START_TEST(only_a_snapshot_that_is_asked_for_them_holds_secrets)
{
    const char *vault =
        "https://management.azure.com/subscriptions/{uuid}/resourceGroups/rg-{id}/providers/Microsoft.KeyVault/vaults/v";
    const char *secret = text_printf("%s/secrets/db?{v}", vault);

    test_setup("aks", "cluster");
    test_ok("PUT", text_printf("%s?{v}", vault), "{\"location\": \"eastus\"}");
    test_ok("PUT", secret, "{\"properties\": {\"value\": \"hunter2\"}}");
    ck_assert(!text_contains(get("journal"), "hunter2") && !text_contains(get("journal?format=case"), "hunter2"));

    const char *whole = get("snapshot?with_secrets=true");
    const char *safe = get("snapshot");
    ck_assert(!text_contains(safe, "hunter2"));
    assert_json(restore(safe), "{\"withheld\": [\"~/secrets/db: value\"]}");
    assert_json(test_ok("GET", secret, NULL), "{\"properties\": {\"value\": \"" REDACTED "\"}}");
    assert_json(restore(whole), "{\"withheld\": []}");
    assert_json(test_ok("GET", secret, NULL), "{\"properties\": {\"value\": \"hunter2\"}}");
}
END_TEST

START_TEST(a_snapshot_withholds_the_secret_tag_of_a_role)
{
    test_send("POST", "https://iam.amazonaws.com/",
              "Action=CreateRole&RoleName=tagged&AssumeRolePolicyDocument={\"Statement\":[]}&"
              "Tags.member.1.Key=api_key&Tags.member.1.Value=hunter2");
    assert_json(restore(get("snapshot")), "{\"withheld\": [\"~iam.role tagged\"]}");
    ck_assert(!text_contains(get("snapshot?with_secrets=true"), "hunter2"));
}
END_TEST

START_TEST(a_private_document_is_left_out_and_outlasts_the_restore)
{
    const char *empty = get("snapshot?with_secrets=true");

    document_put(test_call("eks", TEST_ACCOUNT), "private.test", "state", json_new_string("hunter2"));
    ck_assert(transaction_commit(test_emulator) == OK);

    const char *safe = get("snapshot");
    ck_assert(!text_contains(safe, "hunter2"));
    assert_json(restore(safe), "{\"withheld\": [\"private.test state: all of it\"]}");
    ck_assert(text_contains(get("snapshot?with_secrets=true"), "hunter2"));
    restore(empty);
    ck_assert(!text_contains(get("snapshot?with_secrets=true"), "hunter2"));
}
END_TEST

START_TEST(names_that_sound_secret_do_not_change_what_is_restored)
{
    struct account account = fleet_accounts[_i];

    test_restart((struct settings){.clock = "manual"}, NULL);
    fleet_open(account);
    ck_assert_int_lt(fleet_send(account, "create", "gpusecret", 2)->status, 300);
    test_ok("POST", "/_drypool/clock/advance", "{\"by\": \"1h\"}");

    const char *pools = get("pools");
    const char *nodes = get("nodes");
    const char *shown = fleet_send(account, "get", "gpusecret", 0)->body;
    assert_json(restore(get("snapshot")), "{\"withheld\": []}");
    ck_assert(text_equal(get("pools"), pools) && text_equal(get("nodes"), nodes));
    ck_assert(text_equal(fleet_send(account, "get", "gpusecret", 0)->body, shown));
}
END_TEST

static const struct {
    const char *ami_type;
    const char *user_data;
    const char *node;
} launches[] = {
    {"BOTTLEROCKET_x86_64_NVIDIA",
     "# hunter2\n[settings.kubernetes]\nbootstrap-token = 'hunter2'\n[settings.host-containers.admin]\nsource = 'hunter2'\n"
     "[settings.kubelet-device-plugins.nvidia]\ndevice-sharing-strategy = 'time-slicing'\ntime-slicing.replicas = 3\n",
     "{\"status\": {\"capacity\": {\"nvidia.com/gpu.shared\": \"3\"}}}"},
    {"AL2023_x86_64_NVIDIA",
     "Content-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: text/x-shellscript\n\necho hunter2\n--b\n"
     "Content-Type: application/node.eks.aws\n\nkind: NodeConfig\nspec: {kubelet: {config: {maxPods: 33}}, containerd: hunter2}\n--b--\n",
     "{\"status\": {\"capacity\": {\"pods\": \"33\"}}}"},
};

START_TEST(withheld_user_data_still_launches_the_same_nodes)
{
    const char *ec2 = "https://ec2.us-west-2.amazonaws.com/";
    const char *encoded = base64_encode(launches[_i].user_data);

    fleet_open(fleet_accounts[1]);
    test_ok("POST", ec2,
            text_printf("Action=CreateLaunchTemplate&LaunchTemplateName=nodes&LaunchTemplateData.UserData=%s",
                        percent_encode(encoded)));
    ck_assert(!text_contains(get("snapshot"), encoded));
    restore(get("snapshot"));

    const char *described =
        test_send("POST", ec2, "Action=DescribeLaunchTemplateVersions&LaunchTemplateName=nodes")->body;
    const char *outline = base64_decode(regex_capture(described, "<userData>(.*)</userData>"), NULL);
    ck_assert_msg(text_contains(outline, REDACTED) && !text_contains(outline, "hunter2"), "%s", outline);
    test_ok("POST", "https://eks.us-west-2.amazonaws.com/clusters/c/node-groups",
            text_printf("{\"nodegroupName\": \"g\", \"instanceTypes\": [\"g5.xlarge\"], \"subnets\": [\"subnet-a\"], "
                        "\"nodeRole\": \"arn:aws:iam::{account}:role/nodes\", \"amiType\": \"%s\", "
                        "\"launchTemplate\": {\"name\": \"nodes\"}}",
                        launches[_i].ami_type));
    assert_json(json_get(json_parse_own(get("nodes")), "items.0"), launches[_i].node);
}
END_TEST

TEST_SUITE(secrets)
{
    tcase_add_loop_test(tcase, a_secret_is_found_wherever_it_stands, 0, COUNT(secrets));
    tcase_add_loop_test(tcase, what_only_speaks_of_secrets_stays, 0, COUNT(harmless));
    tcase_add_test(tcase, only_a_snapshot_that_is_asked_for_them_holds_secrets);
    tcase_add_test(tcase, a_snapshot_withholds_the_secret_tag_of_a_role);
    tcase_add_test(tcase, a_private_document_is_left_out_and_outlasts_the_restore);
    tcase_add_loop_test(tcase, names_that_sound_secret_do_not_change_what_is_restored, 0, FLEET_CLOUDS);
    tcase_add_loop_test(tcase, withheld_user_data_still_launches_the_same_nodes, 0, COUNT(launches));
}
