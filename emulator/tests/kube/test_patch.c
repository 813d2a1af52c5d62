#include "kube/patch.h"
#include "tests/harness.h"

/* JSON with single quotes. A NULL result means that the patch is refused. */
struct example {
    const char *before;
    const char *patch;
    const char *after;
};

static const struct example operations[] = {
    {"{'a':[1,3]}", "[{'op':'add','path':'/a/1','value':2},{'op':'add','path':'/a/-','value':4}]", "{'a':[1,2,3,4]}"},
    {"{'a':[1]}", "[{'op':'add','path':'/a/0','value':0},{'op':'remove','path':'/a/1'}]", "{'a':[0]}"},
    {"{'a/b':1,'~':2}", "[{'op':'replace','path':'/a~1b','value':3},{'op':'remove','path':'/~0'}]", "{'a/b':3}"},
    {"{'a':{'b':1}}", "[{'op':'copy','from':'/a','path':'/c'},{'op':'move','from':'/a/b','path':'/d'}]",
     "{'a':{},'c':{'b':1},'d':1}"},
    {"{'a':1}", "[{'op':'test','path':'/a','value':1}]", "{'a':1}"},
    {"{'a':1}", "[{'op':'test','path':'/a','value':2}]", NULL},
    {"{'a':[]}", "[{'op':'add','path':'/a/1','value':1}]", NULL},
    {"{'a':{}}", "[{'op':'move','from':'/a','path':'/a/b'}]", NULL},
    {"{}", "[{'op':'add','path':'/a/b','value':1}]", NULL},
    {"{}", "[{'op':'add','path':'/a'}]", NULL},
    {"{}", "[{'op':'remove','path':'/a'}]", NULL},
    {"{}", "{}", NULL},
};

/* On a pod's spec. */
static const struct example strategic[] = {
    {"{'containers':[{'name':'a','image':'1'},{'name':'b'}]}", "{'containers':[{'name':'a','image':'2'},{'name':'c'}]}",
     "{'containers':[{'name':'a','image':'2'},{'name':'b'},{'name':'c'}]}"},
    {"{'containers':[{'name':'a'},{'name':'b'}]}", "{'containers':[{'name':'a','$patch':'delete'}]}",
     "{'containers':[{'name':'b'}]}"},
    {"{'containers':[{'name':'a'}]}", "{'containers':[{'name':'b'},{'$patch':'replace'}]}",
     "{'containers':[{'name':'b'}]}"},
    {"{'containers':[{'name':'a'},{'name':'b'}]}", "{'$setElementOrder/containers':[{'name':'b'},{'name':'a'}]}",
     "{'containers':[{'name':'b'},{'name':'a'}]}"},
    {"{'volumes':[{'name':'v','emptyDir':{}}]}", "{'volumes':[{'name':'v','$retainKeys':['name','nfs'],'nfs':{}}]}",
     "{'volumes':[{'name':'v','nfs':{}}]}"},
    {"{'tolerations':[{'key':'a'}]}", "{'tolerations':[{'key':'b'}]}", "{'tolerations':[{'key':'b'}]}"},
    {"{'nodeSelector':{'a':'1','b':'2'}}", "{'nodeSelector':{'a':null}}", "{'nodeSelector':{'b':'2'}}"},
    {"{'nodeSelector':{'a':'1'}}", "{'nodeSelector':{'$patch':'replace','b':'2'}}", "{'nodeSelector':{'b':'2'}}"},
};

static cJSON *parse(const char *text)
{
    return json_parse_own(text_replace(text, "'", "\""));
}

START_TEST(json_patch)
{
    cJSON *target = parse(operations[_i].before);
    const char *fault;
    bool applied = patch_by_operations(target, parse(operations[_i].patch), &fault) == OK;

    ck_assert_msg(json_equal(applied ? target : NULL, parse(operations[_i].after)), "%s", json_print(target));
}
END_TEST

START_TEST(strategic_patch)
{
    cJSON *target = parse(strategic[_i].before);

    patch_strategically(target, parse(strategic[_i].patch), "core.PodSpec");
    ck_assert_msg(json_equal(target, parse(strategic[_i].after)), "%s", json_print(target));
}
END_TEST

START_TEST(a_difference_merges_back)
{
    cJSON *target = parse(strategic[_i].before);

    json_merge(target, patch_between(target, parse(strategic[_i].after)));
    ck_assert(json_equal(target, parse(strategic[_i].after)));
}
END_TEST

START_TEST(copies_cannot_double_a_document_without_end)
{
    cJSON *patch = json_new_array();
    const char *fault;

    for (int i = 0; i < 60; i++)
        json_append(patch, json_build("{op: 'copy', from: '/a', path: %s}", text_printf("/a/%d", i)));
    ck_assert(patch_by_operations(json_build("{a: {b: %s}}", text_printf("%1000d", 0)), patch, &fault) == FAILED);
    ck_assert(text_contains(fault, "too much"));
}
END_TEST

START_TEST(an_apply_withdraws_only_its_own)
{
    cJSON *target =
        parse("{'hostname':'h','containers':[{'name':'a','image':'1','stdin':true},{'name':'b'},{'name':'c'}]}");

    patch_withdraw(target, parse("{'containers':[{'name':'a','image':'1'},{'name':'b'}]}"),
                   parse("{'containers':[{'name':'a'}]}"), "core.PodSpec");
    ck_assert(json_equal(target, parse("{'hostname':'h','containers':[{'name':'a','stdin':true},{'name':'c'}]}")));
}
END_TEST

TEST_SUITE(patch)
{
    tcase_add_loop_test(tcase, json_patch, 0, COUNT(operations));
    tcase_add_loop_test(tcase, strategic_patch, 0, COUNT(strategic));
    tcase_add_loop_test(tcase, a_difference_merges_back, 0, COUNT(strategic));
    tcase_add_test(tcase, copies_cannot_double_a_document_without_end);
    tcase_add_test(tcase, an_apply_withdraws_only_its_own);
}
