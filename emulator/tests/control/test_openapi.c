#include "control/front.h"
#include "tests/harness.h"

static struct strings served_routes(void)
{
    struct strings routes = {0};

    for (const struct route *const *table = control_front.services[0]->routes; *table != NULL; table++) {
        for (const struct route *route = *table; route->operation != NULL; route++)
            strings_add(&routes,
                        text_printf("%s %s %s%s", text_or(text_after(route->path, "/_drypool"), "/"), route->method,
                                    route->operation, route->flags & ROUTE_PUBLIC ? " public" : ""));
    }
    return routes;
}

static struct strings described_routes(void)
{
    struct strings routes = {0};

    JSON_EACH (path, json_get(test_ok("GET", "/_drypool/openapi.json", NULL), "paths")) {
        JSON_EACH (method, path)
            strings_add(&routes,
                        text_printf("%s %s %s%s", path->string, text_upper(method->string),
                                    json_string(method, "operationId"), json_has(method, "security") ? " public" : ""));
    }
    return routes;
}

START_TEST(the_description_has_exactly_the_routes_of_the_server)
{
    struct strings served = served_routes();
    struct strings described = described_routes();

    STRINGS_EACH (route, served)
        ck_assert_msg(strings_has(described, route), "openapi.yaml lacks %s", route);
    STRINGS_EACH (route, described)
        ck_assert_msg(strings_has(served, route), "the server lacks %s", route);
}
END_TEST

TEST_SUITE(openapi)
{
    tcase_add_test(tcase, the_description_has_exactly_the_routes_of_the_server);
}
