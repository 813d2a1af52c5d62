/* GKE's nodes against real ones, and what cases cannot express. */
#include <stdlib.h>

#include "base/codec.h"
#include "base/map.h"
#include "google/offers.h"
#include "google/proto.h"
#include "kube/node_object.h"
#include "pools/catalog.h"
#include "serve/dispatch.h"
#include "tests/harness.h"
#include "wire/fixture.h"

#define POOLS "{loc}/clusters/c/nodePools"

static cJSON *nodes(void)
{
    test_ok("GET", POOLS "/p", NULL); /* Ends the last operation. */

    struct call *call = test_call("gke", "p-" TEST_ID);
    return node_objects_of_pool(call, pool_find(call, "us-central1-a/c/p"));
}

/* `members` are those of the pool beside its name and count. */
static cJSON *node_of(const char *members)
{
    test_ok("POST", POOLS, text_printf("{\"nodePool\": {\"name\": \"p\", \"initialNodeCount\": 1, %s}}", members));
    return json_first(nodes());
}

static long long memory_ki(const cJSON *node, const char *map)
{
    return strtoll(json_string(node, text_printf("status.%s.memory", map)), NULL, 10);
}

/* A kernel leaves a little more or less with each boot, but what is held back is exact. */
static void assert_memory(const cJSON *node, long long capacity, long long allocatable)
{
    ck_assert_int_eq(memory_ki(node, "capacity") - memory_ki(node, "allocatable"), capacity - allocatable);
    ck_assert_int_lt(llabs(memory_ki(node, "capacity") - capacity), capacity / 500);
}

/* The next two are nodes of github.com/converged-computing's performance studies. */
START_TEST(n1_with_eight_v100s_and_one_thread)
{
    test_setup("gke", "cluster");

    const cJSON *node = node_of("\"config\": {\"machineType\": \"n1-standard-32\", "
                                "\"advancedMachineFeatures\": {\"threadsPerCore\": 1}, \"accelerators\": "
                                "[{\"acceleratorType\": \"nvidia-tesla-v100\", \"acceleratorCount\": 8}]}");
    assert_json(json_get(node, "status"),
                "{\"capacity\": {\"cpu\": \"16\", \"ephemeral-storage\": \"98831908Ki\", \"pods\": \"110\"}, "
                "\"allocatable\": {\"cpu\": \"15890m\", \"ephemeral-storage\": \"47060071478\", "
                "\"nvidia.com/gpu\": \"8\"}}");
    assert_memory(node, 123654048, 114323360);
    assert_json(json_get(node, "metadata.labels"), "{\"cloud.google.com/gke-cpu-scaling-level\": \"32\", "
                                                   "\"cloud.google.com/gke-memory-gb-scaling-level\": \"122\", "
                                                   "\"cloud.google.com/gke-accelerator\": \"nvidia-tesla-v100\"}");
    assert_json(node, "{\"metadata\": {\"name\": \"/^gke-c-p-[0-9a-f]{8}-[0-9a-z]{4}$/\"}, "
                      "\"spec\": {\"podCIDR\": \"/^10[.0-9]+[.]0.24$/\"}}");
}
END_TEST

START_TEST(h3_with_compact_placement)
{
    test_setup("gke", "cluster");

    const cJSON *node = node_of("\"placementPolicy\": {\"type\": \"COMPACT\"}, \"config\": {\"machineType\": "
                                "\"h3-standard-88\", \"advancedMachineFeatures\": {\"threadsPerCore\": 1}}");
    assert_json(json_get(node, "status"), "{\"capacity\": {\"cpu\": \"88\"}}");
    assert_memory(node, 363198148, 348792516);
    assert_json(json_get(node, "metadata.labels"), "{\"cloud.google.com/gke-placement-group\": \"p\", "
                                                   "\"cloud.google.com/gce-topology-host\": \"/^[0-9a-f]{32}$/\"}");
}
END_TEST

/* From GKE's guides to the GPU Operator and to multi-instance GPUs. */
START_TEST(one_a100_in_seven_parts)
{
    test_setup("gke", "cluster");

    const cJSON *node =
        node_of("\"config\": {\"machineType\": \"a2-highgpu-1g\", \"accelerators\": [{\"acceleratorType\": "
                "\"nvidia-tesla-a100\", \"acceleratorCount\": 1, \"gpuPartitionSize\": \"1g.5gb\"}]}");
    assert_json(json_get(node, "status.allocatable"),
                "{\"cpu\": \"11900m\", \"ephemeral-storage\": \"47060071478\", \"nvidia.com/gpu\": \"7\"}");
    ck_assert_int_lt(llabs(memory_ki(node, "allocatable") - 80403000), 80403000 / 500);
}
END_TEST

static const struct {
    const char *members;
    const char *cpu;
    long long reserved_mi;
} reservations[] = {
    {"\"config\": {}", "940m", 1019},
    {"\"config\": {\"gcfsConfig\": {\"enabled\": true}}", "940m", 1059},
    {"\"config\": {\"machineType\": \"n2-standard-4\"}, \"maxPodsConstraint\": {\"maxPodsPerNode\": 111}", "3520m",
     2623},
    {"\"config\": {\"machineType\": \"n2-standard-4\"}, \"version\": \"1.37\"", "3920m", 2150},
    {"\"config\": {\"machineType\": \"m1-ultramem-160\"}, \"maxPodsConstraint\": {\"maxPodsPerNode\": 256}, "
     "\"version\": \"1.37\"",
     "159130m", 4340},
};

START_TEST(reservations_follow_machine_pods_and_version)
{
    test_setup("gke", "cluster");
    if (text_contains(reservations[_i].members, "1.37")) {
        test_ok("PUT", "{loc}/clusters/c", "{\"update\": {\"desiredReleaseChannel\": {\"channel\": \"RAPID\"}}}");
        test_ok("POST", "{loc}/clusters/c:updateMaster", "{\"masterVersion\": \"1.37\"}");
    }

    const cJSON *node = node_of(reservations[_i].members);
    ck_assert_str_eq(json_string(node, "status.allocatable.cpu"), reservations[_i].cpu);
    ck_assert_int_eq(memory_ki(node, "capacity") - memory_ki(node, "allocatable"),
                     (reservations[_i].reserved_mi + 100) * 1024);
}
END_TEST

static const char *const without_devices[] = {
    "\"labels\": {\"gke-no-default-nvidia-gpu-device-plugin\": \"true\"}",
    "\"accelerators\": [{\"acceleratorType\": \"nvidia-l4\", \"acceleratorCount\": 1, "
    "\"gpuDriverInstallationConfig\": {\"gpuDriverVersion\": \"INSTALLATION_DISABLED\"}}]",
};

START_TEST(no_gpus_without_gkes_plugin_or_driver)
{
    test_setup("gke", "cluster");
    assert_json(node_of(text_printf("\"config\": {\"machineType\": \"g2-standard-4\", %s}", without_devices[_i])),
                "{\"metadata\": {\"labels\": {\"cloud.google.com/gke-accelerator\": \"nvidia-l4\"}}, "
                "\"status\": {\"allocatable\": {\"nvidia.com/gpu\": \"<absent>\"}}}");
}
END_TEST

START_TEST(nodes_differ_and_an_upgrade_replaces_them)
{
    struct map seen = {0};

    test_setup("gke", "cluster");
    node_of("\"config\": {}");
    test_ok("POST", POOLS "/p:setSize", "{\"nodeCount\": 300}");
    JSON_EACH (node, nodes()) {
        ck_assert(map_add(&seen, json_string(node, "metadata.name")));
        ck_assert(map_add(&seen, json_string(node, "spec.podCIDR")));
        ck_assert(map_add(&seen, json_string(node, "status.addresses.0.address")));
    }
    test_ok("PUT", POOLS "/p", "{\"imageType\": \"UBUNTU_CONTAINERD\"}");
    JSON_EACH (node, nodes())
        ck_assert(map_add(&seen, json_string(node, "metadata.name")));
    ck_assert_uint_eq(seen.count, 4 * 300);
}
END_TEST

START_TEST(changes_behind_the_clients_back_show_in_the_api)
{
    test_setup("gke", "cluster");
    node_of("\"locations\": [\"us-central1-a\", \"us-central1-b\"]");
    test_ok("POST", "/_drypool/pools/resize", "{\"tenant\": \"p-{id}\", \"id\": \"us-central1-a/c/p\", \"count\": 5}");
    assert_json(test_ok("GET", "{loc}/clusters/c", NULL), "{\"currentNodeCount\": 6}");
    test_ok("POST", "/_drypool/pools/delete", "{\"tenant\": \"p-{id}\", \"id\": \"us-central1-a/c/p\"}");
    ck_assert_str_eq(test_verdict(test_send("GET", POOLS "/p", NULL)), "gke.pool.not-found");
}
END_TEST

static const char *first_zone(const struct machine *machine)
{
    const cJSON *region = json_first(json_get(machine->facts, "zones"));
    struct strings zones = google_zones(region != NULL ? region->string : "us-central1");

    STRINGS_EACH (zone, zones) {
        if (google_machine_offer(machine, zone) != OFFER_NO)
            return zone;
    }
    return NULL;
}

START_TEST(every_accelerated_machine_makes_a_pool_where_it_is_offered)
{
    struct strings names = fixture_keys("catalog/gke/machines");
    int made = 0;

    STRINGS_EACH (name, names) {
        const struct machine *machine = catalog_machine(test_call("gke", "demo"), name);

        if (machine->accelerator.kind == ACCELERATOR_NONE)
            continue;

        const char *url = text_printf("https://container.googleapis.com/v1/projects/p%d/zones/%s/clusters", made++,
                                      first_zone(machine));
        const cJSON *body =
            json_build("{cluster: {name: 'c', initialNodeCount: 1, nodeConfig: {machineType: %s}}}", name);
        const char *verdict = test_verdict(test_send("POST", url, json_print(body)));
        ck_assert_msg(text_equal(verdict, "accepted"), "%s: %s", name, verdict);
    }
    ck_assert_int_gt(made, 60);
}
END_TEST

START_TEST(a_gzipped_body_is_read_and_a_cut_one_refused)
{
    struct request *request = request_new("POST",
                                          "https://container.googleapis.com/v1/projects/p-" TEST_ID
                                          "/locations/us-central1-a/clusters/c/nodePools/default-pool:setSize",
                                          NULL);

    test_setup("gke", "cluster");
    pairs_add(&request->headers, "Authorization", "Bearer x");
    pairs_add(&request->headers, "Content-Encoding", "gzip");
    request->body = base64_decode("H4sIAAAAAAACA6tWystPSXXOL80rUbJSMK4FAIy7j7IQAAAA", &request->body_size);
    ck_assert_str_eq(test_verdict(dispatch(test_emulator, request)), "accepted");
    assert_json(test_ok("GET", "{loc}/clusters/c", NULL), "{\"currentNodeCount\": 3}");
    request->body_size--;
    ck_assert_str_eq(test_verdict(dispatch(test_emulator, request)), "request.malformed");
}
END_TEST

START_TEST(defaults_are_those_of_the_day)
{
    test_emulator->settings.as_of = "2025-07-11";
    test_setup("gke", "cluster");
    assert_json(test_ok("GET", "{loc}/clusters/c", NULL),
                "{\"currentMasterVersion\": \"~1.32.4\", \"controlPlaneEgress\": \"<absent>\", "
                "\"anonymousAuthenticationConfig\": {\"mode\": \"ENABLED\"}, "
                "\"nodeConfig\": {\"kubeletConfig\": {\"maxParallelImagePulls\": \"<absent>\"}}}");
    assert_json(test_ok("GET", "{loc}/serverConfig", NULL),
                "{\"defaultClusterVersion\": \"~1.32.4\", \"validMasterVersions\": [\"~1.32.4\"]}");
    node_of("\"config\": {\"diskSizeGb\": 10, \"linuxNodeConfig\": {\"cgroupMode\": \"CGROUP_MODE_V1\"}}");
}
END_TEST

START_TEST(a_large_integer_keeps_its_digits)
{
    cJSON *limit = json_parse_own("{\"minimum\": 9007199254740993, \"maximum\": 9223372036854775807}");

    ck_assert_ptr_null(proto_normalize("container", "ResourceLimit", limit).wrong_type.path);
    ck_assert_str_eq(json_print(limit), "{\"minimum\":\"9007199254740993\",\"maximum\":\"9223372036854775807\"}");
    limit = json_parse_own("{\"maximum\": 9223372036854775808}");
    ck_assert_pstr_eq(proto_normalize("container", "ResourceLimit", limit).wrong_type.path, "maximum");
}
END_TEST

TEST_SUITE(gke)
{
    tcase_add_test(tcase, a_gzipped_body_is_read_and_a_cut_one_refused);
    tcase_add_test(tcase, a_large_integer_keeps_its_digits);
    tcase_add_test(tcase, defaults_are_those_of_the_day);
    tcase_add_test(tcase, n1_with_eight_v100s_and_one_thread);
    tcase_add_test(tcase, h3_with_compact_placement);
    tcase_add_test(tcase, one_a100_in_seven_parts);
    tcase_add_loop_test(tcase, reservations_follow_machine_pods_and_version, 0, COUNT(reservations));
    tcase_add_loop_test(tcase, no_gpus_without_gkes_plugin_or_driver, 0, COUNT(without_devices));
    tcase_add_test(tcase, nodes_differ_and_an_upgrade_replaces_them);
    tcase_add_test(tcase, changes_behind_the_clients_back_show_in_the_api);
    tcase_add_test(tcase, every_accelerated_machine_makes_a_pool_where_it_is_offered);
}
