#include <string.h>

#include "tests/harness.h"
#include "wire/mime.h"

#define MIXED "Content-Type: multipart/mixed; boundary=B\n\n"

/* A message, and its parts as "type:body;". */
static const char *const examples[][2] = {
    {"", "not multipart"},
    {"#!/bin/bash\n" MIXED, "not multipart"},
    {"\n" MIXED, "not multipart"},
    {"Content-Type: multipart/mixed\n\n--B\n\na", "not multipart"},
    {"Content-Type: text/plain; boundary=B\n\n--B\n\na", "not multipart"},
    {MIXED, ""},
    {"\xEF\xBB\xBF" MIXED, ""},
    {MIXED "before\n--B\nContent-Type: Text/X-Shellscript; charset=\"a;b\"\n\na\n\n--B \n\nb\n--B--\nafter",
     "text/x-shellscript:a\n;text/plain:b;"},
    {"MIME-Version: 1.0\r\ncontent-type: Multipart/Mixed (a;b); x=\"y;z\";\r\n\tBOUNDARY=\"=/ \\\"\"\r\n\r\n"
     "--=/ \"\r\n\r\na\r\n--=/ \"--\r\n",
     "text/plain:a;"},
    {"Content-Type: multipart/mixed; boundary*0*=us-ascii'en'%41; boundary*1=B\n\n--AB\n\na\n--AB--", "text/plain:a;"},
    {MIXED "--B\n\n--Bx\n--B\n--B\n\nunclosed\n", "text/plain:--Bx;text/plain:;text/plain:unclosed\n;"},
    {MIXED "--B\nContent-Transfer-Encoding: BASE64\n\nYW\nJj\n--B--", "text/plain:abc;"},
    {MIXED "--B\nContent-Transfer-Encoding: quoted-printable\n\na=3Db=\nc \n=x\n--B--", "text/plain:a=bc\n=x;"},
    {MIXED "--B\nContent-Type: multipart/related; boundary=C\n\n--C\n\na\n--C--\n--B\n\nb\n--B--",
     "text/plain:a;text/plain:b;"},
};

START_TEST(splits_a_message)
{
    struct mime_parts parts;
    struct buffer shown = {0};

    if (!mime_parse_multipart(examples[_i][0], strlen(examples[_i][0]), &parts))
        buffer_add(&shown, "not multipart");
    for (size_t i = 0; i < parts.count; i++)
        buffer_printf(&shown, "%s:%s;", parts.items[i].type, parts.items[i].body);
    ck_assert_str_eq(buffer_text(&shown), examples[_i][1]);
}
END_TEST

START_TEST(leaves_a_very_deep_part_whole)
{
    struct buffer text = {0};
    struct mime_parts parts;

    for (int i = 0; i < 1000; i++)
        buffer_printf(&text, "Content-Type: multipart/mixed; boundary=%d\n\n--%d\n", i, i);
    ck_assert(mime_parse_multipart(text.data, text.size, &parts));
    ck_assert_uint_eq(parts.count, 1);
    ck_assert_str_eq(parts.items[0].type, "multipart/mixed");
}
END_TEST

TEST_SUITE(mime)
{
    tcase_add_loop_test(tcase, splits_a_message, 0, COUNT(examples));
    tcase_add_test(tcase, leaves_a_very_deep_part_whole);
}
