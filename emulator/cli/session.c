#include "cli/session.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/regex.h"
#include "cli/history_file.h"
#include "cli/parts.h"
#include "net/listener.h"
#include "pools/cluster.h"
#include "scenario/from.h"
#include "scenario/scenario.h"
#include "serve/clock.h"
#include "serve/rules.h"
#include "sync/planes.h"

const struct option server_options[] = {
    {"listen", "ADDRESS:PORT", "where to listen; port 0 picks a free one (serve: 127.0.0.1:4680; exec: a free port)"},
    {"state", "DIR", "the folder for state, CA and client settings (default " DEFAULT_STATE_FOLDER ")"},
    {"ephemeral", NULL, "keep the state in memory and leave nothing behind"},
    {"hostname", "NAME", "a further name that the server is reached by", true},
    {"clock", "MODE", "instant (default), manual, real, or a speed-up such as 60x"},
    {"scenario", "NAME|FILE", "faults, quotas, stock and more, built in or your own", true},
    {"kubernetes", "KIND",
     "what answers at a cluster's endpoint: embedded (default), or real, with etcd and kube-apiserver"},
    {"from", "FILE", "start with what a Terraform state, or a cloud's description of a cluster or pool, holds", true},
    {"aws-caller", "ROLE", "call AWS as this assumed role, not as an IAM user"},
    {"as-of", "DATE", "GPUs, versions and rules as on that day (YYYY-MM-DD)"},
    {"allow", "RULE", "switch a rule off; * is a wildcard", true},
    {"seed", "N", "the same ids, names and fault decisions on every run"},
    {"journal-size", "N", "how many entries the journal keeps (default 10000)"},
    {"log", "FILE", "append each request's service, operation and User-Agent to a file"},
    {"token", "TOKEN", "what the control API asks for; made up if the server listens beyond loopback"},
    {0},
};

static enum result check_allowed(const char *pattern)
{
    struct strings ids = rule_ids();
    bool structural = false;

    STRINGS_EACH (id, ids) {
        if (!text_matches(id, pattern))
            continue;
        if (!json_is(rule_find(id), "kind", "structural"))
            return OK;
        structural = true;
    }
    if (structural)
        return log_failure("--allow %s: this cannot be switched off, as the request could not be served", pattern);
    return log_failure("--allow %s matches no rule; did you mean %s?", pattern, strings_nearest(ids, pattern));
}

static enum result read_settings(const struct arguments *arguments, struct settings *settings)
{
    struct strings hostnames = option_list(arguments, "hostname");
    long long journal_size = 0;

    *settings = (struct settings){
        .clock = text_or(option_text(arguments, "clock"), "instant"),
        .as_of = option_text(arguments, "as-of"),
        .allowed = option_list(arguments, "allow"),
        .seeded = option_text(arguments, "seed") != NULL,
        .token = option_text(arguments, "token"),
        .caller_role = option_text(arguments, "aws-caller"),
    };
    if (settings->caller_role != NULL && !regex_matches(settings->caller_role, "^[\\w+=,.@-]{1,64}$"))
        return log_failure("--aws-caller takes the name of a role, not '%s'", settings->caller_role);
    if (!clock_is_mode(settings->clock))
        return log_failure("--clock takes instant, manual, real or a speed-up such as 60x, not '%s'", settings->clock);
    TRY(option_check_date(arguments, "as-of"));
    STRINGS_EACH (pattern, settings->allowed)
        TRY(check_allowed(pattern));
    STRINGS_EACH (name, hostnames) {
        if (!regex_matches(name, "^\\w(?:[-.\\w]{0,250}\\w)?$"))
            return log_failure("--hostname takes a host name or IPv4 address without a port, not '%s'", name);
        strings_add(&settings->hostnames, text_lower(name));
    }
    TRY(option_int(arguments, "seed", 0, LLONG_MAX, &settings->seed));
    TRY(option_int(arguments, "journal-size", 1, 10000000, &journal_size));
    settings->journal_size = (int)journal_size;
    return OK;
}

enum result session_plan(const struct arguments *arguments, const char *default_listen, struct session_plan *plan)
{
    bool state_flag = pairs_get(arguments->flags, "state") != NULL;
    const char *kubernetes = text_or(option_text(arguments, "kubernetes"), "embedded");

    if (!text_among(kubernetes, "embedded|real"))
        return log_failure("--kubernetes takes embedded or real, not '%s'", kubernetes);
    if (state_flag && pairs_get(arguments->flags, "ephemeral") != NULL)
        return log_failure("--state and --ephemeral exclude each other");
    *plan = (struct session_plan){
        .listen = text_or(option_text(arguments, "listen"), default_listen),
        .state = !state_flag && option_flag(arguments, "ephemeral")
                     ? NULL
                     : text_or(option_text(arguments, "state"), DEFAULT_STATE_FOLDER),
        .log = option_text(arguments, "log"),
        .real_kubernetes = text_equal(kubernetes, "real"),
        .scenarios = option_list(arguments, "scenario"),
        .from = option_list(arguments, "from"),
    };
    return read_settings(arguments, &plan->settings);
}

static struct strings permitted_names(const struct settings *settings)
{
    struct strings names = strings_split("localhost,127.0.0.0/8," CLUSTER_ADDRESS_RANGE, ',');
    struct strings domains = cloud_domains();

    STRINGS_EACH (domain, domains)
        strings_add(&names, domain);
    STRINGS_EACH (name, settings->hostnames)
        strings_add_unique(&names, name);
    return names;
}

/* Kept in the folder, so that it outlasts a restart and a neighbouring container can read it. */
static const char *folder_token(const struct state_folder *folder)
{
    const char *path = text_printf("%s/token", folder->path);
    const char *token = text_trim(file_read(path, NULL));

    if (text_blank(token)) {
        token = random_secret();
        if (file_write(path, token, 0600) != OK)
            log_line("cannot write %s", path);
    }
    log_line("listening beyond loopback, so the control API asks for the token in %s", path);
    return token;
}

static int log_file = -1;

static void log_route(const struct call *call)
{
    if (!call->service->unlisted)
        dprintf(log_file, "%s\t%s\t%s\n", call->service->name, call->route->operation,
                text_printable(call_header(call, "User-Agent")));
}

static enum result open_log(const char *path, struct emulator *emulator)
{
    log_file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    emulator->on_route = log_route;
    return log_file >= 0 ? OK : log_failure("cannot write %s: %s", path, strerror(errno));
}

static enum result open_emulator(const struct session_plan *plan, const struct listener *listener,
                                 struct session *session)
{
    const char *path = plan->state != NULL ? text_printf("%s/state.db", session->folder.path) : NULL;
    const char *fault = NULL;
    struct store *store = store_open(path, &fault);

    if (store == NULL)
        return log_failure("the state in %s %s", path, fault);
    session->emulator = emulator_new(plan->settings, all_parts, store);
    if (session->emulator == NULL) {
        log_line("the state in %s cannot be written (%s)", path, store_fault(store));
        store_close(store);
        return FAILED;
    }
    session->authority = authority_open(session->folder.path, permitted_names(&plan->settings), &fault);
    if (session->authority == NULL)
        return log_failure("%s", fault);

    history_file_take_over(session->folder.path, session->emulator);
    session->emulator->ca_pem = authority_pem(session->authority);
    session->emulator->fingerprint = authority_fingerprint;
    session->emulator->authority = session->authority;
    session->emulator->port = listener->port;
    session->emulator->loopback = listener->loopback;
    if (!listener->loopback && plan->settings.token == NULL)
        session->emulator->settings.token = folder_token(&session->folder);
    STRINGS_EACH (scenario, plan->scenarios) {
        if (scenario_load(session->emulator, scenario, &fault) != OK)
            return log_failure("%s", fault);
    }
    if (from_load(session->emulator, plan->from, &fault) != OK)
        return log_failure("%s", fault);
    return plan->log != NULL ? open_log(plan->log, session->emulator) : OK;
}

enum result session_start(const struct session_plan *plan, struct session *session)
{
    struct listener listener;

    /* The port first: if it is busy, the folder is not touched. */
    *session = (struct session){0};
    TRY(listener_open(plan->listen, &listener));
    if (state_folder_open(plan->state, &session->folder) == OK && open_emulator(plan, &listener, session) == OK)
        session->server = server_start(listener.fd, session->emulator, session->authority);
    else
        close(listener.fd);
    if (session->server == NULL) {
        session_stop(session);
        return FAILED;
    }
    session->address = text_printf("%s:%d", listener.address, listener.port);
    session->client = (struct client){
        .emulator = session->emulator,
        .url = text_printf("http://%s:%d", listener.wildcard ? "127.0.0.1" : listener.address, listener.port),
        .token = session->emulator->settings.token,
    };
    if (plan->real_kubernetes && planes_open(session->emulator, session->folder.path, session->client.url) != OK) {
        session_stop(session);
        return FAILED;
    }
    return OK;
}

void session_stop(struct session *session)
{
    planes_close();
    server_stop(session->server);
    if (session->server != NULL && !session->folder.temporary)
        history_file_leave(session->folder.path, session->emulator);
    emulator_free(session->emulator);
    authority_close(session->authority);
    state_folder_close(&session->folder);
    *session = (struct session){0};
}

int session_signals(void)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD};
    sigset_t set;

    sigemptyset(&set);
    for (size_t i = 0; i < COUNT(caught); i++)
        sigaddset(&set, caught[i]);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGCHLD, SIG_DFL); /* If it were inherited as ignored, children could not be waited for. */
    return signalfd(-1, &set, SFD_CLOEXEC);
}
