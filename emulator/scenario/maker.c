#include "scenario/maker.h"

#include <ctype.h>
#include <string.h>

#include "base/codec.h"
#include "base/map.h"
#include "base/regex.h"
#include "wire/fixture.h"
#include "wire/query_form.h"

#define METHODS "GET|PUT|PATCH|POST|DELETE"

static const char *tenant_of(const struct maker *maker)
{
    return json_string(maker->variables, "tenant");
}

/* Requests */

static const cJSON *method_of(const cJSON *step)
{
    JSON_EACH (member, step) {
        if (text_among(member->string, METHODS))
            return member;
    }
    return NULL;
}

static struct request *action_request(const struct maker *maker, const char *name, const cJSON *body,
                                      struct scope scope)
{
    const char *api = text_head(name, ':');
    const char *action = text_tail(name, ':');
    const cJSON *service = json_member(fixture("existing/%s/services", maker->cloud), api);
    const char *target = json_string(service, "target");
    const char *url = template_url(json_get(service, "url"), scope);
    struct pairs form = {0};

    if (url == NULL)
        return NULL;
    pairs_add(&form, "Action", action);
    if (target == NULL)
        query_add_fields(&form, api, json_string(fixture("schemas/%s/actions/%s", api, action), "input"), body);

    struct request *request = request_new("POST", url, target != NULL ? json_as_text(body) : pairs_print_form(form));
    pairs_add(&request->headers, "X-Amz-Target", target != NULL ? text_printf("%s.%s", target, action) : NULL);
    pairs_add(&request->headers, "Content-Type",
              target != NULL ? "application/x-amz-json-1.1" : "application/x-www-form-urlencoded");
    return request;
}

static struct request *plain_request(const cJSON *step, const cJSON *body, struct scope scope)
{
    const cJSON *form = template_fill(json_get(step, "form"), scope);
    const char *text = form != NULL ? pairs_print_form(json_pairs(form)) : json_as_text(body);
    const char *url = template_url(method_of(step), scope);
    struct request *request = url != NULL ? request_new(method_of(step)->string, url, text) : NULL;

    if (request != NULL && form == NULL)
        pairs_add(&request->headers, "Content-Type", "application/json");
    return request;
}

static cJSON *body_of(struct maker *maker, const cJSON *step, struct scope scope)
{
    if (!json_has(step, "json"))
        return NULL;

    cJSON *body = json_new_object();
    json_assign(body, template_fill(json_get(step, "json"), scope));
    json_merge(body, maker->patch);
    maker->patch = NULL;
    return body;
}

static enum result send(struct maker *maker, const cJSON *step, struct scope scope)
{
    const char *action = template_text(json_get(step, "action"), scope);
    bool is_patched = maker->patch != NULL;

    if (action == NULL && method_of(step) == NULL)
        return OK;

    const cJSON *body = body_of(maker, step, scope);
    struct request *request =
        action != NULL ? action_request(maker, action, body, scope) : plain_request(step, body, scope);
    json_remove(maker->variables, "reply");
    if (request == NULL) {
        maker->fault = "it lacks its id, name or location";
        return json_bool(step, "optional") ? OK : FAILED;
    }
    pairs_add(&request->headers, "Authorization",
              text_or(template_text(fixture("existing/%s/authorization", maker->cloud), scope), "Bearer drypool"));

    const struct call *call = backstage_send(maker->backstage, tenant_of(maker), request);
    if (call->problem != NULL) {
        maker->fault = text_cut(text_or(call->problem->message, call->problem->code), 1000);
        return json_bool(step, "optional") ? OK : FAILED;
    }

    /* A client may be newer than drypool, but a patch that has no effect is a mistake. */
    const cJSON *ignored = is_patched ? json_find(call->warnings, "rule", "aws.parameter.unknown") : NULL;
    maker->fault = json_string(ignored, "message");
    json_set(maker->variables, "reply", call->reply != NULL ? call->reply : json_parse_own(call->response.body));
    return ignored == NULL ? OK : FAILED;
}

/* Real values and made-up ones */

/* Only whole words, lest 10.0.0.1 be found in 10.0.0.12. */
static const char *replace_words(const char *text, const char *from, const char *to)
{
    struct buffer out = {0};
    const char *rest = text;

    for (const char *hit = strstr(text, from); hit != NULL; hit = strstr(hit + 1, from)) {
        if (hit < rest || (hit > text && isalnum((unsigned char)hit[-1])) || isalnum((unsigned char)hit[strlen(from)]))
            continue;
        buffer_add_bytes(&out, rest, (size_t)(hit - rest));
        buffer_add(&out, to);
        rest = hit + strlen(from);
    }
    return rest != text ? text_printf("%s%s", buffer_text(&out), rest) : text;
}

void maker_replace(cJSON *value, const char *from, const char *to)
{
    JSON_EACH (item, value)
        maker_replace(item, from, to);
    if (!cJSON_IsString(value))
        return;

    const char *text = replace_words(value->valuestring, from, to);
    size_t size = 0;
    const char *plain = regex_matches(text, "^[A-Za-z0-9+/]{100,}={0,2}$") ? base64_decode(text, &size) : NULL;
    const char *changed = plain != NULL && strlen(plain) == size ? replace_words(plain, from, to) : plain;
    value->valuestring = changed != plain ? base64_encode(changed) : (char *)text;
}

static void rename_stored(struct maker *maker, const char *made_up, const char *real)
{
    struct store *store = backstage_store(maker->backstage);
    struct records written = backstage_take_written(maker->backstage);
    struct map seen = {0};

    for (size_t i = written.count; i-- > 0;) {
        struct record record = written.items[i];

        if (!map_add(&seen, text_printf("%s %s %s", record.tenant, record.kind, record.id)) ||
            store_get(store, record.tenant, record.kind, record.id) == NULL)
            continue;

        cJSON *document = json_parse_own(record.text);
        if (text_contains(record.id, made_up))
            store_delete(store, record.tenant, record.kind, record.id);
        maker_replace(document, made_up, real);
        record.id = text_replace(record.id, made_up, real);
        record.alias = text_replace(record.alias, text_lower(made_up), text_lower(real));
        record.text = document != NULL ? json_print(document) : record.text;
        store_put(store, record);
    }
    maker_replace(maker->variables, made_up, real);
}

static void settle_values(struct maker *maker, const cJSON *step, struct scope scope)
{
    JSON_EACH (pair, json_get(step, "real")) {
        const char *made_up = template_text(json_get(pair, "0"), scope);
        const char *real = template_text(json_get(pair, "1"), scope);

        if (made_up != NULL && real != NULL && !text_equal(made_up, real))
            rename_stored(maker, made_up, real);
    }
    JSON_EACH (pair, json_get(step, "ours")) {
        const char *real = template_text(json_get(pair, "0"), scope);

        if (real != NULL)
            pairs_add(&maker->ours, real, template_text(json_get(pair, "1"), scope));
    }
    json_assign(maker->adopted, template_fill(json_get(step, "adopt"), scope));
}

static void change_document(struct maker *maker, const cJSON *change, struct scope scope)
{
    struct store *store = backstage_store(maker->backstage);
    const char *kind = json_string(change, "kind");
    const char *id = template_text(json_get(change, "id"), scope);

    if (id == NULL)
        return;

    cJSON *document = json_parse_own(text_or(store_get(store, tenant_of(maker), kind, id), "{}"));
    JSON_EACH (path, json_get(change, "drop"))
        json_remove(document, path->valuestring);
    JSON_EACH (patch, template_fill(json_get(change, "merge"), scope))
        json_merge(document, patch);
    store_put(store, (struct record){tenant_of(maker), kind, id, template_text(json_get(change, "alias"), scope),
                                     json_print(document)});
}

/* Entries of `existing` */

const char *maker_usual_tenant(const char *cloud)
{
    const char *member = json_as_text(fixture("existing/%s/identity", text_or(cloud, "")));

    return json_as_text(json_member(fixture("environment/identity"), member));
}

/* The entry's values, over the defaults of its kind and then those of its cloud. Defaults may name others. */
static cJSON *values_of(const struct maker *maker, const cJSON *entry, const cJSON *kind)
{
    cJSON *values = json_copy(entry);
    const char *region_in_zone = json_as_text(fixture("existing/%s/region_in_zone", maker->cloud));

    if (region_in_zone != NULL && json_has(values, "zone") && !json_has(values, "region"))
        json_set_string(values, "region", regex_capture(json_string(values, "zone"), region_in_zone));
    json_fill(values,
              json_build("{tenant: %s, region: %s}", tenant_of(maker), json_string(maker->variables, "region")));
    json_fill(values, fixture("existing/%s/defaults", maker->cloud));
    JSON_EACH (fallback, json_get(kind, "defaults")) {
        if (json_member(values, fallback->string) == NULL)
            json_put(values, fallback->string, template_fill(fallback, (struct scope){values}));
    }
    return values;
}

enum result maker_make_entry(struct maker *maker, const cJSON *entry, bool *was_there)
{
    const cJSON *kind = json_member(fixture("existing/%s/kinds", maker->cloud), json_string(entry, "kind"));
    const cJSON *values = values_of(maker, entry, kind);
    struct maker own = {
        maker->backstage, maker->cloud, fixture("existing/%s/steps", maker->cloud),
        json_build("{tenant: %s, region: %s}", json_string(values, "tenant"), json_string(values, "region"))};
    struct scope scope = {values, values, own.variables};

    own.adopted = maker->adopted;
    *was_there = json_has(kind, "find") && send(&own, json_get(kind, "find"), scope) == OK;
    if (*was_there)
        return OK;
    own.patch = json_get(entry, "with");

    enum result result = maker_run(&own, json_get(kind, "make"), scope);
    maker->fault = own.fault;
    return result;
}

static enum result make_named(struct maker *maker, const cJSON *entry)
{
    bool was_there = true;

    if (json_has(entry, "id") || json_has(entry, "name"))
        TRY(maker_make_entry(maker, entry, &was_there));
    if (!was_there && !json_bool(entry, "described"))
        strings_add(&maker->made_up, text_printf("%s %s", json_string(entry, "kind"),
                                                 text_or(json_string(entry, "id"), json_string(entry, "name"))));
    return OK;
}

/* Steps */

static enum result take_step(struct maker *maker, const cJSON *step, struct scope scope)
{
    if (json_has(step, "if") && !template_holds(json_get(step, "if"), scope))
        return OK;
    JSON_EACH (variable, json_get(step, "set"))
        json_put(maker->variables, variable->string, template_fill(variable, scope));
    TRY(make_named(maker, template_fill(json_get(step, "existing"), scope)));
    if (json_has(step, "like")) {
        struct scope other = scope;

        if (json_has(step, "of"))
            other.here = other.resource = template_fill(json_get(step, "of"), scope);
        TRY(maker_run(maker, json_get(json_member(maker->rows, json_string(step, "like")), "steps"), other));
    }
    TRY(send(maker, step, scope));
    settle_values(maker, step, scope);
    change_document(maker, json_get(step, "document"), scope);
    return OK;
}

enum result maker_run(struct maker *maker, const cJSON *steps, struct scope scope)
{
    JSON_EACH (step, steps) {
        if (!json_has(step, "each"))
            TRY(take_step(maker, step, scope));
        JSON_EACH (element, template_fill(json_get(step, "each"), scope)) {
            struct scope inner = scope;

            inner.here = element;
            TRY(take_step(maker, step, inner));
        }
    }
    return OK;
}
