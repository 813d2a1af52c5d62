/* What cases cannot say: whole walks through pages, other settings, and drypool's own address. */
#include "base/map.h"
#include "tests/harness.h"

#define PROJECT "https://compute.googleapis.com/compute/v1/projects/demo"

static int count_types(const char *query)
{
    struct map seen = {0};
    const char *token = "";

    do {
        const cJSON *page =
            test_ok("GET", text_printf(PROJECT "/aggregated/acceleratorTypes?%s&pageToken=%s", query, token), NULL);

        JSON_EACH (zone, json_get(page, "items")) {
            JSON_EACH (type, json_get(zone, "acceleratorTypes"))
                ck_assert(map_add(&seen, json_string(type, "selfLink")));
        }
        token = json_string(page, "nextPageToken");
    } while (token != NULL);
    return (int)seen.count;
}

START_TEST(pages_of_any_size_hold_each_item_once)
{
    int all = count_types("maxResults=500");

    ck_assert_int_gt(all, 100);
    ck_assert_int_eq(count_types("maxResults=7"), all);
    ck_assert_int_eq(count_types("maxResults=50&orderBy=creationTimestamp%20desc"), all);
}
END_TEST

START_TEST(a_retired_gpu_is_offered_as_of_an_earlier_day)
{
    ck_assert_int_eq(count_types("filter=name%3Dnvidia-tesla-k80"), 0);
    test_emulator->settings.as_of = "2023-01-01";
    ck_assert_int_gt(count_types("filter=name%3Dnvidia-tesla-k80"), 0);
}
END_TEST

START_TEST(a_region_shows_the_quotas_that_are_limited)
{
    conditions_set(test_emulator, "quotas", json_build("[{name: 'NVIDIA_L4_GPUS', region: 'us-east1', limit: 8}]"));
    assert_json(test_ok("GET", PROJECT "/regions/us-east1", NULL),
                "{\"quotas\": [{\"metric\": \"NVIDIA_L4_GPUS\", \"limit\": 8, \"usage\": 0}]}");
    assert_json(test_ok("GET", PROJECT "/regions/us-west1", NULL), "{\"quotas\": []}");
}
END_TEST

START_TEST(resources_without_what_rules_demand_can_be_read_and_deleted)
{
    static const char *const lists[] = {
        "/regions/moon1/subnetworks", "/regions/moon1/routers",      "/regions/moon1/addresses",
        "/global/firewalls",          "/zones/moon1-a/reservations", "/global/instanceTemplates",
    };

    strings_add(&test_emulator->settings.allowed, "*");
    for (size_t i = 0; i < COUNT(lists); i++) {
        const char *url = text_printf(PROJECT "%s/bare", lists[i]);

        test_ok("POST", text_printf(PROJECT "%s", lists[i]), "{\"name\": \"bare\"}");
        assert_json(test_ok("GET", url, NULL), "{\"name\": \"bare\"}");
        test_ok("DELETE", url, NULL);
        ck_assert_int_eq(test_send("GET", url, NULL)->status, 404);
    }
}
END_TEST

START_TEST(on_its_own_address_the_path_chooses_the_service)
{
    assert_json(test_ok("GET", "http://localhost/compute/v1/projects/demo/global/networks/default", NULL),
                "{\"kind\": \"compute#network\"}");
    assert_json(test_ok("GET", "http://localhost/v1/projects/demo/services/iam.googleapis.com", NULL),
                "{\"state\": \"ENABLED\"}");

    const cJSON *registry =
        test_ok("POST", "http://localhost/v1/projects/demo/locations/us/repositories?repositoryId=r",
                "{\"format\": \"DOCKER\"}");
    assert_json(test_ok("GET", text_printf("http://localhost/v1/%s", json_string(registry, "name")), NULL),
                "{\"done\": true}");
    ck_assert(text_starts(
        test_verdict(test_send("GET", "http://localhost/v1/projects/demo/locations/us-central1/operations/o", NULL)),
        "gke."));
}
END_TEST

TEST_SUITE(compute)
{
    tcase_add_test(tcase, pages_of_any_size_hold_each_item_once);
    tcase_add_test(tcase, a_retired_gpu_is_offered_as_of_an_earlier_day);
    tcase_add_test(tcase, a_region_shows_the_quotas_that_are_limited);
    tcase_add_test(tcase, resources_without_what_rules_demand_can_be_read_and_deleted);
    tcase_add_test(tcase, on_its_own_address_the_path_chooses_the_service);
}
