#include "base/cidr.h"
#include "base/codec.h"
#include "base/map.h"
#include "base/table.h"
#include "tests/harness.h"

static const struct {
    const char *text, *pattern;
    bool matches;
} globs[] = {
    {"aks.mig.fixed", "aks.*", true},
    {"aks.mig.fixed", "*.fixed", true},
    {"aks.mig.fixed", "aks.mig", false},
    {"abab", "*ab", true},
    {"", "*", true},
    {"a", "", false},
};

START_TEST(a_star_stands_for_any_run)
{
    ck_assert(text_matches(globs[_i].text, globs[_i].pattern) == globs[_i].matches);
}
END_TEST

START_TEST(domains_match_whole_labels)
{
    ck_assert(text_under_domain("a.azure.com", "azure.com") && text_under_domain("azure.com", "azure.com"));
    ck_assert(!text_under_domain("notazure.com", "azure.com"));
}
END_TEST

START_TEST(users_text_stays_text)
{
    struct buffer markup = {0};

    buffer_add_markup_text(&markup, "<a href='x'>&\x01");
    ck_assert_str_eq(markup.data, "&lt;a href=&#39;x&#39;&gt;&amp;" TEXT_REPLACEMENT);
    ck_assert_str_eq(text_printable("a\n\x1b[2J\xc2\x9b\xff é"), "a\\x0a\\x1b[2J\\xc2\\x9b\\xff é");
    ck_assert_str_eq(text_shell_quote("it's $(x)"), "'it'\\''s $(x)'");
    ck_assert_str_eq(text_cut("aé", 2), "a");
}
END_TEST

START_TEST(integers_are_whole_and_in_range)
{
    long long number = 7;

    ck_assert(!text_to_int("1.5", &number) && !text_to_int("", &number) && !text_to_int(" 1", &number));
    ck_assert(!text_to_int("9223372036854775808", &number) && number == 7);
    ck_assert(text_to_int("-9223372036854775808", &number));
    ck_assert_str_eq(text_int(number), "-9223372036854775808");
}
END_TEST

START_TEST(codecs_round_trip_and_refuse_rubbish)
{
    ck_assert_str_eq(base64_decode(base64url_encode("~~~>>>"), NULL), "~~~>>>");
    ck_assert_ptr_null(base64_decode("!!!!", NULL));
    ck_assert_str_eq(percent_decode(percent_encode("a/b é%"), false), "a/b é%");
    ck_assert_ptr_null(percent_decode("a%00b", false));
    ck_assert_ptr_null(percent_decode("%ff", false));
}
END_TEST

START_TEST(dates_and_spans)
{
    long long moment = 0;

    ck_assert(!moment_parse_date("2026-02-30", &moment) && !moment_parse_date("2026-2-3", &moment));
    ck_assert(moment_parse_date("2024-02-29", &moment));
    ck_assert_str_eq(moment_format(moment + 1250, 7), "2024-02-29T00:00:01.2500000Z");
    ck_assert(moment_parse_span("1.5m", &moment) && moment == 90 * SECOND);
    ck_assert(!moment_parse_span("-1s", &moment) && !moment_parse_span("5", &moment) &&
              !moment_parse_span("1e9d", &moment));
}
END_TEST

START_TEST(address_blocks)
{
    ck_assert(cidr_contains("10.0.0.0/8", "10.255.0.0/16") && !cidr_contains("10.0.0.0/16", "10.0.0.0/8"));
    ck_assert(cidr_overlaps("0.0.0.0/0", "198.18.0.1") && !cidr_overlaps("10.0.0.0/33", "10.0.0.0/8"));
}
END_TEST

START_TEST(maps_and_lists_grow)
{
    struct map map = {0};
    struct strings list = {0};

    for (int i = 0; i < 1000; i++) {
        strings_add(&list, text_int(i));
        ck_assert(map_add(&map, text_int(i)));
    }
    STRINGS_EACH (item, list)
        ck_assert_str_eq(map_get(&map, item), item);
    ck_assert(!map_add(&map, "999") && map_get(&map, "1000") == NULL);
    ck_assert_str_eq(strings_nearest(strings_split("listen,state,seed", ','), "stat"), "state");
}
END_TEST

START_TEST(columns_line_up_by_characters)
{
    struct table table = {0};

    table_add_row(&table, (const char *[]){"grün", "1"}, 2);
    table_add_row(&table, (const char *[]){"red", "2"}, 2);
    ck_assert_str_eq(table_text(&table), "grün  1\nred   2\n");
}
END_TEST

TEST_SUITE(text)
{
    tcase_add_loop_test(tcase, a_star_stands_for_any_run, 0, COUNT(globs));
    tcase_add_test(tcase, domains_match_whole_labels);
    tcase_add_test(tcase, users_text_stays_text);
    tcase_add_test(tcase, integers_are_whole_and_in_range);
    tcase_add_test(tcase, codecs_round_trip_and_refuse_rubbish);
    tcase_add_test(tcase, dates_and_spans);
    tcase_add_test(tcase, address_blocks);
    tcase_add_test(tcase, columns_line_up_by_characters);
    tcase_add_test(tcase, maps_and_lists_grow);
}
