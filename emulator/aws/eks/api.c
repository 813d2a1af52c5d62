#include "aws/eks/api.h"

#include "aws/eks/updates.h"
#include "aws/iam/iam.h"
#include "aws/pages.h"
#include "base/codec.h"
#include "serve/clock.h"
#include "wire/fixture.h"

#define TOKEN_KIND "eks.token"

enum {
    LARGEST_PAGE = 100,
    TOKENS_KEPT = 5000,
};

const cJSON *eks_fact(const char *name)
{
    return fixture("catalog/eks-service/%s", name);
}

int eks_limit(const char *name)
{
    return json_int(eks_fact("limits"), name, 0);
}

const char *eks_cluster_id(const struct call *call)
{
    return text_printf("%s/%s", call->region, call_parameter(call, "cluster"));
}

const char *eks_child_id(const struct call *call, const char *name)
{
    return text_printf("%s/%s/%s", call->region, call_parameter(call, "cluster"), name);
}

const char *eks_id(const struct call *call, const struct eks_kind *kind)
{
    return kind == &eks_clusters ? eks_cluster_id(call) : eks_child_id(call, call_parameter(call, kind->parameter));
}

static const char *load_text(struct call *call, const struct eks_kind *kind)
{
    const char *text = document_text(call, kind->stored_as, eks_id(call, kind));

    if (text == NULL && (kind == &eks_clusters || load_text(call, &eks_clusters) != NULL))
        (void)reject(call, kind->missing, call_parameter(call, kind->parameter));
    return text;
}

cJSON *eks_load(struct call *call, const struct eks_kind *kind)
{
    return json_parse_own(load_text(call, kind));
}

static enum result reply_with_text(struct call *call, const struct eks_kind *kind, const char *text)
{
    return call_reply_text(call, 200, JSON_TYPE, text_printf("{\"%s\":%s}", kind->member, text));
}

enum result eks_save(struct call *call, const struct eks_kind *kind, const char *id, const cJSON *document)
{
    const char *text = json_print(document);

    store_put(call->emulator->store, (struct record){call->tenant, kind->stored_as, id, NULL, text});
    return reply_with_text(call, kind, text);
}

/* The state can outlive the CA that a cluster was made under. */
static const char *with_current_authority(const struct call *call, const char *text)
{
    const char *authority = base64_encode(call->emulator->ca_pem);
    cJSON *cluster = text_contains(text, authority) ? NULL : json_parse_own(text);

    if (!json_has(cluster, "certificateAuthority.data"))
        return text;
    json_set_string(cluster, "certificateAuthority.data", authority);
    return json_print(cluster);
}

enum result eks_describe(struct call *call)
{
    const struct eks_kind *kind = call->route->data;
    const char *text = load_text(call, kind);

    call->subject = eks_id(call, kind);
    if (text == NULL)
        return FAILED;
    return reply_with_text(call, kind, kind == &eks_clusters ? with_current_authority(call, text) : text);
}

cJSON *eks_names(struct call *call, const struct eks_kind *kind)
{
    const char *prefix = kind == &eks_clusters ? text_printf("%s/", call->region) : eks_child_id(call, "");
    struct records records = store_list(call->emulator->store, call->tenant, kind->stored_as, prefix);
    struct strings names = {0};

    for (size_t i = 0; i < records.count; i++)
        strings_add(&names, text_after(records.items[i].id, prefix));
    strings_sort(&names);
    return json_new_strings(names);
}

enum result eks_reply_page(struct call *call, const char *member, cJSON *items)
{
    const char *asked = call_query(call, "maxResults");
    const char *next = NULL;
    long long size = LARGEST_PAGE;

    if (asked != NULL && (!text_to_int(asked, &size) || size < 1 || size > LARGEST_PAGE))
        return reject(call, "eks.request.page-size", asked);
    TRY(aws_page(call, items, (struct aws_page){member, text_or(call_query(call, "nextToken"), NULL), (int)size},
                 &next));
    return call_reply(call, 200, json_build("{%s: %p, nextToken: %s}", member, items, next));
}

double eks_now(struct call *call)
{
    return (double)clock_now(call) / SECOND;
}

void eks_stamp(struct call *call, cJSON *document)
{
    json_set_number(document, "createdAt", eks_now(call));
    json_set_number(document, "modifiedAt", eks_now(call));
}

long long eks_duration(const char *name)
{
    long long span = 0;

    moment_parse_span(json_as_text(json_member(eks_fact("durations"), name)), &span);
    return span;
}

struct operation *eks_start(struct call *call, struct operation plan)
{
    struct strings parts = strings_split(plan.target, '/');

    plan.id = plan.id != NULL ? plan.id : random_uuid(call_random(call));
    plan.scope = text_printf("%s/%s", strings_at(parts, 0), strings_at(parts, 1));
    plan.duration = plan.duration > 0 ? plan.duration : eks_duration(plan.kind);
    return operation_start(call, plan);
}

void eks_enter_region(struct call *call, const char *id)
{
    call->region = text_head(id, '/');
}

void eks_cancel_operations(struct call *call, const char *target)
{
    OPERATIONS_EACH (operation, operations_running(call, NULL)) {
        if (text_equal(operation->target, target) || text_equal(operation->scope, target)) {
            update_end(call, operation, "Cancelled");
            operation_cancel(call, operation, NULL);
        }
    }
}

enum result eks_check_quota(struct call *call, const struct eks_kind *kind, const char *prefix, const char *name)
{
    const char *rule = text_printf("eks.limit.%s", name);

    /* With the rule off there may be thousands, and counting them would slow every create. */
    if (!rule_applies(call, rule) || document_count(call, kind->stored_as, prefix) < eks_limit(name))
        return OK;
    return violate(call, rule, text_int(eks_limit(name)));
}

enum result eks_check_role(struct call *call, const char *arn, const char *service, const char *rule)
{
    const char *account = aws_arn_account(arn);
    const cJSON *role = iam_role(call, arn);

    if (account != NULL && !text_equal(account, call->tenant))
        TRY(violate(call, "eks.role.cross-account"));
    else if (role == NULL)
        TRY(violate(call, "eks.role.unknown", arn));
    return role != NULL && service != NULL && !iam_role_trusts(role, service) ? violate(call, rule, arn) : OK;
}

enum result eks_once(struct call *call)
{
    const struct eks_write *write = call->route->data;
    const char *token = json_string(call->body, "clientRequestToken");
    const char *name = text_or(json_string(call->body, "nodegroupName"), json_string(call->body, "name"));

    call->resource = text_or(name, call->resource);
    if (token == NULL)
        return write->handle(call);

    const char *id = text_printf("%s%s/%s %s", call->region, request_path(call->request), text_or(name, ""), token);
    const char *answer = document_text(call, TOKEN_KIND, id);
    if (answer != NULL)
        return call_reply_text(call, 200, JSON_TYPE, answer);

    json_remove(call->body, "clientRequestToken");
    TRY(write->handle(call));
    answer = call->reply != NULL ? json_print(call->reply) : call->response.body;
    store_put(call->emulator->store, (struct record){call->tenant, TOKEN_KIND, id, NULL, answer});
    store_trim(call->emulator->store, TOKEN_KIND, TOKENS_KEPT);
    return OK;
}
