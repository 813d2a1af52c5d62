/* No two nodes of a cluster share an address, however its pools come, grow and go. */
#include "base/cidr.h"
#include "base/map.h"
#include "tests/harness.h"

#define GKE_POOLS "{loc}/clusters/c/nodePools"

static const cJSON *all_nodes(void)
{
    return json_get(client_control(&test_client, "GET", "nodes", NULL), "items");
}

static void note(struct map *holders, const char *address, const char *node)
{
    ck_assert_msg(map_get(holders, address) == NULL, "%s and %s have %s", (char *)map_get(holders, address), node,
                  address);
    map_put(holders, address, (void *)node);
}

/* {node's name: its addresses}. Pod blocks count by their /26, so that blocks of two sizes are compared. */
static cJSON *unique_addresses(int nodes)
{
    const cJSON *items = all_nodes();
    cJSON *by_node = json_new_object();
    struct map holders = {0};

    ck_assert_int_eq(json_count(items), nodes);
    JSON_EACH (node, items) {
        const char *name = json_string(node, "metadata.name");
        struct cidr pods = {0, 32};

        JSON_EACH (address, json_get(node, "status.addresses"))
            note(&holders, json_string(address, "address"), name);
        cidr_parse(json_string(node, "spec.podCIDR"), &pods);
        ck_assert_uint_eq(pods.address % cidr_size(pods), 0);
        for (uint32_t offset = 0; pods.prefix < 32 && offset < cidr_size(pods); offset += 64)
            note(&holders, cidr_host(pods, offset), name);
        json_add(by_node, name,
                 json_build("[%p, %p]", json_get(node, "status.addresses"), json_get(node, "spec.podCIDR")));
    }
    return by_node;
}

static void add_gke_pool(const char *name, int count, int pods)
{
    test_ok(
        "POST", GKE_POOLS,
        json_print(json_build("{nodePool: {name: %s, initialNodeCount: %d, maxPodsConstraint: {maxPodsPerNode: %d}}}",
                              name, count, pods)));
}

START_TEST(gke_nodes_fill_a_range_and_keep_their_addresses)
{
    test_setup("gke", "cluster");

    int given = json_count(all_nodes());
    for (int i = 0; i < 6; i++)
        add_gke_pool(text_printf("p%d", i), 40, i % 2 == 0 ? 110 : 32);

    /* With that, each of the 254 public addresses is taken. */
    add_gke_pool("last", 14 - given, 110);
    const cJSON *before = unique_addresses(254);

    test_ok("DELETE", GKE_POOLS "/p0", NULL);
    test_ok("POST", GKE_POOLS "/p1:setSize", "{\"nodeCount\": 10}");
    test_ok("POST", GKE_POOLS "/p2:setSize", "{\"nodeCount\": 110}");

    int kept = 0;
    JSON_EACH (node, unique_addresses(254))
        kept += json_equal(node, json_member(before, node->string));
    ck_assert_int_eq(kept, 254 - 70);
}
END_TEST

/* Each starts at one of a thousand places, so some of these meet. */
START_TEST(aks_pools_step_over_each_other)
{
    test_setup("aks", "cluster");

    int given = json_count(all_nodes());
    for (int i = 0; i < 90; i++)
        test_ok("PUT", text_printf("{pools}/p%d?{v}", i),
                "{\"properties\": {\"count\": 1, \"vmSize\": \"Standard_D4s_v3\"}}");
    unique_addresses(given + 90);
}
END_TEST

TEST_SUITE(addresses)
{
    tcase_add_test(tcase, gke_nodes_fill_a_range_and_keep_their_addresses);
    tcase_add_test(tcase, aks_pools_step_over_each_other);
}
