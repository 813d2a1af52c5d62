#include "kube/selector.h"
#include "tests/harness.h"

struct verdict {
    const char *selector;
    const char *want;
};

static const struct verdict label_verdicts[] = {
    {"", "yes"},
    {"a=b", "yes"},
    {" a == b ", "yes"},
    {"a=c", "no"},
    {"a!=b", "no"},
    {"x!=b", "yes"},
    {"a", "yes"},
    {"x", "no"},
    {"!a", "no"},
    {"! x", "yes"},
    {"a in (c, b)", "yes"},
    {"x in (b)", "no"},
    {"a notin (b)", "no"},
    {"x notin (b)", "yes"},
    {"empty=", "yes"},
    {"x=", "no"},
    {"empty in ()", "yes"},
    {"example.com/n>6", "yes"},
    {"example.com/n<7", "no"},
    {"a>1", "no"},
    {"a,a=b,!x", "yes"},
    {"a,x", "no"},
    {"a,", "invalid"},
    {"=b", "invalid"},
    {"a=b=c", "invalid"},
    {"a b", "invalid"},
    {"a in b", "invalid"},
    {"a in (b", "invalid"},
    {"!a=b", "invalid"},
    {"a>b", "invalid"},
    {"-a", "invalid"},
    {"a=b/c", "invalid"},
};

static const struct verdict field_verdicts[] = {
    {"", "yes"},
    {"metadata.name=a\\,b", "yes"},
    {"metadata.name==a", "no"},
    {"metadata.name!=a,", "yes"},
    {"spec.nodeName=", "yes"},
    {"spec.nodeName!=", "no"},
    {"spec.unschedulable=false", "yes"},
    {"metadata.name", "invalid"},
    {"a=b=c", "invalid"},
    {"a=b\\", "invalid"},
};

START_TEST(label_selectors)
{
    const cJSON *labels = json_build("{a: 'b', empty: '', 'example.com/n': '7'}");
    struct selector selector;
    const char *fault;
    const char *got = "invalid";

    if (selector_parse_labels(label_verdicts[_i].selector, &selector, &fault) == OK)
        got = selector_matches_labels(selector, labels) ? "yes" : "no";
    ck_assert_msg(text_equal(got, label_verdicts[_i].want), "'%s' gives %s", label_verdicts[_i].selector, got);
}
END_TEST

START_TEST(field_selectors)
{
    struct selector selector;
    const char *fault;
    const char *got = "invalid";

    if (selector_parse_fields(field_verdicts[_i].selector, &selector, &fault) == OK)
        got = selector_matches_fields(selector, json_build("{metadata: {name: 'a,b'}}")) ? "yes" : "no";
    ck_assert_msg(text_equal(got, field_verdicts[_i].want), "'%s' gives %s", field_verdicts[_i].selector, got);
}
END_TEST

TEST_SUITE(selector)
{
    tcase_add_loop_test(tcase, label_selectors, 0, COUNT(label_verdicts));
    tcase_add_loop_test(tcase, field_selectors, 0, COUNT(field_verdicts));
}
