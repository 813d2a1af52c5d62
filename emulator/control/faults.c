/* Faults, one at a time. */
#include "serve/faults.h"
#include "control/query.h"
#include "control/routes.h"
#include "scenario/scenario.h"
#include "serve/rules.h"

/* A fault for every tenant is also one for each. */
static enum result list_faults(struct call *call)
{
    const char *tenant = control_tenant(call);
    cJSON *faults = faults_list(call->emulator->faults);

    TRY(control_query_check(call, "tenant"));
    JSON_EACH (fault, faults) {
        if (tenant != NULL && !condition_covers(fault, "tenant", tenant))
            json_detach(faults, fault);
    }
    return call_reply(call, 200, json_build("{faults: %p}", faults));
}

static enum result add_fault(struct call *call)
{
    const char *cause = NULL;
    const cJSON *added = scenario_add(call->emulator, call->body, "faults", control_tenant(call), &cause);

    if (added == NULL)
        return reject(call, "control.invalid", cause);

    cJSON *fault = faults_newest(call->emulator->faults);
    json_set(fault, "warnings", json_get(added, "warnings"));
    return call_reply(call, 201, fault);
}

static enum result delete_faults(struct call *call)
{
    TRY(control_check_members(call, "tenant"));
    scenario_lift(call->emulator, (struct selection){.list = "faults", .tenant = control_tenant(call)});
    return call_reply(call, 200, json_new_object());
}

static enum result delete_fault(struct call *call)
{
    long long id = 0;

    if (!text_to_int(call_parameter(call, "id"), &id) || !faults_remove(call->emulator->faults, id))
        return reject(call, "control.unknown-route", call->request->method, request_path(call->request));
    return call_reply(call, 200, json_new_object());
}

const struct route control_fault_routes[] = {
    {"ListFaults", "GET", "/_drypool/faults", list_faults},
    {"AddFault", "POST", "/_drypool/faults", add_fault},
    {"DeleteFaults", "DELETE", "/_drypool/faults", delete_faults},
    {"DeleteFault", "DELETE", "/_drypool/faults/{id}", delete_fault},
    {0},
};
