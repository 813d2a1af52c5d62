/* What the bed itself does in a check's tenant, and what it sees there. */
#include "conformance/case_match.h"
#include "conformance/case_run.h"
#include "conformance/grader/trial.h"

/* `request` on top of the cloud's template that it is `like`, with the variables filled in. */
static cJSON *resolve(const struct trial *trial, const cJSON *request)
{
    const char *like = json_string(request, "like");
    cJSON *whole = like != NULL ? json_copy(json_member(json_get(trial->cloud, "requests"), like)) : json_new_object();
    cJSON *variables = json_copy(trial->variables);

    json_merge(whole, request);
    if (json_has(request, "name"))
        json_set(variables, "name", json_get(request, "name"));
    return json_expand(whole, variables);
}

static struct request *build(const struct trial *trial, const cJSON *plan)
{
    const char *body = json_as_text(json_get(plan, "json"));
    struct pairs form = json_pairs(json_get(plan, "form"));
    struct request *request = request_new(json_string(plan, "method"), json_string(plan, "url"),
                                          form.count > 0 ? pairs_print_form(form) : body);

    pairs_add(&request->headers, "Content-Type",
              form.count > 0 ? "application/x-www-form-urlencoded" : "application/json");
    pairs_add(&request->headers, "Authorization", case_authorization(request->host, trial->tenant));
    pairs_add(&request->headers, "X-Drypool-Actor", "bed");
    return request;
}

static enum result send_one(struct trial *trial, const cJSON *request, const char **body)
{
    const cJSON *plan = resolve(trial, request);

    if (!json_has(plan, "method") || !json_has(plan, "url"))
        return blocked(trial, "%s has no request like %s", trial->check->cloud, json_string(request, "like"));

    const struct response *response = client_send(trial->bed->client, build(trial, plan));
    const char *what = text_printf("the bed's %s %s", json_string(plan, "method"), json_string(plan, "url"));

    if (response == NULL)
        return blocked(trial, "%s failed: %s", what, trial->bed->client->fault);
    if (response->status >= 300)
        return blocked(trial, "%s got %d: %s", what, response->status, text_cut(response->body, 500));
    JSON_EACH (source, json_get(plan, "save")) {
        const cJSON *value = case_extract(source->valuestring, response);

        if (value == NULL)
            return blocked(trial, "the answer to %s lacks %s", what, source->valuestring);
        json_set(trial->variables, source->string, value);
    }
    *body = response->body;
    return OK;
}

enum result stage_send_all(struct trial *trial, const cJSON *requests)
{
    const char *body;

    JSON_EACH (request, requests)
        TRY(send_one(trial, request, &body));
    return OK;
}

enum result stage_read_pool(struct trial *trial, const char *name, const cJSON **document)
{
    const char *body;

    TRY(send_one(trial, json_build("{like: 'get_pool', name: %s}", name), &body));
    *document = json_parse_own(body);
    return OK;
}

enum result stage_build(struct trial *trial)
{
    TRY(stage_send_all(trial, json_get(trial->cloud, "setup")));
    TRY(stage_send_all(trial, json_get(trial->check->facts, "arrange")));
    TRY(observe(trial));
    JSON_EACH (pool, trial->pools) {
        if (!json_is(pool, "state", "running"))
            return blocked(trial, "the bed's pool %s is %s", json_string(pool, "name"), json_string(pool, "state"));
        strings_add(&trial->bed_names, json_string(pool, "name"));
    }
    return observe(trial);
}

enum result stage_control(struct trial *trial, const char *method, const char *route, const cJSON *body,
                          const cJSON **answer)
{
    const char *path = text_printf("%s%ctenant=%s", route, text_contains(route, "?") ? '&' : '?', trial->tenant);
    const cJSON *reply = client_control(trial->bed->client, method, path, body);

    if (reply == NULL)
        return blocked(trial, "the bed's %s /_drypool/%s failed: %s", method, route, trial->bed->client->fault);
    if (answer != NULL)
        *answer = reply;
    return OK;
}

enum result stage_impose(struct trial *trial)
{
    const cJSON *answer;

    TRY(stage_control(trial, "POST", "scenarios",
                      json_expand(json_get(trial->check->facts, "conditions"), trial->variables), NULL));
    TRY(stage_control(trial, "GET", "faults", NULL, &answer));
    trial->faults = json_get(answer, "faults");
    return OK;
}

enum result stage_lift(struct trial *trial)
{
    return stage_control(trial, "DELETE", "scenarios", NULL, NULL);
}

enum result observe_journal(struct trial *trial)
{
    const cJSON *answer;

    TRY(stage_control(trial, "GET", text_printf("journal?since=%lld", trial->last_seq), NULL, &answer));
    if (json_bool(answer, "dropped") && trial->last_seq > 0)
        return blocked(trial, "the journal overflowed; try fewer --jobs");
    JSON_EACH (entry, json_get(answer, "entries"))
        json_append(trial->journal, entry);
    trial->last_seq = json_long(answer, "last_seq", trial->last_seq);
    return OK;
}

enum result observe(struct trial *trial)
{
    const cJSON *answer;

    TRY(stage_control(trial, "GET", "pools", NULL, &answer));
    trial->pools = json_new_array();
    trial->bed_pools = json_new_array();
    JSON_EACH (pool, json_get(answer, "pools"))
        json_append(strings_has(trial->bed_names, json_string(pool, "name")) ? trial->bed_pools : trial->pools, pool);
    return observe_journal(trial);
}
