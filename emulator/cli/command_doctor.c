/* Tries each installed client against a fresh server. fixtures/doctor.json says how. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "cli/parts.h"
#include "cli/session.h"
#include "exec/environment.h"
#include "pools/cluster.h"
#include "serve/journal.h"
#include "wire/fixture.h"

enum {
    EXIT_TIMED_OUT = 124, /* By timeout(1). */
    LINES_QUOTED = 8,
};

struct examination {
    struct session session;
    struct environment environment;
    int signals;
    long long seconds;
    bool interrupted;
    int tried;
    int failed;
};

struct outcome {
    int status;
    struct strings lines; /* Those of its output that are not empty. */
};

static const struct option options[] = {
    {"providers", NULL, "also try Terraform's three providers, which 'terraform init' must download"},
    {"timeout", "SECONDS", "how long one client may take (default 120)"},
    {0},
};

static int attend(struct examination *exam, pid_t child)
{
    struct signalfd_siginfo received;
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        server_run_until(exam->session.server, exam->signals);
        if (read(exam->signals, &received, sizeof(received)) > 0 && received.ssi_signo != SIGCHLD) {
            exam->interrupted = true;
            kill(child, SIGTERM);
        }
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
}

static struct outcome run_script(struct examination *exam, const cJSON *probe, const char *key)
{
    const char *folder = text_printf("%s/%s", exam->session.folder.path, json_string(probe, "name"));
    char *script = text_printf("mkdir -p %1$s && cd %1$s && { %2$s; } </dev/null >output 2>&1",
                               text_shell_quote(folder), json_string(probe, key));
    const char *program[] = {"timeout", "-k", "5", text_int(exam->seconds), "sh", "-c", script, NULL};

    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        environment_apply(&exam->environment);
        environment_exec((char **)program);
    }

    struct outcome outcome = {child > 0 ? attend(exam, child) : EXIT_FAILURE};
    struct strings lines = strings_split(file_read(text_printf("%s/output", folder), NULL), '\n');
    STRINGS_EACH (line, lines)
        strings_add(&outcome.lines, text_or(text_trim(line), NULL));
    return outcome;
}

static void report_failure(struct examination *exam, const cJSON *probe, struct outcome outcome, const char *why)
{
    if (exam->interrupted)
        return;
    exam->failed++;
    printf("FAILED  %-18s %s\n", json_string(probe, "name"),
           outcome.status == EXIT_TIMED_OUT ? text_printf("did not end within %lld s", exam->seconds) : why);
    for (size_t i = (size_t)most((long long)outcome.lines.count - LINES_QUOTED, 0); i < outcome.lines.count; i++)
        printf("        | %s\n", text_printable(text_cut(outcome.lines.items[i], 200)));
    printf("        %s\n", json_string(probe, "advice"));
}

static bool was_reached(const struct examination *exam, long long since)
{
    struct strings entries = journal_entries(exam->session.emulator->journal, since);

    STRINGS_EACH (entry, entries) {
        if (json_is(json_parse_own(entry), "type", "request"))
            return true;
    }
    return false;
}

static void examine(struct examination *exam, const cJSON *probe)
{
    const char *absent = json_string(probe, "absent_if_it_says");
    struct outcome version = run_script(exam, probe, "version");

    if (version.status == EXIT_NOT_FOUND ||
        (absent != NULL && text_contains(strings_join(version.lines, " "), absent))) {
        printf("absent  %s\n", json_string(probe, "name"));
        return;
    }
    exam->tried++;
    if (version.status != EXIT_SUCCESS) {
        report_failure(exam, probe, version, "is installed, but does not start");
        return;
    }

    long long since = journal_last_seq(exam->session.emulator->journal);
    struct outcome trial = run_script(exam, probe, "try");
    if (!was_reached(exam, since))
        report_failure(exam, probe, trial, "sent drypool no request");
    else if (trial.status != EXIT_SUCCESS && !json_bool(probe, "reach_is_enough"))
        report_failure(exam, probe, trial, "reached drypool, but failed");
    else
        printf("ok      %-18s %s%s\n", json_string(probe, "name"),
               text_printable(text_cut(strings_at(version.lines, 0), 60)),
               json_bool(probe, "reach_is_enough") ? " (proxy and CA only)" : "");
}

/* Something for kubectl to talk to. */
static enum result make_cluster(struct examination *exam)
{
    const cJSON *order = fixture("doctor/cluster");
    struct request *request = request_new("POST", json_string(order, "url"), json_print(json_get(order, "json")));

    pairs_add(&request->headers, "Authorization", "Bearer doctor");
    client_send(&exam->session.client, request);
    client_control(&exam->session.client, "GET", "pools", NULL);

    const struct cluster *cluster = clusters_list(exam->session.emulator, NULL);
    if (cluster == NULL)
        return log_failure("the server made no cluster to try the clients on");
    pairs_add(&exam->environment.set, "CLUSTER", cluster->endpoint);
    return OK;
}

static int examine_all(struct examination *exam, const struct arguments *arguments)
{
    struct environment_plan plan = {cloud_domains(), text_printf("%s/clients", exam->session.folder.path)};

    if (environment_prepare(&exam->session.client, &plan, &exam->environment) != OK || make_cluster(exam) != OK)
        return EXIT_FAILURE;
    JSON_EACH (probe, fixture("doctor/probes")) {
        bool wanted = arguments->operands.count > 0
                          ? strings_has(arguments->operands, json_string(probe, "name"))
                          : !json_bool(probe, "downloads") || option_flag(arguments, "providers");

        if (wanted && !exam->interrupted)
            examine(exam, probe);
    }
    if (exam->interrupted)
        return EXIT_FAILURE;
    if (exam->tried == 0)
        puts("\nNo client is on the PATH. Install one, or add its folder.");
    else
        printf("\n%d tried, %d failed.\n", exam->tried, exam->failed);
    return exam->tried > 0 && exam->failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int run(const struct arguments *arguments)
{
    struct examination exam = {.seconds = 120};
    struct strings names = {0};

    JSON_EACH (probe, fixture("doctor/probes"))
        strings_add(&names, json_string(probe, "name"));
    STRINGS_EACH (name, arguments->operands) {
        if (!strings_has(names, name))
            return usage_error("doctor knows no client '%s', only %s", name, strings_join(names, ", "));
    }
    if (option_int(arguments, "timeout", 1, 86400, &exam.seconds) != OK)
        return EXIT_USAGE;
    exam.signals = session_signals();
    if (session_start(&(struct session_plan){.listen = "127.0.0.1:0"}, &exam.session) != OK)
        return EXIT_FAILURE;

    int status = examine_all(&exam, arguments);
    session_stop(&exam.session);
    return status;
}

const struct command command_doctor = {
    .name = "doctor",
    .operands = "[CLIENT...]",
    .summary = "Find the installed clients and try each against a fresh server",
    .options = OPTION_TABLES(options),
    .run = run,
};
