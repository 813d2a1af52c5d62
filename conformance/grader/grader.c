#include "conformance/grader/grader.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/log.h"
#include "conformance/grader/description.h"
#include "conformance/grader/known.h"
#include "conformance/grader/trial.h"
#include "conformance/grader/workers.h"

/* Checks that run side by side. */
struct round {
    const struct grading *grading;
    struct checks checks;
    cJSON **results;
    size_t finished;
};

static cJSON *describe(void *context, UNUSED size_t job)
{
    return trial_describe(context);
}

static void take_description(void *context, UNUSED size_t job, cJSON *answer)
{
    struct bed *bed = context;
    struct strings lines = strings_split(json_string(answer, "output"), '\n');

    bed->description = json_get(answer, "description");
    if (bed->description == NULL)
        log_line("describe: %s", text_or(json_string(answer, "fault"), "the worker died"));
    STRINGS_EACH (line, lines)
        fprintf(stderr, "  | %s\n", line);
}

static cJSON *try_check(void *context, size_t job)
{
    const struct round *round = context;
    const struct check *check = &round->checks.items[job];
    struct bed bed = round->grading->bed;

    bed.description = description_on(bed.description, check->cloud);

    const char *reason = description_declines(bed.description, check);
    return reason != NULL ? trial_result(check, "unsupported", reason) : trial_run(&bed, check);
}

static void take_result(void *context, size_t job, cJSON *result)
{
    struct round *round = context;
    const struct grading *grading = round->grading;
    const struct check *check = &round->checks.items[job];
    const cJSON *client = description_on(grading->bed.description, check->cloud);

    if (result == NULL)
        result = trial_result(check, "crash", "the grader's worker died");
    json_assign(result, json_build("{client: %s, version: %s, repeat: %s}", json_string(client, "name"),
                                   json_string(client, "version"),
                                   text_printf("drypool conform client --cloud %s --only %s %s", check->cloud,
                                               check->id, grading->arguments)));
    if (!text_equal(check->id, SMOKE))
        known_apply(grading->known, result);
    round->results[job] = result;
    fprintf(stderr, "[%3zu/%zu] %-11s %s %s\n", ++round->finished, round->checks.count, json_string(result, "verdict"),
            check->cloud, check->id);
}

/* The results in the order of `checks`, or NULL if the run was interrupted. */
static cJSON *run_round(const struct grading *grading, struct checks checks)
{
    struct round round = {grading, checks, arena_array(checks.count + 1, sizeof(cJSON *))};
    struct workers workers = {checks.count, grading->jobs, grading->bed.folder, &round, try_check, take_result};
    cJSON *results = json_new_array();

    if (workers_run(&workers) != OK)
        return NULL;
    for (size_t i = 0; i < checks.count; i++)
        json_append(results, round.results[i]);
    return results;
}

static enum result meet_adapter(struct grading *grading)
{
    struct bed *bed = &grading->bed;
    struct workers workers = {1, 1, bed->folder, bed, describe, take_description};

    if (file_make_folder(text_printf("%s/cache", bed->folder)) != OK)
        return log_failure("cannot write in %s: %s", bed->folder, strerror(errno));
    if (workers_run(&workers) != OK || bed->description == NULL)
        return FAILED;
    STRINGS_EACH (cloud, grading->clouds) {
        if (!strings_has(json_strings(bed->description, "clouds"), cloud))
            return log_failure("the adapter does not list %s among its clouds", cloud);
    }
    return OK;
}

/* One for each cloud that has both a check and the adapter's support. */
static struct checks smoke_checks(const struct grading *grading)
{
    struct strings supported = json_strings(grading->bed.description, "clouds");
    struct strings clouds = {0};
    struct checks smokes = {0};

    for (size_t i = 0; i < grading->checks.count; i++)
        strings_add_unique(&clouds, grading->checks.items[i].cloud);
    STRINGS_EACH (cloud, clouds) {
        if (strings_has(supported, cloud))
            checks_add(&smokes, suite_smoke(cloud));
    }
    return smokes;
}

cJSON *grader_run(struct grading *grading)
{
    struct checks checks = {0};

    if (meet_adapter(grading) != OK)
        return NULL;

    cJSON *smokes = run_round(grading, smoke_checks(grading));
    if (smokes != NULL && json_count(smokes) == 0)
        log_line("none of the chosen checks applies to the adapter's clouds");
    if (json_count(smokes) == 0)
        return NULL;
    for (size_t i = 0; i < grading->checks.count; i++) {
        struct check check = grading->checks.items[i];

        if (json_is(json_find(smokes, "cloud", check.cloud), "verdict", "pass") && !text_equal(check.id, SMOKE))
            checks_add(&checks, check);
    }

    cJSON *results = run_round(grading, checks);
    JSON_EACH (smoke, smokes) {
        if (!json_is(smoke, "verdict", "pass") || checks.count == 0)
            json_append(results, smoke);
    }
    return results;
}
