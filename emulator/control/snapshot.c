#include "serve/snapshot.h"

#include "base/heap.h"
#include "control/query.h"
#include "control/routes.h"
#include "serve/dispatch.h"
#include "serve/rules.h"

/* A restore needs memory for this many copies beside the file, to parse it, check its sum and store it. */
enum {
    RESTORE_COPIES = 4
};

/* A restore replaces every tenant's state, which must not surprise a caller who named one. */
static enum result refuse_query(struct call *call)
{
    if (call->request->query.count == 0)
        return OK;
    return reject(call, "control.invalid", "A snapshot covers every tenant, and no parameter narrows it.");
}

static enum result get_snapshot(struct call *call)
{
    if (call->request->query.count > 1 || call_query(call, "with_secrets") == NULL)
        TRY(refuse_query(call));
    TRY(control_query_check_choice(call, "with_secrets", "true|false"));

    const cJSON *snapshot = snapshot_take(call->emulator, text_equal(call_query(call, "with_secrets"), "true"));
    if (snapshot == NULL)
        return reject(call, "control.invalid",
                      text_printf("The state is too large for a snapshot, which holds up to %d documents and "
                                  "operations. Copy the state folder instead.",
                                  SNAPSHOT_MAX_ROWS));
    return call_reply_text(call, 200, JSON_TYPE, text_printf("%s\n", json_print_pretty(snapshot)));
}

static enum result put_snapshot(struct call *call)
{
    TRY(refuse_query(call));
    if (!heap_has_room(RESTORE_COPIES * call->request->body_size))
        return reject(call, "control.bad-snapshot", "is too large for the memory that this server may use");

    size_t mark = text_mark_size(call->request->body);
    const char *fault = NULL;
    const cJSON *snapshot = json_parse(call->request->body + mark, call->request->body_size - mark, &fault);
    const char *objection = snapshot != NULL ? snapshot_objection(snapshot) : text_printf("is not JSON (%s)", fault);

    if (objection != NULL)
        return reject(call, "control.bad-snapshot", objection);
    snapshot_restore_store(call->emulator, snapshot);

    /* Memory cannot be rolled back. If this fails, the error sticks and the dispatcher reports it. */
    if (transaction_commit(call->emulator) == OK)
        snapshot_restore_memory(call->emulator, snapshot);
    return call_reply(call, 200,
                      json_build("{documents: %d, operations: %d, options: %p, withheld: %p}",
                                 json_count(json_get(snapshot, "state.documents")),
                                 json_count(json_get(snapshot, "state.operations")),
                                 snapshot_differing_options(call->emulator, snapshot),
                                 json_new_strings(json_strings(snapshot, "state.withheld"))));
}

const struct route control_snapshot_routes[] = {
    {"GetSnapshot", "GET", "/_drypool/snapshot", get_snapshot},
    {"RestoreSnapshot", "PUT", "/_drypool/snapshot", put_snapshot, 0, NULL, control_raw_body},
    {0},
};
