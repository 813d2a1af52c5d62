#include <string.h>

#include "tests/harness.h"
#include "wire/toml.h"

static const char *const valid[][2] = {
    {"", "{}"},
    {"\xEF\xBB\xBF# note\r\n\r\na = 1 # more\r\n", "{\"a\":1}"},
    {"a . \"b.c\" . 'd' = true\n\"\" = false\n1.2 = 3", "{\"a\":{\"b.c\":{\"d\":true}},\"\":false,\"1\":{\"2\":3}}"},
    {"a = [+1_000, 0xf_F, 0o17, 0b101, -1.5e1, 2E+0_1,]", "{\"a\":[1000,255,15,5,-15,20]}"},
    {"a = [-inf, nan, 2024-02-29, 07:32:00.5, 1979-05-27 07:32:00Z]",
     "{\"a\":[\"-inf\",\"nan\",\"2024-02-29\",\"07:32:00.5\",\"1979-05-27 07:32:00Z\"]}"},
    {"a = \"\\t\\\"\\\\\\u00e9\\U0001F600\"", "{\"a\":\"\\t\\\"\\\\\xC3\xA9\xF0\x9F\x98\x80\"}"},
    {"a = \"\"\"\nb \\  \n\n  c\r\n\"\"d\"\"\"\"\"", "{\"a\":\"b c\\n\\\"\\\"d\\\"\\\"\"}"},
    {"a = 'c:\\d'\nb = '''\n'e''''", "{\"a\":\"c:\\\\d\",\"b\":\"'e'\"}"},
    {"a = [ # one\n [], {b.c = 1, b.d = 'x'}\n , {} ]", "{\"a\":[[],{\"b\":{\"c\":1,\"d\":\"x\"}},{}]}"},
    {"[a.b]\n[a]\nc = 1", "{\"a\":{\"b\":{},\"c\":1}}"},
    {"[a]\nb.c = 1\n[a.b.d]", "{\"a\":{\"b\":{\"c\":1,\"d\":{}}}}"},
    {"[[a]]\n[a.b]\n[[a]]\n[a.b]\n[[a.b.c]]", "{\"a\":[{\"b\":{}},{\"b\":{\"c\":[{}]}}]}"},
};

static const char *const invalid[] = {
    "#!/bin/bash\necho hello",
    "MIME-Version: 1.0",
    "a =",
    "a = 1 b = 2",
    "a = 1\na = 2",
    "[a]\n[a]",
    "a.b = 1\n[a]",
    "[a.b]\n[a]\nb.c = 1",
    "a = {}\n[a.b]",
    "a = {b = 1}\na.c = 2",
    "a = []\n[[a]]",
    "[[a]]\n[a]",
    "[a]\n[[a]]",
    "[a",
    "[ [a]]",
    "a = {b = 1,}",
    "a = {\nb = 1}",
    "a = [1 2]",
    "a = [,]",
    "a = 01",
    "a = 1_",
    "a = 1.",
    "a = .5",
    "a = +0x1",
    "a = 9223372036854775808",
    "a = True",
    "a = 2023-02-29",
    "a = 24:00:00",
    "a = \"b",
    "a = \"b\nc\"",
    "a = \"\\x41\"",
    "a = \"\\uD800\"",
    "a = \"\\u12\"",
    "a = '''b''''''",
    "a = '\x01'",
    "# \x7F",
    "a = 1\r",
    "a = '\xFF'",
    "\"\"\"a\"\"\" = 1",
};

static cJSON *parse(const char *text, const char **fault)
{
    return toml_parse(text, strlen(text), fault);
}

START_TEST(reads_valid_text)
{
    const char *fault = "";
    const cJSON *root = parse(valid[_i][0], &fault);

    ck_assert_str_eq(root != NULL ? json_print(root) : fault, valid[_i][1]);
}
END_TEST

START_TEST(refuses_invalid_text)
{
    const char *fault = NULL;

    ck_assert_msg(parse(invalid[_i], &fault) == NULL, "accepted: %s", invalid[_i]);
    ck_assert_ptr_nonnull(fault);
}
END_TEST

START_TEST(names_the_cause_and_the_line)
{
    const char *fault = NULL;

    parse("[settings.kubernetes]\n\n[settings.kubernetes]\n", &fault);
    ck_assert_str_eq(fault, "'kubernetes' is defined twice, on line 3");
}
END_TEST

START_TEST(bounds_the_depth)
{
    static const char *const levels[] = {"[", "{a=", "{a."};
    struct buffer text = {0};
    const char *fault = NULL;

    buffer_add(&text, "a = ");
    for (int i = 0; i < 100000; i++)
        buffer_add(&text, levels[_i] + (_i == 2 && i > 0));
    ck_assert_ptr_null(parse(buffer_text(&text), &fault));
    ck_assert_str_eq(fault, "too many levels, on line 1");
}
END_TEST

TEST_SUITE(toml)
{
    tcase_add_loop_test(tcase, reads_valid_text, 0, COUNT(valid));
    tcase_add_loop_test(tcase, refuses_invalid_text, 0, COUNT(invalid));
    tcase_add_test(tcase, names_the_cause_and_the_line);
    tcase_add_loop_test(tcase, bounds_the_depth, 0, 3);
}
