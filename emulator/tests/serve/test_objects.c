#include <string.h>

#include "serve/objects.h"
#include "serve/snapshot.h"
#include "tests/harness.h"

#define STATE "https://s3.us-west-2.amazonaws.com/bucket/state"

START_TEST(any_bytes_come_back_and_stay_in_their_bucket)
{
    struct call *call = test_call("eks", TEST_ACCOUNT);
    size_t size = 0;

    object_put(call, (struct object_name){OBJECTS_S3, "a", "b/c"}, "\0\xff\r\n", 4, NULL);

    const char *bytes = object_bytes(call, (struct object_name){OBJECTS_S3, "a", "b/c"}, &size);
    ck_assert(size == 4 && memcmp(bytes, "\0\xff\r\n", 4) == 0);
    ck_assert_ptr_null(object_facts(call, (struct object_name){OBJECTS_S3, "a/b", "c"}));
    ck_assert_ptr_null(object_facts(call, (struct object_name){OBJECTS_GCS, "a", "b/c"}));
}
END_TEST

START_TEST(a_snapshot_without_secrets_has_no_value_of_a_parameter_secret_or_state)
{
    test_ok("PUT", STATE, "hunter2hunter2");
    test_ok("PUT", "https://v.vault.azure.net/secrets/s", "{\"value\": \"hunter2\"}");
    test_ok("POST", "https://secretmanager.googleapis.com/v1/projects/p/secrets?secretId=s", "{}");
    test_ok("POST", "https://secretmanager.googleapis.com/v1/projects/p/secrets/s:addVersion",
            "{\"payload\": {\"data\": \"hunter2\"}}");

    struct request *request = request_new("POST", "https://ssm.us-west-2.amazonaws.com/",
                                          "{\"Name\": \"n\", \"Type\": \"SecureString\", \"Value\": \"hunter2\"}");
    pairs_add(&request->headers, "X-Amz-Target", "AmazonSSM.PutParameter");
    pairs_add(&request->headers, "Authorization", "any");
    ck_assert_int_eq(client_send(&test_client, request)->status, 200);

    const char *texts[] = {json_print(snapshot_take(test_emulator, false)),
                           test_send("GET", "/_drypool/journal", NULL)->body};
    for (size_t i = 0; i < COUNT(texts); i++) {
        ck_assert(text_contains(texts[i], "ssm"));
        ck_assert(!text_contains(texts[i], "hunter2") && !text_contains(texts[i], "aHVudGVyMmh1"));
    }
    ck_assert(text_contains(json_print(snapshot_take(test_emulator, true)), "aHVudGVyMmh1"));
}
END_TEST

START_TEST(an_empty_tag_leaves_the_next_one_its_value)
{
    test_ok("PUT", STATE, "a");
    test_ok("PUT", STATE "?tagging",
            "<Tagging><TagSet><Tag><Key>a</Key><Value/></Tag><Tag><Key>b</Key><Value /></Tag>"
            "<Tag><Key>c</Key><Value>1</Value></Tag></TagSet></Tagging>");
    ck_assert(text_contains(test_send("GET", STATE "?tagging", NULL)->body, "<Key>c</Key><Value>1</Value>"));
}
END_TEST

TEST_SUITE(objects)
{
    tcase_add_test(tcase, an_empty_tag_leaves_the_next_one_its_value);
    tcase_add_test(tcase, any_bytes_come_back_and_stay_in_their_bucket);
    tcase_add_test(tcase, a_snapshot_without_secrets_has_no_value_of_a_parameter_secret_or_state);
}
