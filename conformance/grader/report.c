#include "conformance/grader/report.h"

#include "base/map.h"
#include "base/text.h"
#include "conformance/grader/suite.h"

enum {
    FORMAT = 1,
};

int results_count(const cJSON *results, const char *level, const char *verdict)
{
    int count = 0;

    JSON_EACH (result, results)
        count += json_is(result, "verdict", verdict) && (level == NULL || json_is(result, "level", level));
    return count;
}

const char *result_client(const cJSON *result)
{
    return text_trim(text_printf("%s %s", json_string(result, "client"), text_or(json_string(result, "version"), "")));
}

cJSON *report_columns(const cJSON *report)
{
    cJSON *columns = json_new_array();
    struct map by_key = {0};

    JSON_EACH (result, json_get(report, "results")) {
        const char *cloud = json_string(result, "cloud");
        const char *key = text_printf("%s %s", cloud, result_client(result));

        if (map_get(&by_key, key) == NULL)
            map_put(
                &by_key, key,
                json_append(columns, json_build("{client: %s, cloud: %s, results: []}", result_client(result), cloud)));
        json_append(json_get(map_get(&by_key, key), "results"), result);
    }
    return columns;
}

static cJSON *count_by_cloud_and_level(const cJSON *report)
{
    struct strings verdicts = strings_split(VERDICTS, '|');
    struct strings levels = strings_split("MUST|SHOULD", '|');
    cJSON *counts = json_new_array();

    JSON_EACH (column, report_columns(report)) {
        STRINGS_EACH (level, levels) {
            cJSON *row =
                json_append(counts, json_build("{client: %s, cloud: %s, level: %s}", json_string(column, "client"),
                                               json_string(column, "cloud"), level));

            STRINGS_EACH (verdict, verdicts)
                json_set_int(row, verdict, results_count(json_get(column, "results"), level, verdict));
        }
    }
    return counts;
}

/* How badly a result speaks of the client. */
static int gravity(const cJSON *report, const cJSON *result)
{
    struct strings ranks = strings_split("unsupported|pass|blocked|known|fail|crash", '|');
    int rank = strings_index(ranks, json_string(result, "verdict"), 0);

    return report_counts_against(report, result) ? rank + (int)ranks.count : rank;
}

/* Of several results for one client, cloud and check, as after a merge, the worst stands. */
static void add_results(cJSON *report, const cJSON *results)
{
    cJSON *kept = json_array_at(report, "results");
    struct map by_key = {0};

    JSON_EACH (result, results) {
        const char *key = json_print(
            json_build("[%s, %s, %s]", result_client(result), json_string(result, "cloud"), json_string(result, "id")));
        cJSON *earlier = map_get(&by_key, key);

        if (earlier == NULL)
            map_put(&by_key, key, json_append(kept, result));
        else if (gravity(report, result) > gravity(report, earlier))
            map_put(&by_key, key, json_replace(kept, earlier, result));
    }
}

cJSON *report_new(const cJSON *results, bool strict)
{
    cJSON *report =
        json_build("{format: %d, drypool: %s, strict: %i, verdict: '', counts: []}", FORMAT, DRYPOOL_VERSION, strict);

    add_results(report, results);
    json_set(report, "counts", count_by_cloud_and_level(report));
    json_set_string(report, "verdict", report_verdict(report));
    return report;
}

cJSON *report_parse(const char *text, size_t size, const char **fault)
{
    cJSON *report = json_parse(text, size, fault);
    int index = 0;

    if (report == NULL)
        return NULL;
    if (json_int(report, "format", 0) != FORMAT || !cJSON_IsArray(json_get(report, "results"))) {
        *fault = "it is not what `drypool conform client --json` writes";
        return NULL;
    }
    JSON_EACH (result, json_get(report, "results")) {
        if (!json_string(result, "id") || !json_string(result, "client") ||
            !text_among(json_string(result, "cloud"), CLOUD_NAMES) ||
            !text_among(json_string(result, "level"), "MUST|SHOULD") ||
            !text_among(json_string(result, "verdict"), VERDICTS)) {
            *fault = text_printf("results[%d] lacks a sound id, client, cloud, level or verdict", index);
            return NULL;
        }
        index++;
    }
    return report;
}

bool report_counts_against(const cJSON *report, const cJSON *result)
{
    bool strict = json_bool(report, "strict");

    if (json_is(result, "verdict", "fail"))
        return strict || json_is(result, "level", "MUST");
    if (json_is(result, "verdict", "blocked"))
        return ((strict || json_is(result, "level", "MUST")) && !json_has(result, "note")) ||
               json_is(result, "id", SMOKE);
    return json_is(result, "verdict", "crash") || json_bool(result, "stale");
}

enum grade report_grade(const cJSON *report)
{
    enum grade grade = GRADE_PASSED;

    JSON_EACH (result, json_get(report, "results")) {
        if (!report_counts_against(report, result))
            continue;
        if (json_is(result, "id", SMOKE))
            return GRADE_NONE;
        grade = GRADE_FAILED;
    }
    return grade;
}
