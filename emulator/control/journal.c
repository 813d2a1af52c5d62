#include "core/journal.h"

#include "control/routes.h"

static enum result get_journal(struct call *call)
{
    const struct journal *journal = call->emulator->journal;
    const char *tenant = control_tenant(call);
    cJSON *entries = json_new_array();
    long long since = 0;

    text_to_int(call_query(call, "since"), &since);

    struct strings texts = journal_entries(journal, since);
    STRINGS_EACH (text, texts) {
        if (tenant == NULL || json_is(json_parse_own(text), "tenant", tenant))
            json_append(entries, cJSON_CreateRaw(text));
    }
    return call_reply(call, 200,
                      json_build("{entries: %p, last_seq: %lld, dropped: %i}", (void *)entries,
                                 journal_last_seq(journal), journal_dropped_through(journal) > since));
}

const struct route control_journal_routes[] = {
    {"GetJournal", "GET", "/_drypool/journal", get_journal},
    {0},
};
