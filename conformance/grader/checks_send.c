/* What is sent: does the pool that the client makes have what was asked for? */
#include "conformance/grader/evidence.h"

static enum result field(struct trial *trial)
{
    struct step apply = {0};

    TRY(perform(trial, "apply", trial->pool, &apply));
    return want_done_or_honest(trial, &apply, trial->pool);
}

/* For what the cloud can plainly do, so that a refusal is the client's own doing. */
static enum result made_as_asked(struct trial *trial)
{
    struct step apply = {0};

    TRY(perform(trial, "apply", trial->pool, &apply));
    TRY(want_no_refusal(trial, &apply));
    TRY(want_success(trial, &apply));
    TRY(want_one_pool(trial));
    return want_settings(trial, trial->pool, judged_paths(trial));
}

static enum result zero(struct trial *trial)
{
    TRY(made_as_asked(trial));

    const cJSON *counts = json_get(newest_pool(trial), "counts");
    if (!json_equal(counts, json_build("[0]")))
        return fail(trial, "a count of 0 throughout", "the counts %s", json_print(counts));
    return OK;
}

const struct judge send_judges[] = {
    {"send.field", field}, {"send.gpu-image", made_as_asked},   {"send.topology", made_as_asked},
    {"send.zero", zero},   {"send.total-count", made_as_asked}, {0},
};
