/* AKS nodes against dumps of real ones, and the whole catalog against the rules. */
#include <stdlib.h>

#include "pools/catalog.h"
#include "tests/harness.h"

static const cJSON *node_of(const char *properties)
{
    test_setup("aks", "cluster");
    test_ok("PUT", "{pools}/p", text_printf("{\"properties\":{%s}}", properties));
    return json_get(test_ok("GET", "/_drypool/nodes?cluster=aks-{id}&pool=p", NULL), "items.0");
}

static long long kibibytes(const cJSON *node, const char *path)
{
    return strtoll(text_or(json_string(node, path), "0"), NULL, 10);
}

static const struct {
    const char *properties, *want;
    long long capacity_ki, allocatable_ki;
} real_nodes[] = {
    {"\"vmSize\":\"Standard_NC4as_T4_v3\",\"scaleSetPriority\":\"Spot\",\"osDiskSizeGB\":128",
     "{\"metadata\":{\"name\":\"/^aks-p-\\\\d{8}-vmss000000$/\",\"labels\":{\"accelerator\":\"nvidia\",\"kubernetes.azure.com/accelerator\":\"nvidia\"}},"
     "\"spec\":{\"taints\":[{\"key\":\"kubernetes.azure.com/scalesetpriority\"}]},"
     "\"status\":{\"capacity\":{\"cpu\":\"4\",\"ephemeral-storage\":\"129886128Ki\"},"
     "\"allocatable\":{\"cpu\":\"3860m\",\"pods\":\"250\",\"nvidia.com/gpu\":\"<absent>\"}}}",
     28740840, 23467240},
    {"\"vmSize\":\"Standard_D2as_v4\",\"maxPods\":110",
     "{\"status\":{\"allocatable\":{\"cpu\":\"1900m\",\"ephemeral-storage\":\"119703055367\",\"pods\":\"110\"}}}",
     8129936, 5930384},
    {"\"vmSize\":\"Standard_HB120-96rs_v3\",\"maxPods\":110,\"osDiskSizeGB\":128",
     "{\"status\":{\"capacity\":{\"cpu\":\"96\"}}}", 470535040, 468128640},
};

START_TEST(nodes_match_real_ones)
{
    const cJSON *node = node_of(real_nodes[_i].properties);
    long long capacity = kibibytes(node, "status.capacity.memory");

    assert_json(node, real_nodes[_i].want);
    ck_assert_int_eq(capacity - kibibytes(node, "status.allocatable.memory"),
                     real_nodes[_i].capacity_ki - real_nodes[_i].allocatable_ki);
    ck_assert_int_lt(llabs(capacity - real_nodes[_i].capacity_ki), capacity / 20);
}
END_TEST

START_TEST(eight_a100s_in_sevenths_are_56_devices)
{
    const char *name = _i == 0 ? "nvidia.com/gpu" : "nvidia.com/mig-1g.5gb";
    const cJSON *node =
        node_of(text_printf("\"vmSize\":\"Standard_ND96asr_v4\",\"gpuInstanceProfile\":\"MIG1g\","
                            "\"gpuProfile\":{\"nvidia\":{\"managementMode\":\"Managed\",\"migStrategy\":\"%s\"}}",
                            _i == 0 ? "Single" : "Mixed"));

    assert_json(json_get(node, "status.allocatable"), text_printf("{\"%s\":\"56\"}", name));
}
END_TEST

START_TEST(every_size_makes_a_pool_and_takes_mig_only_if_it_can)
{
    struct strings sizes = catalog_machine_names(test_call("aks", NULL));
    int number = 0;

    test_setup("aks", "cluster");
    STRINGS_EACH (size, sizes) {
        struct arena scratch = {0};
        struct arena *outer = arena_enter(&scratch);
        const cJSON *gpu = json_get(catalog_machine(test_call("aks", NULL), size)->facts, "accelerator");
        const char *url = text_printf("{pools}/p%d", number++);
        const char *start =
            text_printf("{\"properties\":{\"vmSize\":\"%s\",\"gpuProfile\":{\"driver\":\"None\"}", size);
        bool cannot = gpu == NULL || cJSON_IsFalse(json_get(gpu, "aks_mig"));

        ck_assert_str_eq(
            test_verdict(test_send("PUT", url, text_printf("%s,\"gpuInstanceProfile\":\"MIG2g\"}}", start))),
            cannot ? "aks.mig.unsupported-size" : "accepted");
        test_ok("PUT", url, text_printf("%s}}", start));
        test_ok("DELETE", url, NULL);
        arena_enter(outer);
        arena_release(&scratch);
    }
    ck_assert_int_gt(number, 1800);
}
END_TEST

TEST_SUITE(aks_nodes)
{
    tcase_add_loop_test(tcase, nodes_match_real_ones, 0, COUNT(real_nodes));
    tcase_add_loop_test(tcase, eight_a100s_in_sevenths_are_56_devices, 0, 2);
    tcase_add_test(tcase, every_size_makes_a_pool_and_takes_mig_only_if_it_can);
}
