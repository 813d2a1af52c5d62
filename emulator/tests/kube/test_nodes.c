/* The Node model and watches, on a cloud that adds nothing of its own. */
#include <limits.h>
#include <string.h>

#include "gpu/devices_json.h"
#include "kube/node_object.h"
#include "kube/table.h"
#include "pools/cluster.h"
#include "serve/dispatch.h"
#include "serve/journal.h"
#include "tests/harness.h"

#define NODES "https://cluster/api/v1/nodes"
#define DAEMON_SETS "https://cluster/apis/apps/v1/namespaces/default/daemonsets"

static struct call *plain_call(void)
{
    static const struct cloud plain = {.name = "plain"};

    return call_new(test_emulator, &plain, "t");
}

static void save(struct pool *pool)
{
    transaction_begin(test_emulator);
    cluster_save(plain_call(), (struct cluster){"c", "c", "r", "1.34", "cluster"});
    pool_join(plain_call(), pool);
    pool_save(plain_call(), pool);
    ck_assert(transaction_commit(test_emulator) == OK);
}

/* Its nodes are gpu-0, gpu-1 and so on, each with two GPUs. */
static struct pool *add_pool(int count)
{
    struct pool *pool = pool_open(plain_call(), "c/gpu");

    pool->name = "gpu";
    pool->cluster_id = "c";
    pool->devices = gpu_devices_read(json_build("{accelerators: [{device: 'a100-40gb', count: 2}]}"));
    instances_add(plain_call(), pool, "z", count, NULL);
    save(pool);
    return pool;
}

static const struct {
    const char *image; /* Of the DaemonSet; NULL for the scenario's plugins. */
    const char *strategy;
    const char *profile;
    int instances;
    int clients;
    const char *driver;
    const char *want;
} offers[] = {
    {NULL, NULL, NULL, 0, 0, "default", "nvidia.com/gpu=2"},
    {NULL, NULL, "1g.5gb", 7, 3, "default", "nvidia.com/gpu=42"},
    {NULL, "mixed", "1g.5gb+me", 1, 0, "default", "nvidia.com/mig-1g.5gb.me=2"},
    {NULL, "mixed", NULL, 0, 0, "default", "nvidia.com/gpu=2"},
    {NULL, NULL, NULL, 0, 0, "none", ""},
    {"nvcr.io/nvidia/k8s-device-plugin", NULL, "1g.5gb", 7, 0, "default", "nvidia.com/gpu=2"},
    {"nvcr.io/nvidia/k8s-device-plugin", "single", "1g.5gb", 7, 0, "default", "nvidia.com/gpu=14"},
    {"nvcr.io/nvidia/k8s-device-plugin", "mixed", "3g.20gb", 2, 0, "default", "nvidia.com/mig-3g.20gb=4"},
    {"rocm/k8s-device-plugin", NULL, NULL, 0, 0, "default", ""},
    {"nginx", NULL, NULL, 0, 0, "default", ""},
};

static const char *devices_of(const struct pool *pool)
{
    struct strings devices = {0};

    JSON_EACH (resource, json_get(node_objects_of_pool(plain_call(), pool), "0.status.allocatable")) {
        if (text_contains(resource->string, "/"))
            strings_add(&devices, text_printf("%s=%s", resource->string, resource->valuestring));
    }
    return strings_join(devices, ",");
}

static void install(const char *collection, const char *image, const char *strategy)
{
    test_ok("POST", collection,
            json_print(json_build("{metadata: {generateName: 'p'}, spec: {template: {spec: {containers: "
                                  "[{image: %s, env: [{name: 'MIG_STRATEGY', value: %s}]}]}}}}",
                                  image, strategy)));
}

START_TEST(devices_follow_the_plugin)
{
    struct pool *pool = add_pool(1);
    struct gpu_request request = {.driver = gpu_driver_named(offers[_i].driver)};
    struct gpu_ask *ask = gpu_request_add(&request, *pool_accelerator(pool));

    if (offers[_i].profile != NULL)
        gpu_ask_mig(ask, offers[_i].profile, offers[_i].instances);
    if (offers[_i].clients > 0)
        ask->sharing = (struct gpu_sharing){SHARING_TIME, offers[_i].clients};
    ck_assert_ptr_null(gpu_resolve(request, &pool->devices));
    if (offers[_i].image != NULL)
        install(DAEMON_SETS, offers[_i].image, offers[_i].strategy);
    else
        conditions_set(test_emulator, "nodes",
                       json_build("[{device_plugins: true, mig_strategy: %s}]", offers[_i].strategy));
    ck_assert_str_eq(devices_of(pool), offers[_i].want);
}
END_TEST

START_TEST(the_operator_brings_a_missing_driver)
{
    struct pool *pool = add_pool(1);

    pool->devices.driver = GPU_DRIVER_NONE;
    install(DAEMON_SETS, "nvcr.io/nvidia/k8s-device-plugin", NULL);
    ck_assert_str_eq(devices_of(pool), "");
    install("https://cluster/apis/apps/v1/namespaces/default/deployments", "nvcr.io/nvidia/gpu-operator:v25", NULL);
    ck_assert_str_eq(devices_of(pool), "nvidia.com/gpu=2");
}
END_TEST

START_TEST(the_others_keep_their_identity_when_one_goes)
{
    struct pool *pool = add_pool(3);
    const cJSON *before = test_ok("GET", NODES, NULL);

    instances_remove(pool, 1);
    save(pool);
    ck_assert(json_equal(json_get(test_ok("GET", NODES, NULL), "items"),
                         json_build("[%p, %p]", json_get(before, "items.0"), json_get(before, "items.2"))));
}
END_TEST

static struct stream *watch(const char *parameters)
{
    struct stream *stream = test_send("GET", text_printf(NODES "?watch=1&%s", parameters), NULL)->stream;

    ck_assert_ptr_nonnull(stream);
    return stream;
}

static const char *news(struct stream *stream)
{
    struct buffer out = {0};
    struct strings events = {0};

    ck_assert(stream->pull(stream, &out));

    struct strings lines = strings_split(text_trim(out.data), '\n');
    STRINGS_EACH (line, lines) {
        const cJSON *event = json_parse_own(line);

        strings_add(&events,
                    text_printf("%s %s", json_string(event, "type"), json_string(event, "object.metadata.name")));
    }
    return strings_join(events, ", ");
}

static void relabel(const char *name, const char *value)
{
    const char *url = text_printf(NODES "/%s", name);
    cJSON *node = test_ok("GET", url, NULL);

    json_set_string(node, "metadata.labels.team", value);
    test_ok("PUT", url, json_print(node));
}

START_TEST(a_watch_tells_each_change_once)
{
    struct pool *pool = add_pool(2);
    const char *version = json_string(test_ok("GET", NODES, NULL), "metadata.resourceVersion");

    relabel("gpu-1", "a");
    instances_add(plain_call(), pool, "z", 1, NULL);
    save(pool);

    struct stream *stream = watch(text_printf("resourceVersion=%s", version));
    ck_assert_str_eq(news(stream), "MODIFIED gpu-1, ADDED gpu-2");
    ck_assert_str_eq(news(stream), "");
    instances_remove(pool, 0);
    save(pool);
    ck_assert_str_eq(news(stream), "DELETED gpu-0");
    pool->version = "1.35.0";
    save(pool);
    ck_assert_str_eq(news(stream), "MODIFIED gpu-1, MODIFIED gpu-2");
    stream->close(stream);
}
END_TEST

START_TEST(a_node_enters_and_leaves_a_selector)
{
    add_pool(2);

    struct stream *stream = watch("labelSelector=team%3Da");
    ck_assert_str_eq(news(stream), "");
    relabel("gpu-0", "a");
    ck_assert_str_eq(news(stream), "ADDED gpu-0");
    relabel("gpu-0", "b");
    ck_assert_str_eq(news(stream), "DELETED gpu-0");
    stream->close(stream);
}
END_TEST

static const char *first_version(struct stream *stream)
{
    struct buffer out = {0};

    ck_assert(stream->pull(stream, &out));
    stream->close(stream);
    return json_string(json_parse_own(text_head(out.data, '\n')), "object.metadata.resourceVersion");
}

static const char *news_since(const char *version, const char *selector)
{
    struct stream *stream = watch(text_printf("resourceVersion=%s&labelSelector=%s", version, selector));
    const char *events = news(stream);

    stream->close(stream);
    return events;
}

static const char *listed_version(void)
{
    return json_string(test_ok("GET", NODES, NULL), "metadata.resourceVersion");
}

START_TEST(a_watch_resumes_after_any_event)
{
    struct pool *pool = add_pool(2);
    const char *version = listed_version();
    const char *rest = "MODIFIED gpu-1, DELETED gpu-0, ADDED gpu-2, ADDED gpu-3, ADDED gpu-4, MODIFIED gpu-2";

    relabel("gpu-1", "a");
    instances_remove(pool, 0);
    instances_add(plain_call(), pool, "z", 3, NULL);
    save(pool);
    relabel("gpu-2", "a");
    for (; rest != NULL; rest = text_after(strchr(rest, ','), ", ")) {
        ck_assert_str_eq(news_since(version, ""), rest);
        version = first_version(watch(text_printf("resourceVersion=%s", version)));
    }
    ck_assert_str_eq(news_since(version, ""), "");
}
END_TEST

START_TEST(a_resumed_watch_hears_only_of_what_it_selects)
{
    add_pool(3);
    relabel("gpu-0", "a");

    const char *version = listed_version();
    relabel("gpu-2", "b");
    ck_assert_str_eq(news_since(version, "team%3Da"), "");
    relabel("gpu-1", "a");
    relabel("gpu-0", "b");
    ck_assert_str_eq(news_since(version, "team%3Da"), "ADDED gpu-1, DELETED gpu-0");
}
END_TEST

START_TEST(a_removal_that_nobody_saw_expires_earlier_versions)
{
    struct pool *pool = add_pool(2);
    const char *version = json_string(test_ok("GET", NODES "/gpu-1", NULL), "metadata.resourceVersion");

    instances_remove(pool, 0);
    save(pool);
    ck_assert_str_eq(test_verdict(test_send("GET", text_printf(NODES "?watch=1&resourceVersion=%s", version), NULL)),
                     "kube.watch.expired");
}
END_TEST

START_TEST(a_watch_sleeps_until_its_nodes_may_change)
{
    conditions_set(test_emulator, "nodes", json_build("[{ready_after: '1h'}]"));
    add_pool(1);

    struct stream *stream = watch("");
    struct topic *topic = stream->topic;
    ck_assert_str_eq(news(stream), "ADDED gpu-0");
    topic->look(topic);
    document_put(plain_call(), POOL_SPENT_KIND, "other/gpu", json_new_object());
    ck_assert(transaction_commit(test_emulator) == OK);
    ck_assert_int_eq(topic->due, LLONG_MAX);

    test_ok("POST", "/_drypool/clock/advance", "{\"by\": \"1h\"}");
    ck_assert_int_lt(topic->due, LLONG_MAX);
    ck_assert(topic->look(topic));
    ck_assert_str_eq(news(stream), "MODIFIED gpu-0");
    ck_assert_int_eq(topic->due, LLONG_MAX);

    conditions_set(test_emulator, "nodes", json_build("[{hold: 'unregistered'}]"));
    ck_assert(topic->due < LLONG_MAX && topic->look(topic));
    ck_assert_str_eq(news(stream), "DELETED gpu-0");
    stream->close(stream);
}
END_TEST

START_TEST(a_large_watch_comes_in_bounded_batches)
{
    size_t events = 0;

    add_pool(300);

    struct stream *stream = watch("");
    for (size_t batch; (batch = strings_split(news(stream), ',').count) > 0; events += batch)
        ck_assert_uint_lt(batch, 200);
    ck_assert_uint_eq(events, 300);
    stream->close(stream);
}
END_TEST

START_TEST(a_watch_ends_with_its_cluster)
{
    add_pool(1);

    struct stream *stream = watch("");
    cluster_delete(plain_call(), "c");
    ck_assert(transaction_commit(test_emulator) == OK);
    ck_assert(!stream->pull(stream, &(struct buffer){0}));
    stream->close(stream);
}
END_TEST

START_TEST(edits_do_not_pass_to_a_later_node_of_the_same_name)
{
    struct pool *pool = add_pool(1);

    relabel("gpu-0", "a");
    pool->created++;
    save(pool);
    ck_assert(!json_has(test_ok("GET", NODES "/gpu-0", NULL), "metadata.labels.team"));
}
END_TEST

static const struct {
    const char *taint;
    const char *term;
    bool admitted;
} placements[] = {
    {"node.kubernetes.io/unreachable", NULL, true},
    {"node.kubernetes.io/lifecycle", NULL, false},
    {NULL, "{\"matchFields\": [{\"key\": \"metadata.name\", \"operator\": \"In\", \"values\": [\"n\"]}]}", true},
    {NULL, "{}", false},
};

START_TEST(a_daemon_set_goes_where_its_controller_would_put_it)
{
    struct placement node = {"n"};
    const cJSON *pod = json_build(
        "{affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [%p]}}}}",
        json_parse_own(placements[_i].term));

    if (placements[_i].taint != NULL)
        node.taints = json_build("[{key: %s, effect: 'NoSchedule'}]", placements[_i].taint);
    ck_assert(placement_admits(node, pod) == placements[_i].admitted);
}
END_TEST

START_TEST(the_journal_redacts_what_the_delete_of_a_collection_answers)
{
    const char *maps = "https://cluster/api/v1/namespaces/default/configmaps";

    add_pool(1);
    test_ok("POST", maps, "{\"metadata\": {\"name\": \"m\"}, \"data\": {\"password\": \"hunter22\", \"user\": \"u\"}}");
    assert_json(test_ok("DELETE", maps, NULL), "{\"items\": [{\"data\": {\"password\": \"hunter22\"}}]}");
    assert_json(json_parse_own(journal_entry(test_emulator->journal, journal_last_seq(test_emulator->journal))),
                "{\"reply\": {\"items\": [{\"data\": {\"password\": \"<redacted>\", \"user\": \"u\"}}]}}");
}
END_TEST

START_TEST(ages_read_as_in_kubectl)
{
    ck_assert_str_eq(table_age(119 * SECOND), "119s");
    ck_assert_str_eq(table_age(330 * SECOND), "5m30s");
    ck_assert_str_eq(table_age(3 * HOUR), "3h");
    ck_assert_str_eq(table_age(50 * HOUR), "2d2h");
    ck_assert_str_eq(table_age(4000 * DAY), "10y");
}
END_TEST

TEST_SUITE(nodes)
{
    tcase_add_loop_test(tcase, devices_follow_the_plugin, 0, COUNT(offers));
    tcase_add_test(tcase, the_operator_brings_a_missing_driver);
    tcase_add_test(tcase, the_others_keep_their_identity_when_one_goes);
    tcase_add_test(tcase, a_watch_tells_each_change_once);
    tcase_add_test(tcase, a_node_enters_and_leaves_a_selector);
    tcase_add_test(tcase, a_watch_resumes_after_any_event);
    tcase_add_test(tcase, a_resumed_watch_hears_only_of_what_it_selects);
    tcase_add_test(tcase, a_removal_that_nobody_saw_expires_earlier_versions);
    tcase_add_test(tcase, a_watch_sleeps_until_its_nodes_may_change);
    tcase_add_test(tcase, a_large_watch_comes_in_bounded_batches);
    tcase_add_test(tcase, a_watch_ends_with_its_cluster);
    tcase_add_test(tcase, edits_do_not_pass_to_a_later_node_of_the_same_name);
    tcase_add_loop_test(tcase, a_daemon_set_goes_where_its_controller_would_put_it, 0, COUNT(placements));
    tcase_add_test(tcase, the_journal_redacts_what_the_delete_of_a_collection_answers);
    tcase_add_test(tcase, ages_read_as_in_kubectl);
}
