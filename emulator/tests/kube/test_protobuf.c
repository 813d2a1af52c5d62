#include "kube/protobuf.h"
#include "tests/harness.h"

/* A field is its tag and then its size or value, here in octal. */
static const char secret[] = "k8s\0"
                             "\12\14\12\2v1\22\6Secret"     /* the type */
                             "\22\32"                       /* the object: */
                             "\12\11\12\1s\32\0\70\0\102\0" /* metadata, with a name and three empty fields */
                             "\22\10\12\1k\22\3\0\1\377"    /* data */
                             "\50\0"                        /* immutable, a pointer */
                             "\370\7\1";                    /* a field that the schema lacks */

START_TEST(gives_what_json_would)
{
    const char *fault = NULL;
    const cJSON *object = protobuf_decode(secret, sizeof(secret) - 1, &fault);

    ck_assert_pstr_eq(fault, NULL);
    ck_assert_str_eq(json_print(object), "{\"kind\":\"Secret\",\"apiVersion\":\"v1\",\"metadata\":{\"name\":\"s\"},"
                                         "\"data\":{\"k\":\"AAH/\"},\"immutable\":false}");
}
END_TEST

START_TEST(refuses_what_is_cut_off)
{
    const char *fault = NULL;

    ck_assert_ptr_null(protobuf_decode(secret, sizeof(secret) - 1 - (size_t)_i, &fault));
    ck_assert(text_contains(fault, "cut off"));
}
END_TEST

TEST_SUITE(protobuf)
{
    tcase_add_test(tcase, gives_what_json_would);
    tcase_add_loop_test(tcase, refuses_what_is_cut_off, 1, 28);
}
