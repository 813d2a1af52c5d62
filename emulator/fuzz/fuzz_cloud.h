/*
 * Fuzzes a cloud's dispatcher. Each input meets an emulator on which a case's set-up has made a cluster.
 *
 * An input is lines of "METHOD URL BODY", whose {names} are the set-up's. A line "allow" switches every rule
 * off, and "hold" stops the clock. No request may get a 5xx other than Azure's 501, nor break the store.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/log.h"
#include "cli/parts.h"
#include "conformance/case_file.h"
#include "conformance/case_run.h"
#include "core/dispatch.h"

static void send_line(struct emulator *emulator, const char *line, const cJSON *names)
{
    char *rest = text_copy(json_string(case_expand(json_new_string(line), names), ""));
    const char *method = strsep(&rest, " ");
    const char *url = text_or(strsep(&rest, " "), "/");
    struct request *request = request_new(method, url, rest);

    if (text_equal(line, "allow"))
        emulator->settings.allowed = strings_split("*", ',');
    if (text_equal(line, "hold"))
        emulator->settings.clock = "manual";
    if (text_contains(url, "_drypool") && !text_equal(method, "GET"))
        return; /* An injected fault may well be a 5xx. */
    pairs_add(&request->headers, "Authorization",
              case_authorization(request->host, json_string(names, "account")));

    struct client client = {emulator};
    const struct response *response = client_send(&client, request);
    if (response == NULL || (response->status >= 500 && response->status != 501) ||
        *store_fault(emulator->store) != '\0')
        log_fatal("%s: %s", text_printable(line), response != NULL ? response->body : "dropped");
}

static int fuzz_cloud(const char *cloud, const uint8_t *data, size_t size)
{
    static const cJSON *file;
    const char *fault = NULL;

    if (file == NULL)
        file = case_file_load(cloud, &fault);

    struct arena arena = {0};
    struct arena *outer = arena_enter(&arena);
    struct emulator *emulator = emulator_new((struct settings){.seeded = true, .journal_size = 16}, all_parts,
                                             store_open(NULL, &fault));
    struct case_runner runner = {&(struct client){emulator},
                                 .names = json_build("{id: 'a', uuid: 's', account: '111122223333'}")};
    struct strings lines = strings_split(text_slice((const char *)data, size), '\n');

    fault = case_run(&runner, file, json_build("{setup: 'cluster'}"));
    if (fault != NULL)
        log_fatal("%s", fault);
    STRINGS_EACH (line, lines)
        send_line(emulator, line, runner.names);
    send_line(emulator, "GET /_drypool/nodes?limit=3", runner.names);
    emulator_free(emulator);
    arena_enter(outer);
    arena_release(&arena);
    return 0;
}
