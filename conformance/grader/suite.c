#include "conformance/grader/suite.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/log.h"
#include "base/text.h"

static const cJSON *load(const char *name)
{
    const cJSON *json = json_parse_own(embedded_text(text_printf("conformance/grader/%s.json", name)));

    if (json == NULL)
        log_fatal("the grader's %s.json was not built in", name);
    return json;
}

const cJSON *suite_cloud(const char *cloud)
{
    return load(text_printf("clouds/%s", cloud));
}

void checks_add(struct checks *checks, struct check check)
{
    checks->items = arena_grow(checks->items, checks->count, sizeof(check));
    checks->items[checks->count++] = check;
}

static void add_run(struct checks *checks, const char *cloud, const cJSON *family, const cJSON *run)
{
    const char *variant = json_string(run, "variant");
    cJSON *facts = json_copy(family);

    if (json_has(run, "clouds") && !strings_has(json_strings(run, "clouds"), cloud))
        return;
    json_remove(facts, "runs");
    json_assign(facts, json_copy(run));
    checks_add(checks, (struct check){
                           .id = variant != NULL ? text_printf("%s/%s", family->string, variant) : family->string,
                           .family = family->string,
                           .cloud = cloud,
                           .facts = facts,
                       });
}

struct checks suite_checks(void)
{
    const cJSON *families = load("checks");
    const cJSON *plain = json_build("[{}]");
    struct strings clouds = strings_split(CLOUD_NAMES, '|');
    struct checks checks = {0};

    JSON_EACH (family, families) {
        JSON_EACH (run, json_has(family, "runs") ? json_get(family, "runs") : plain) {
            STRINGS_EACH (cloud, clouds)
                add_run(&checks, cloud, family, run);
        }
    }
    return checks;
}

struct check suite_smoke(const char *cloud)
{
    return (struct check){SMOKE, SMOKE, cloud,
                          json_build("{level: 'MUST', claim: 'The base pool can be made and destroyed.'}")};
}

bool check_id_matches(const char *id, const char *pattern)
{
    return text_matches(id, pattern) || text_matches(text_head(id, '/'), pattern);
}

const char *checks_unmatched(struct checks checks, const char *pattern)
{
    struct strings ids = {0};

    for (size_t i = 0; i < checks.count; i++) {
        if (check_id_matches(checks.items[i].id, pattern))
            return NULL;
        strings_add(&ids, checks.items[i].id);
    }
    return text_printf("no check matches '%s'; the nearest is %s", text_cut(pattern, 200),
                       strings_nearest(ids, text_cut(pattern, 200)));
}

struct strings check_needs(const struct check *check)
{
    struct strings needs = json_strings(check->facts, "needs");

    JSON_EACH (change, json_get(check->facts, "pool")) {
        if (!cJSON_IsNull(change))
            strings_add(&needs, change->string);
    }
    JSON_EACH (change, json_get(check->facts, "then"))
        strings_add(&needs, text_printf("update:%s", change->string));
    return needs;
}

bool check_can_be_declined(const struct check *check)
{
    return json_has(check->facts, "pool") || check_needs(check).count > 0;
}
