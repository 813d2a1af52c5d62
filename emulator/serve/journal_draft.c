#include "serve/journal_draft.h"

#include "serve/clock.h"
#include "serve/confided.h"
#include "serve/operations.h"
#include "serve/redact.h"
#include "serve/rules.h"
#include "wire/fields.h"
#include "wire/fixture.h"

enum {
    LONGEST_FIELD = 1000,
};

#define TEXT_FIELD(member) STRUCT_FIELD(struct draft, TEXT, #member, member)

static const struct field draft_fields[] = {
    STRUCT_FIELD(struct draft, LONG, "seq", seq),
    TEXT_FIELD(type),
    TEXT_FIELD(time),
    TEXT_FIELD(virtual_time),
    TEXT_FIELD(cloud),
    TEXT_FIELD(tenant),
    TEXT_FIELD(service),
    TEXT_FIELD(operation),
    TEXT_FIELD(intent),
    TEXT_FIELD(resource),
    TEXT_FIELD(region),
    TEXT_FIELD(method),
    TEXT_FIELD(host),
    TEXT_FIELD(path),
    TEXT_FIELD(actor),
    {0},
};

const char *draft_print(const struct draft *draft)
{
    return fields_print(draft_fields, draft, draft->more);
}

static struct draft *new_draft(const char *type, cJSON *more)
{
    struct draft *draft = NEW(struct draft);

    *draft = (struct draft){.type = type, .time = moment_format(moment_now(), 3), .more = more};
    return draft;
}

static struct draft *draft_of_call(struct call *call, const char *type, const struct problem *problem)
{
    struct draft *draft = new_draft(type, json_new_object());

    draft->virtual_time = moment_format(clock_now(call), 3);
    draft->cloud = call->cloud != NULL ? call->cloud->name : NULL;
    draft->tenant = text_cut(call->tenant, LONGEST_FIELD);
    if (problem != NULL)
        draft->more = json_build("{rule: %s, code: %s, message: %s}", problem->rule, problem->code, problem->message);
    if (json_first(call->warnings) != NULL)
        json_add(draft->more, "warnings", json_copy(call->warnings));
    return draft;
}

/* A vault's or a storage account's own host does not tell whose it is. */
static const struct hidden *secrets_of(const struct call *call)
{
    return confided_secrets(call->emulator->store, text_equal(call->tenant, NO_TENANT) ? NULL : call->tenant);
}

static void remove_confided(struct call *call, struct draft *draft)
{
    const struct hidden *secrets = secrets_of(call);

    if (secrets == NULL)
        return;
    draft->host = hidden_cut(secrets, draft->host);
    draft->path = hidden_cut(secrets, draft->path);
    draft->resource = hidden_cut(secrets, draft->resource);
    JSON_EACH (member, draft->more) {
        if (text_among(member->string, "body|form|reply|message|warnings|target|not_imitated"))
            hidden_remove(secrets, member);
    }
}

struct draft *draft_of_operation(struct call *call, const struct operation *operation, const char *outcome)
{
    struct draft *draft = draft_of_call(call, "operation", operation->failure);

    json_assign(draft->more, json_build("{id: %s, kind: %s, target: %s, outcome: %s}", operation->id, operation->kind,
                                        text_cut(operation->target, LONGEST_FIELD), outcome));
    remove_confided(call, draft);
    return draft;
}

struct draft *draft_of_note(struct call *call, cJSON *row)
{
    const struct hidden *secrets = secrets_of(call);
    struct draft *draft = NEW(struct draft);

    if (secrets != NULL)
        hidden_remove(secrets, row);
    *draft = (struct draft){.tenant = json_string(row, "tenant"), .more = row};
    return draft;
}

static void add_printed(cJSON *entry, const char *key, const char *json_text)
{
    if (json_text != NULL)
        json_add(entry, key, cJSON_CreateRaw(json_text));
}

/* Beside the method, the path and the body, only these change what a request does. */
static cJSON *telling_headers(const struct request *request)
{
    static const char *const names[] = {"If-Match", "If-None-Match", "X-Amz-Target"};
    cJSON *headers = json_new_object();

    for (size_t i = 0; i < COUNT(names); i++)
        json_add(headers, names[i], json_new_string(text_cut(request_header(request, names[i]), LONGEST_FIELD)));
    return json_first(headers) != NULL ? headers : NULL;
}

static struct draft *draft_of_head(struct call *call)
{
    const struct request *request = call->request;
    struct draft *draft = draft_of_call(call, "request", call->problem);

    draft->service = call->service->name;
    draft->operation = call->route != NULL ? call->route->operation : NULL;
    draft->intent = call->intent;
    draft->resource = text_cut(call->resource, LONGEST_FIELD);
    draft->region = text_cut(call->region, LONGEST_FIELD);
    draft->method = text_cut(request->method, LONGEST_FIELD);
    draft->host = text_cut(request->host, LONGEST_FIELD);
    draft->path = text_cut(redact_target(request), LONGEST_FIELD);
    draft->actor = text_cut(call_header(call, "X-Drypool-Actor"), LONGEST_FIELD);
    json_add(draft->more, "headers", telling_headers(request));
    json_add(draft->more, "write", cJSON_CreateBool(call_writes(call)));
    json_add(draft->more, "status", cJSON_CreateNumber(call->response.status));
    return draft;
}

/* Clients ask for what is not there all the time, to learn that it is not. Not every API says so by a 404. */
static bool is_routine(const struct problem *problem)
{
    return problem != NULL && (problem->status == 404 || json_bool(problem->facts, "routine"));
}

struct draft *draft_of_request(struct call *call, const char *body, bool *awaits_cluster_read)
{
    bool has_bodies =
        body != NULL || call->action != NULL || call_writes(call) || text_equal(call->intent, "cluster.get");
    bool shows_bodies = has_bodies && call->route != NULL && (call->route->flags & ROUTE_SECRET) == 0 &&
                        !secret_holder_path(request_path(call->request));
    struct draft *draft = draft_of_head(call);
    cJSON *entry = draft->more;

    if (is_routine(call->problem))
        json_set_bool(entry, "routine", true);
    if (call->response.drop)
        json_set_bool(entry, "dropped", true);
    if (shows_bodies) {
        add_printed(entry, "body", body);
        add_printed(entry, "form", call->action != NULL ? redact_form(call->request) : NULL);
    }
    if (shows_bodies && call->problem == NULL && call_writes(call)) {
        add_printed(entry, "reply", redact_print(call->reply));
    } else if (shows_bodies && call->problem == NULL && *awaits_cluster_read &&
               text_equal(call->intent, "cluster.get")) {
        add_printed(entry, "reply", redact_print(json_parse_own(call->response.body)));
        *awaits_cluster_read = false;
    }
    json_assign(entry, call->notes);
    if (call->outer != NULL)
        json_set_bool(entry, "inner", true);
    remove_confided(call, draft);
    return draft;
}

struct draft *draft_of_refused_host(const char *authority)
{
    authority = text_cut(authority, LONGEST_FIELD);
    return new_draft("connect", json_build("{host: %s, status: 403, not_imitated: {host: %s}}", authority, authority));
}

struct draft *draft_of_failed_handshake(const char *host, const char *stage)
{
    host = text_printable(text_cut(host, LONGEST_FIELD));
    return new_draft("connect", json_build("{host: %s, handshake: {host: %s, cause: %p}}", host, host,
                                           fixture("handshakes/%s", stage)));
}
