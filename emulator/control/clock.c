#include "serve/clock.h"

#include "control/query.h"
#include "control/routes.h"
#include "serve/dispatch.h"
#include "serve/rules.h"

cJSON *control_clock(struct emulator *emulator, const char *tenant)
{
    const struct clock *clock = clock_of(call_new(emulator, NULL, tenant));

    return json_build("{tenant: %s, mode: %s, now: %s}", tenant, clock->mode, moment_format(clock->now, 3));
}

static enum result get_clock(struct call *call)
{
    TRY(control_query_check(call, "tenant"));
    return call_reply(call, 200, control_clock(call->emulator, control_tenant(call)));
}

static enum result put_clock(struct call *call)
{
    const char *mode = json_string(call->body, "mode");

    TRY(control_check_members(call, "mode|tenant"));
    if (!clock_is_mode(mode))
        return reject(call, "control.invalid", "'mode' must be instant, manual, real, or a speed-up such as 60x.");
    clock_set_mode(call->emulator, control_tenant(call), mode);
    dispatch_settle_all(call->emulator);
    return get_clock(call);
}

static enum result advance_clock(struct call *call)
{
    const cJSON *seconds = json_get(call->body, "seconds");
    const char *span_text =
        cJSON_IsNumber(seconds) ? text_printf("%ss", json_print(seconds)) : json_string(call->body, "by");
    long long span;

    TRY(control_check_members(call, "seconds|by|tenant"));
    if (!moment_parse_span(span_text, &span))
        return reject(call, "control.invalid", "Give up to ten years as {\"seconds\": 90} or {\"by\": \"15m\"}.");
    clock_advance(call->emulator, control_tenant(call), span);
    dispatch_settle_all(call->emulator);
    return get_clock(call);
}

const struct route control_clock_routes[] = {
    {"GetClock", "GET", "/_drypool/clock", get_clock},
    {"SetClock", "PUT", "/_drypool/clock", put_clock},
    {"AdvanceClock", "POST", "/_drypool/clock/advance", advance_clock},
    {0},
};
