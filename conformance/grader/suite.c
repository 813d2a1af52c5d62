#include "conformance/grader/suite.h"

#include "base/arena.h"
#include "base/embedded.h"
#include "base/log.h"
#include "base/text.h"

const cJSON *suite_file(const char *name)
{
    const cJSON *json = json_parse_own(embedded_text(text_printf("conformance/grader/%s.json", name)));

    if (json == NULL)
        log_fatal("the grader's %s.json was not built in", name);
    return json;
}

const cJSON *suite_cloud(const char *cloud)
{
    return suite_file(text_printf("clouds/%s", cloud));
}

void checks_add(struct checks *checks, struct check check)
{
    checks->items = arena_grow(checks->items, checks->count, sizeof(check));
    checks->items[checks->count++] = check;
}

static bool is_for_cloud(const cJSON *owner, const char *cloud)
{
    return !json_has(owner, "clouds") || strings_has(json_strings(owner, "clouds"), cloud);
}

static void add_run(struct checks *checks, const char *cloud, const cJSON *family, const cJSON *run)
{
    const char *variant = json_string(run, "variant");
    cJSON *facts = json_copy(family);

    json_remove(facts, "runs");
    json_assign(facts, json_copy(run));
    if (!is_for_cloud(facts, cloud))
        return;
    json_fill(facts, json_build("{level: 'MUST'}"));
    JSON_EACH (step, json_get(facts, "steps")) {
        if (!is_for_cloud(step, cloud))
            json_detach(json_get(facts, "steps"), step);
    }
    checks_add(checks, (struct check){
                           .id = variant != NULL ? text_printf("%s/%s", family->string, variant) : family->string,
                           .family = family->string,
                           .cloud = cloud,
                           .facts = facts,
                       });
}

void checks_add_family(struct checks *checks, const cJSON *family)
{
    struct strings clouds = strings_split(CLOUD_NAMES, '|');

    JSON_EACH (run, json_has(family, "runs") ? json_get(family, "runs") : json_build("[{}]")) {
        STRINGS_EACH (cloud, clouds)
            add_run(checks, cloud, family, run);
    }
}

struct checks suite_checks(void)
{
    struct checks checks = {0};

    JSON_EACH (family, suite_file("checks"))
        checks_add_family(&checks, family);
    return checks;
}

struct check suite_smoke(const char *cloud)
{
    return (struct check){SMOKE, SMOKE, cloud,
                          json_build("{level: 'MUST', claim: 'The base pool can be made and destroyed.', steps: ["
                                     "{run: 'apply', expect: ['one-pool']}, {run: 'destroy', expect: ['no-pool']}]}")};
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
    JSON_EACH (step, json_get(check->facts, "steps")) {
        if (text_among(json_string(step, "run"), OPTIONAL_VERBS) && !json_bool(step, "optional"))
            strings_add(&needs, text_printf("verb:%s", json_string(step, "run")));
    }
    return needs;
}

bool check_can_be_declined(const struct check *check)
{
    struct strings needs = check_needs(check);

    /* These two only rule out a kind of client, which `describe` has done by now. */
    STRINGS_EACH (need, needs) {
        if (!text_among(need, "converges|calls-api"))
            return true;
    }
    return json_has(check->facts, "pool");
}
