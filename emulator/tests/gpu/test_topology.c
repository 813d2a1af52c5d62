#include "gpu/topology.h"

#include "base/map.h"
#include "tests/harness.h"
#include "wire/fixture.h"

static const char *spell(struct topology topology)
{
    const char *text = text_printf("%dx%d", topology.sides[0], topology.sides[1]);

    return topology.side_count == 3 ? text_printf("%sx%d", text, topology.sides[2]) : text;
}

START_TEST(malformed_text_has_no_chips)
{
    static const char *const texts[] = {NULL,
                                        "",
                                        "4",
                                        "4x",
                                        "x4",
                                        "4x4x",
                                        "0x4",
                                        "04x4",
                                        "4X4",
                                        "4x-4",
                                        "2x2x2x2",
                                        "4x4 ",
                                        "4xx4",
                                        "10000x1",
                                        "2x2x0",
                                        "2.0x2",
                                        "99999999999999999999x2"};
    struct topology topology;

    for (size_t i = 0; i < COUNT(texts); i++) {
        ck_assert_msg(!topology_parse(texts[i], &topology), "%s", text_or(texts[i], ""));
        ck_assert_int_eq(topology.side_count, 0);
        ck_assert_int_eq(topology_chips(texts[i]), 0);
    }
}
END_TEST

START_TEST(text_round_trips_and_hosts_hold_exactly_the_chips)
{
    struct random random = {1};

    for (int round = 0; round < 2000; round++) {
        struct topology made = {2 + random_below(&random, 2)};
        int per_host = 1 + random_below(&random, 8);
        long long chips = 1;
        struct topology read;

        for (int i = 0; i < made.side_count; i++) {
            made.sides[i] = 1 + random_below(&random, round % 2 == 0 ? 16 : TOPOLOGY_MAX_SIDE);
            chips *= made.sides[i];
        }
        ck_assert(topology_parse(spell(made), &read));
        ck_assert_str_eq(spell(read), spell(made));
        ck_assert_int_eq(topology_chips(spell(made)), chips);
        ck_assert_int_eq(topology_hosts(spell(made), per_host) * per_host, chips % per_host == 0 ? chips : 0);
    }
    ck_assert_int_eq(topology_hosts("4x4", 0), 0);
}
END_TEST

START_TEST(stepping_gives_each_cube_topology_once)
{
    struct random random = {2};

    for (int round = 0; round < 8; round++) {
        int max_chips = round == 0 ? 63 : random_below(&random, 1500);
        struct map stepped = {0};
        size_t valid = 0;

        for (struct topology at = {0}; topology_next_cubes(&at, max_chips);) {
            ck_assert(topology_is_cubes(spell(at), max_chips));
            ck_assert(map_add(&stepped, spell(at)));
        }
        for (int i = 0; i < 8 * 12 * 48; i++)
            valid += topology_is_cubes(text_printf("%dx%dx%d", 2 + i % 8 * 2, 2 + i / 8 % 12 * 2, 2 + i / 96 * 2),
                                       max_chips);
        ck_assert_uint_eq(stepped.count, valid);
    }
    ck_assert(topology_is_cubes("4x4x8", 128));
    ck_assert(!topology_is_cubes("4x4x8", 127) && !topology_is_cubes("4x8x4", 128) && !topology_is_cubes("4x4", 128));
}
END_TEST

START_TEST(the_catalogs_topologies_fill_whole_machines)
{
    struct strings names = fixture_keys("catalog/gke/machines");
    int seen = 0;

    STRINGS_EACH (name, names) {
        const cJSON *row = fixture("catalog/gke/machines/%s", name);
        int chips = json_int(row, "accelerator.count", 0);

        if (json_has(row, "single_host_topology"))
            ck_assert_int_eq(topology_hosts(json_string(row, "single_host_topology"), chips), 1);
        JSON_EACH (topology, json_get(row, "multi_host_topologies")) {
            ck_assert_int_gt(topology_hosts(topology->valuestring, chips), 1);
            seen++;
        }
    }
    ck_assert_int_gt(seen, 20);
}
END_TEST

TEST_SUITE(topology)
{
    tcase_add_test(tcase, malformed_text_has_no_chips);
    tcase_add_test(tcase, text_round_trips_and_hosts_hold_exactly_the_chips);
    tcase_add_test(tcase, stepping_gives_each_cube_topology_once);
    tcase_add_test(tcase, the_catalogs_topologies_fill_whole_machines);
}
