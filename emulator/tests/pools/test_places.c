/* Hosts, sub-blocks and blocks, and what the clouds show of them. */
#include "pools/capacity.h"
#include "pools/places.h"
#include "tests/harness.h"

#define POOLS "{loc}/clusters/c/nodePools"
#define GOOGLE(name) "cloud.google.com/" name

static struct call *call;

/* Blocks of two sub-blocks of four hosts. */
static void start(const char *free)
{
    call = test_call("aks", "t");
    conditions_set(test_emulator, "places",
                   json_build("[{nodes_per_subblock: 4, subblocks_per_block: 2, free: %p}]", json_parse_own(free)));
}

static struct pool *resize(const char *name, enum reach reach, const char *group, int count)
{
    struct pool *pool = pool_open(call, text_printf("c/%s", name));

    pool->machine = "m";
    pool->region = "r";
    pool->reach = reach;
    pool->placement_group = group;
    pool->count = count;
    pool_scale(call, pool, LIMIT_ALL);
    pool_save(call, pool);
    return pool_find(call, pool->id);
}

/* Each instance as SUBBLOCK.SLOT. */
static const char *hosts(const struct pool *pool)
{
    struct instances instances = instances_list(pool);
    struct strings parts = {0};

    for (size_t i = 0; i < instances.count; i++) {
        struct position at = place_of(pool, &instances.items[i]);

        strings_add(&parts, text_printf("%d.%d", at.subblock, at.slot));
    }
    return strings_join(parts, " ");
}

#define assert_hosts(pool, wanted) ck_assert_str_eq(hosts(pool), wanted)

START_TEST(a_node_keeps_its_place_while_others_come_and_go)
{
    start(NULL);

    struct pool *a = resize("a", REACH_ANY, NULL, 3);
    assert_hosts(resize("b", REACH_ANY, NULL, 2), "0.3 1.0");
    instances_remove(a, 1);
    pool_save(call, a);
    assert_hosts(a, "0.0 0.2");
    assert_hosts(resize("b", REACH_ANY, NULL, 4), "0.3 1.0 0.1 1.1");
    pool_delete(call, "c/a");
    conditions_set(test_emulator, "places", json_new_array());
    assert_hosts(resize("b", REACH_ANY, NULL, 7), "0.3 1.0 0.1 1.1 0.0 0.2 1.2");
    pool_delete(call, "c/b");
    ck_assert_int_eq(document_count(call, FLOOR_KIND, ""), 0);
}
END_TEST

START_TEST(a_group_has_room_to_grow_until_its_domain_is_full)
{
    start(NULL);
    resize("before", REACH_ANY, NULL, 1);
    assert_hosts(resize("a", REACH_SUBBLOCK, "g", 1), "1.0");
    assert_hosts(resize("others", REACH_ANY, NULL, 4), "0.1 0.2 0.3 2.0");
    assert_hosts(resize("b", REACH_SUBBLOCK, "g", 2), "1.1 1.2");
    assert_hosts(resize("a", REACH_SUBBLOCK, "g", 3), "1.0 1.3");
    assert_hosts(resize("wide", REACH_BLOCK, NULL, 9), "4.0 4.1 4.2 4.3 5.0 5.1 5.2 5.3");
    assert_hosts(resize("near", REACH_NEAR, NULL, 2), "6.0 6.1");
    ck_assert_int_eq(instances_count(resize("near", REACH_NEAR, NULL, 20), NULL), 20);
}
END_TEST

START_TEST(scattered_hosts_serve_loose_pools_only)
{
    start("[1, 2, 0, 3]");
    assert_hosts(resize("rack", REACH_SUBBLOCK, NULL, 4), "");
    assert_hosts(resize("near", REACH_NEAR, NULL, 4), "");
    assert_hosts(resize("rack", REACH_SUBBLOCK, NULL, 2), "1.0 1.1");
    assert_hosts(resize("loose", REACH_ANY, NULL, 5), "0.0 3.0 3.1 3.2");
}
END_TEST

START_TEST(a_spare_node_moves_into_its_rack_when_there_is_room)
{
    start(NULL);

    struct pool *pool = resize("a", REACH_SUBBLOCK, NULL, 4);
    ck_assert_ptr_null(pool_grow(call, pool, "", 1, NULL, LIMIT_ALL));
    pool_save(call, pool);
    assert_hosts(pool, "0.0 0.1 0.2 0.3 1.0");
    instances_remove(pool, 2);
    pool_save(call, pool);
    assert_hosts(pool, "0.0 0.1 0.3 0.2");
}
END_TEST

START_TEST(no_two_nodes_share_a_host_and_none_moves)
{
    struct random *random = random_from("places");
    struct map first_seen = {0};

    start(_i == 0 ? NULL : "3");
    for (int step = 0; step < 150; step++) {
        int chosen = random_below(random, 6);
        struct pool *changed = resize(text_int(chosen), (enum reach)(chosen % 4), NULL, random_below(random, 12));
        struct map taken = {0};

        instances_remove(changed, changed->next_ordinal - 1 - random_below(random, 8));
        pool_save(call, changed);
        POOLS_EACH (pool, pools_list(test_emulator, "t", "")) {
            struct instances instances = instances_list(pool);

            for (size_t i = 0; i < instances.count; i++) {
                const char *node = text_printf("%s %d", pool->id, instances.items[i].ordinal);
                const char *host = place_id(place_of(pool, &instances.items[i]), LEVEL_HOST);

                if (map_get(&first_seen, node) == NULL)
                    map_put(&first_seen, node, text_copy(host));
                if (!map_add(&taken, host) || !text_equal(map_get(&first_seen, node), host))
                    ck_abort_msg("%s at step %d", node, step);
            }
        }
    }
    ck_assert_int_gt(first_seen.count, 100);
}
END_TEST

START_TEST(a_large_pool_stores_no_more_than_a_small_one)
{
    start(NULL);

    struct pool *pool = resize("a", REACH_NEAR, NULL, POOL_MAX_INSTANCES);
    ck_assert_str_eq(json_print(json_get(json_parse_own(json_print(plots_write(pool->plots))), "0.lots")),
                     "[[0,0,100000]]");
    assert_json(document_list(call, FLOOR_KIND, ""), "[{\"taken\": [[0, 100000]]}]");
}
END_TEST

static void add_pool(const char *name, const char *machine, const char *zone, int count, const char *placement)
{
    test_ok("POST", POOLS,
            json_print(json_build("{nodePool: {name: %s, initialNodeCount: %d, locations: [%s], "
                                  "config: {machineType: %s}, placementPolicy: %p}}",
                                  name, count, zone, machine, json_parse_own(placement))));
}

static const cJSON *nodes_of(const char *pool)
{
    return json_get(test_ok("GET", text_printf("/_drypool/nodes?pool=%s", pool), NULL), "items");
}

static const char *label(const cJSON *node, const char *key)
{
    return json_as_text(json_member(json_get(node, "metadata.labels"), key));
}

/* How many of the pool's nodes share each value of the label, sorted as text. */
static const char *shares(const char *pool, const char *key)
{
    cJSON *counts = json_new_object();
    struct strings sizes = {0};

    JSON_EACH (node, nodes_of(pool)) {
        const char *value = label(node, key);

        if (value != NULL)
            json_put(counts, value, cJSON_CreateNumber(json_int(json_member(counts, value), "", 0) + 1));
    }
    JSON_EACH (count, counts)
        strings_add(&sizes, json_as_text(count));
    strings_sort(&sizes);
    return strings_join(sizes, " ");
}

START_TEST(racks_agree_in_labels_cliques_and_compute)
{
    test_setup("gke", "cluster");
    add_pool("x", "a4x-highgpu-4g", "us-central1-a", 20, NULL);
    add_pool("h", "a3-highgpu-8g", "us-central1-a", 100, NULL);
    ck_assert_str_eq(shares("x", GOOGLE("gce-topology-subblock")), "18 2");
    ck_assert_str_eq(shares("h", GOOGLE("gce-topology-subblock")), "32 32 32 4");
    ck_assert_str_eq(shares("h", GOOGLE("gce-topology-block")), "100");

    const cJSON *machines = json_get(
        test_ok("GET", "https://compute.googleapis.com/compute/v1/projects/p-{id}/zones/us-central1-a/instances", NULL),
        "items");
    JSON_EACH (node, nodes_of("x")) {
        assert_json(json_get(json_find(machines, "name", json_string(node, "metadata.name")),
                             "resourceStatus.physicalHostTopology"),
                    json_print(json_build(
                        "{block: %s, subblock: %s, host: %s}", label(node, GOOGLE("gce-topology-block")),
                        label(node, GOOGLE("gce-topology-subblock")), label(node, GOOGLE("gce-topology-host")))));
    }

    const struct pool *pool = pool_find(test_call("gke", "p-" TEST_ID), "us-central1-a/c/x");
    const struct instance *items = instances_list(pool).items;
    ck_assert_str_eq(place_clique(pool, &items[0]), place_clique(pool, &items[17]));
    ck_assert_str_ne(place_clique(pool, &items[17]), place_clique(pool, &items[18]));
}
END_TEST

START_TEST(slices_are_made_of_whole_parts)
{
    test_setup("gke", "cluster");
    add_pool("small", "ct6e-standard-4t", "us-central1-b", 2, "{\"tpuTopology\": \"2x4\"}");
    add_pool("large", "ct6e-standard-4t", "us-central1-b", 8, "{\"tpuTopology\": \"4x8\"}");
    ck_assert_str_eq(shares("small", GOOGLE("gke-tpu-slice-4x4-id")), "");
    ck_assert_str_eq(shares("large", GOOGLE("gke-tpu-slice-2x4-id")), "2 2 2 2");
    ck_assert_str_eq(shares("large", GOOGLE("gke-tpu-slice-4x4-id")), "4 4");
    ck_assert_str_eq(shares("large", GOOGLE("gke-tpu-slice-4x8-id")), "8");

    conditions_set(test_emulator, "places", json_build("[{machine: 'tpu7x-*', free: [16, 15, 16, 15]}]"));
    test_ok(
        "POST", "{region}/resourcePolicies",
        "{\"name\": \"w\", \"workloadPolicy\": {\"type\": \"HIGH_THROUGHPUT\", \"acceleratorTopology\": \"4x4x8\"}}");
    add_pool("cubes", "tpu7x-standard-4t", "us-central1-c", 32, "{\"policyName\": \"w\"}");
    add_pool("waits", "tpu7x-standard-4t", "us-central1-c", 32, "{\"policyName\": \"w\"}");
    ck_assert_str_eq(shares("cubes", GOOGLE("gke-tpu-partition-4x4x4-id")), "16 16");
    ck_assert_str_eq(shares("cubes", GOOGLE("gce-topology-block")), "32");
    ck_assert_int_eq(json_count(nodes_of("waits")), 0);
    conditions_set(test_emulator, "places", json_new_array());
    ck_assert_str_eq(shares("waits", GOOGLE("gke-tpu-partition-4x4x4-id")), "16 16");
}
END_TEST

START_TEST(network_layers_agree_with_ec2)
{
    test_setup("eks", "cluster");
    for (int i = 0; i < 2; i++) {
        test_ok(
            "POST", "{groups}",
            text_printf("{\"nodegroupName\": \"g%d\", \"nodeRole\": \"{node_role}\", \"subnets\": [\"{subnet_a}\"], "
                        "\"instanceTypes\": [\"p5.48xlarge\"], \"amiType\": \"AL2023_x86_64_NVIDIA\", "
                        "\"scalingConfig\": {\"minSize\": 0, \"desiredSize\": 20, \"maxSize\": 20}}",
                        i));
    }
    ck_assert_str_eq(shares("g1", "topology.k8s.aws/network-node-layer-3"), "12 8");

    const cJSON *node = json_first(nodes_of("g1"));
    const char *answer = test_send("POST", "{ec2}",
                                   text_printf("Action=DescribeInstanceTopology&Version=2016-11-15&InstanceId.1=%s",
                                               text_tail(json_string(node, "spec.providerID"), '/')))
                             ->body;
    const char *layers = text_printf("<networkNodeSet><item>%s</item><item>%s</item><item>%s</item></networkNodeSet>",
                                     label(node, "topology.k8s.aws/network-node-layer-1"),
                                     label(node, "topology.k8s.aws/network-node-layer-2"),
                                     label(node, "topology.k8s.aws/network-node-layer-3"));
    ck_assert_msg(text_contains(answer, layers), "%s", answer);
}
END_TEST

START_TEST(existing_pools_stand_in_the_places_of_their_scenario)
{
    test_ok("POST", "/_drypool/scenarios",
            "places: [{machine: a3-*, nodes_per_subblock: 4, free: [1, 2]}]\n"
            "existing: [{cloud: gke, kind: cluster, name: c, zone: us-central1-a},\n"
            "  {cloud: gke, kind: pool, name: p, cluster: c, zone: us-central1-a, machine: a3-highgpu-8g, count: 3}]");

    const cJSON *floor = json_get(test_ok("GET", "/_drypool/places?pool=p", NULL), "floors.0");
    ck_assert_int_eq(json_int(floor, "nodes_per_subblock", 0), 4);
    ck_assert_int_eq(json_count(json_get(floor, "blocks.0.subblocks.1.nodes")), 2);
}
END_TEST

TEST_SUITE(places)
{
    tcase_add_test(tcase, existing_pools_stand_in_the_places_of_their_scenario);
    tcase_add_test(tcase, a_node_keeps_its_place_while_others_come_and_go);
    tcase_add_test(tcase, a_group_has_room_to_grow_until_its_domain_is_full);
    tcase_add_test(tcase, scattered_hosts_serve_loose_pools_only);
    tcase_add_test(tcase, a_spare_node_moves_into_its_rack_when_there_is_room);
    tcase_add_loop_test(tcase, no_two_nodes_share_a_host_and_none_moves, 0, 2);
    tcase_add_test(tcase, a_large_pool_stores_no_more_than_a_small_one);
    tcase_add_test(tcase, racks_agree_in_labels_cliques_and_compute);
    tcase_add_test(tcase, slices_are_made_of_whole_parts);
    tcase_add_test(tcase, network_layers_agree_with_ec2);
}
