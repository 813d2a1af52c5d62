#include <signal.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/log.h"
#include "base/moment.h"
#include "base/random.h"
#include "base/text.h"
#include "cli/node_options.h"
#include "sync/devices.h"

static const struct option options[] = {
    {"kubeconfig", "FILE", "names the API server to write to; $KUBECONFIG and ~/.kube are never read"},
    {"context", "NAME", "the kubeconfig's context (default: its current one)"},
    {"interval", "SPAN", "the pause between rounds (default 500ms)"},
    {"allow-other-nodes", NULL, "go ahead although the API server has nodes of its own; they are left alone"},
    {0},
};

struct sync {
    struct client client;
    const char *path; /* Of the nodes, in the control API. */
    const char *devices_path;
    struct mirror mirror;
    long long interval;
    sigset_t stop_signals;
    uint64_t last_report; /* Its hash: the same is not said twice in a row. */
};

static void report(struct sync *sync, const char *text)
{
    if (random_hash(text) != sync->last_report)
        log_line("%s", text);
    sync->last_report = random_hash(text);
}

/* FAILED if drypool has gone, or the cluster has. What the API server refuses is tried again. */
static enum result run_round(struct sync *sync)
{
    const cJSON *list = client_control(&sync->client, "GET", sync->path, NULL);
    const cJSON *devices = list != NULL ? client_control(&sync->client, "GET", sync->devices_path, NULL) : NULL;
    struct mirror *mirror = &sync->mirror;

    if (devices == NULL)
        return log_failure("%s", sync->client.fault);
    if (mirror_round(mirror, json_get(list, "items")) != OK ||
        devices_mirror(mirror, devices, json_get(list, "items")) != OK)
        report(sync, mirror->fault);
    else
        report(sync, text_printf("%d node%s in %s", mirror->nodes, mirror->nodes == 1 ? "" : "s",
                                 mirror->remote->config.server));
    return OK;
}

static enum result run_until_stopped(struct sync *sync)
{
    const struct timespec pause = {sync->interval / SECOND, sync->interval % SECOND * 1000000};
    enum result result;

    do {
        struct arena round = {0};
        struct arena *outer = arena_enter(&round);

        result = run_round(sync);
        arena_enter(outer);
        arena_release(&round);
    } while (result == OK && sigtimedwait(&sync->stop_signals, NULL, &pause) < 0);
    return result;
}

static enum result check_both_ends(struct sync *sync, bool allows_strangers)
{
    struct strings strangers = {0};

    if (client_control(&sync->client, "GET", text_printf("%s&limit=1", sync->path), NULL) == NULL)
        return log_failure("%s", sync->client.fault);
    if (mirror_find_strangers(&sync->mirror, &strangers) != OK)
        return log_failure("%s", sync->mirror.fault);
    if (strangers.count == 0 || allows_strangers)
        return OK;
    return log_failure("%s has %zu other node%s, such as %s, so its pods could be bound to nodes that run nothing; "
                       "pass --allow-other-nodes to go ahead",
                       sync->mirror.remote->config.server, strangers.count, strangers.count == 1 ? "" : "s",
                       strangers.items[0]);
}

static enum result mirror_until_stopped(struct sync *sync)
{
    sigemptyset(&sync->stop_signals);
    sigaddset(&sync->stop_signals, SIGINT);
    sigaddset(&sync->stop_signals, SIGTERM);
    sigaddset(&sync->stop_signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &sync->stop_signals, NULL);
    signal(SIGPIPE, SIG_IGN);

    enum result result = run_until_stopped(sync);
    if (mirror_round(&sync->mirror, NULL) != OK || devices_mirror(&sync->mirror, NULL, NULL) != OK)
        return log_failure("nodes may be left behind, which the same command takes over again: %s", sync->mirror.fault);
    log_line("removed this sync's nodes");
    return result;
}

static int run_sync(const struct arguments *arguments)
{
    const char *path = option_text(arguments, "kubeconfig");
    const char *interval = text_or(option_text(arguments, "interval"), "500ms");
    struct sync sync = {option_client(arguments), node_options_path(arguments),
                        option_route(arguments, "devices", "cluster|tenant")};
    struct kubeconfig config;
    struct remote remote;
    const char *fault;

    if (text_blank(path) || text_blank(option_text(arguments, "cluster")))
        return usage_error("sync needs --kubeconfig FILE and --cluster NAME");
    if (!moment_parse_span(interval, &sync.interval) || sync.interval < 10 || sync.interval > 10 * SECOND)
        return usage_error("--interval takes a span from 10ms to 10s, not '%s'", interval);
    if (kubeconfig_read(path, option_text(arguments, "context"), &config, &fault) != OK)
        return usage_error("cannot use the kubeconfig %s: %s", path, fault);
    remote_open(&remote, config);
    sync.mirror = (struct mirror){&remote, text_after(sync.path, "nodes?")};

    bool done =
        check_both_ends(&sync, option_flag(arguments, "allow-other-nodes")) == OK && mirror_until_stopped(&sync) == OK;
    remote_close(&remote);
    client_close(&sync.client);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command command_sync = {
    .name = "sync",
    .summary = "Keep a cluster's nodes in a real Kubernetes API server, until stopped",
    .options = OPTION_TABLES(client_options, node_options, options),
    .run = run_sync,
};
