#include <stdlib.h>
#include <string.h>

#include "tests/harness.h"
#include "wire/path.h"
#include "wire/yaml_tree.h"

/* What cJSON on its own accepts, changes, or refuses without a reason. */
static const struct {
    const char *text, *fault;
} traps[] = {
    {"{} junk", "text after"},
    {"{\"a\":1,\"a\":2}", "twice"},
    {"{\"a\":1,\"\\u0061\":2}", "twice"},
    {"\"a\\u0000b\"", "NUL"},
    {"\"a\\uZZZZb\"", "escape"},
    {"\"\\ud800\"", "surrogate"},
    {"\"\xff\"", "UTF-8"},
    {"\"\xc0\xaf\"", "UTF-8"},
    {"\"a\tb\"", "control"},
    {"\xEF\xBB\xBF{}", "value"},
    {"01", "text after"},
    {"1.", "digit"},
    {"1e999", "range"},
    {"[1,]", "value"},
    {"", "value"},
    {"{\n\"a\" 1}", "line 2, column 5"},
};

START_TEST(the_traps_are_refused_with_their_cause)
{
    const char *fault = NULL;

    ck_assert_ptr_null(json_parse(traps[_i].text, strlen(traps[_i].text), &fault));
    ck_assert_msg(text_contains(fault, traps[_i].fault), "%s", fault);
}
END_TEST

static cJSON *nested(int depth)
{
    struct buffer text = {0};
    const char *fault;

    for (int i = 0; i < depth * 2; i++)
        buffer_add(&text, i < depth ? "[" : "]");
    return json_parse(text.data, text.size, &fault);
}

START_TEST(nesting_ends_at_64_levels)
{
    ck_assert(json_equal(nested(64), nested(64)) && !json_equal(nested(64), nested(63)));
    ck_assert_ptr_null(nested(65));
}
END_TEST

START_TEST(values_print_as_they_came)
{
    static const char text[] =
        "{\"big\":9007199254740991,\"round\":1000000000000000,\"price\":88.88888,\"s\":\"\\\"\\n\\u0001é\"}";
    const char *fault;

    ck_assert_str_eq(json_print(json_parse(text, strlen(text), &fault)), text);
}
END_TEST

START_TEST(escapes_and_numbers_read_as_cjson_reads_them)
{
    static const char text[] =
        "{\"k\\u00e9y\\/\": [\"a\\b\\f\\n\\r\\t\\\\\\\"z\", \"\\u007f\\u0080\\u07ff\\u0800\\uffff-é\","
        " \"\\ud83d\\ude00\\udbff\\udfff\", -0, -12, 999999999999999, 1234567890123456, 1.5e3, true, null, {}, []]}";
    const char *fault;

    ck_assert(json_equal(json_parse(text, strlen(text), &fault), cJSON_Parse(text)));
    ck_assert(json_equal(json_parse_own(text), cJSON_Parse(text)));
}
END_TEST

START_TEST(short_fractions_read_and_print_as_the_c_library_has_them)
{
    struct random random = {1};

    for (int i = 0; i < 5000; i++) {
        const char *whole = text_int((long long)(random_next(&random) >> (20 + i % 44)));
        const char *fraction = random_text(&random, "0000123456789", (size_t)i % 5 + 1);
        const char *text = text_printf("%s%s.%s", i % 7 == 0 ? "-" : "", whole, fraction);
        const cJSON *value = json_parse_own(text);
        const char *shortest = text_printf("%.15g", value->valuedouble);

        ck_assert_msg(value->valuedouble == strtod(text, NULL), "%s", text);
        ck_assert_msg(strtod(json_print(value), NULL) == value->valuedouble, "%s", text);
        if (value->valuedouble != 0 && strtod(shortest, NULL) == value->valuedouble)
            ck_assert_str_eq(json_print(value), shortest);
    }
}
END_TEST

/* A restored snapshot may hold any text as a document. */
START_TEST(printed_objects_join_even_if_the_first_is_empty)
{
    ck_assert_str_eq(json_join("{\"a\":1}", "{\"b\":2}"), "{\"a\":1,\"b\":2}");
    ck_assert_str_eq(json_join("{}", "{\"b\":2}"), "{\"b\":2}");
    ck_assert_str_eq(json_join("", "{\"b\":2}"), "{\"b\":2}");
}
END_TEST

START_TEST(readers_are_strict_about_case_and_range)
{
    const cJSON *json =
        json_parse_own("{\"Name\":\"x\",\"half\":1.5,\"huge\":3000000000,\"text\":\"12\",\"a\":[{\"b\":2}]}");

    ck_assert_ptr_null(json_string(json, "name"));
    ck_assert_int_eq(json_int(json, "half", -1), -1);
    ck_assert_int_eq(json_int(json, "huge", -1), -1);
    ck_assert_int_eq(json_int(json, "text", -1), 12);
    ck_assert_int_eq(json_int(json, "a.0.b", -1), 2);
}
END_TEST

START_TEST(writers_copy_what_has_a_parent)
{
    cJSON *source = json_build("{a: {b: 1}, gone: %s}", text_copy(NULL));
    cJSON *target = json_build("{x: 1, y: 2}");

    json_set(target, "y", json_get(source, "a"));
    json_set_int(target, "y.b", 2);
    json_set_bool(target, "z.deep", true);
    json_remove(target, "x");
    ck_assert_str_eq(json_print(source), "{\"a\":{\"b\":1}}");
    ck_assert_str_eq(json_print(target), "{\"y\":{\"b\":2},\"z\":{\"deep\":true}}");
}
END_TEST

START_TEST(merging_is_the_same_for_small_and_large_objects)
{
    cJSON *target = json_build("{keep: 1, drop: 1, inner: {a: 1}}");

    for (int i = 0; i < _i * 100; i++)
        json_add(target, text_int(i), cJSON_CreateTrue());
    json_merge(target, json_build("{drop: null, inner: {b: 2}, added: [1]}"));
    json_fill(target, json_build("{keep: 9, inner: {a: 9, c: 3}}"));
    assert_json(target, "{\"keep\":1,\"drop\":\"<absent>\",\"inner\":{\"a\":1,\"b\":2,\"c\":3},\"added\":[1]}");
    ck_assert_int_eq(json_count(target), 3 + _i * 100);
}
END_TEST

START_TEST(yaml_gives_the_same_trees_with_lines)
{
    static const char text[] = "base: &b {n: 1}\nuse:\n  <<: *b\n  id: 012\n  on: 'true'\n---\n[~]\n";
    const char *fault;
    const cJSON *documents = yaml_parse_documents(text, strlen(text), &fault);

    ck_assert_str_eq(json_print(documents),
                     "[{\"base\":{\"n\":1},\"use\":{\"id\":\"012\",\"on\":\"true\",\"n\":1}},[null]]");
    ck_assert_int_eq(yaml_line(json_get(documents, "0.use.id")), 4);
    ck_assert_ptr_null(yaml_parse_documents("a: 1\na: 2", 9, &fault));
    ck_assert_str_eq(fault, "the key \"a\" twice at line 2");
}
END_TEST

/* Printing such a key as text would double its escapes at every level. */
START_TEST(a_yaml_key_must_be_a_scalar)
{
    const char *fault;

    ck_assert_ptr_nonnull(yaml_parse_documents("a: &k b\n*k : c", 14, &fault));
    ck_assert_ptr_null(yaml_parse_documents("a: 1\n{{b}}: c", 13, &fault));
    ck_assert_str_eq(fault, "a list or mapping as a key at line 2");
}
END_TEST

START_TEST(paths_are_split_before_they_are_decoded)
{
    const struct request *request = request_new("GET", "https://H.example:443//tags/a%2Fb:go?x=1+2&x=%26", NULL);
    struct pairs parameters = {0};

    ck_assert_str_eq(request->host, "h.example");
    ck_assert_str_eq(strings_join(pairs_get_all(request->query, "x"), "|"), "1 2|&");
    ck_assert(!path_matches("/Tags/{arn}:go", request->segments, false, &parameters));
    ck_assert(path_matches("/{kind=x|Tags}/{arn}:go", request->segments, true, &parameters));
    ck_assert_str_eq(pairs_get(parameters, "arn"), "a/b");
    ck_assert_ptr_nonnull(request_new("GET", "/a%00", NULL)->malformed);
}
END_TEST

TEST_SUITE(json)
{
    tcase_add_loop_test(tcase, the_traps_are_refused_with_their_cause, 0, COUNT(traps));
    tcase_add_test(tcase, nesting_ends_at_64_levels);
    tcase_add_test(tcase, values_print_as_they_came);
    tcase_add_test(tcase, escapes_and_numbers_read_as_cjson_reads_them);
    tcase_add_test(tcase, short_fractions_read_and_print_as_the_c_library_has_them);
    tcase_add_test(tcase, printed_objects_join_even_if_the_first_is_empty);
    tcase_add_test(tcase, readers_are_strict_about_case_and_range);
    tcase_add_test(tcase, writers_copy_what_has_a_parent);
    tcase_add_loop_test(tcase, merging_is_the_same_for_small_and_large_objects, 0, 2);
    tcase_add_test(tcase, yaml_gives_the_same_trees_with_lines);
    tcase_add_test(tcase, a_yaml_key_must_be_a_scalar);
    tcase_add_test(tcase, paths_are_split_before_they_are_decoded);
}
