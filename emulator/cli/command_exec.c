#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/client_plan.h"
#include "cli/output.h"
#include "cli/session.h"
#include "exec/path.h"
#include "exec/summary.h"
#include "exec/terraform.h"
#include "report/report.h"

static const struct option options[] = {
    {"report", "FILE", "write a report on the pools, of this and earlier commands, to FILE.md or FILE.json"},
    {"fail-on-warning", NULL, "exit with 1 if anything was accepted that cannot work"},
    {"fail-on-leak", NULL, "exit with 1 if pools that the command made are left"},
    {0},
};

/* What `exec` runs, and under which terms. */
struct job {
    const struct arguments *arguments;
    struct environment_plan plan;
    struct confinement confinement;
    int signals;
};

/* Serves, if there is a server here, and passes signals on until the command ends. Returns its exit status. */
static int attend(pid_t warden, int status_pipe, struct server *server, int signals)
{
    int either = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event event;
    struct signalfd_siginfo received;

    epoll_ctl(either, EPOLL_CTL_ADD, signals, &(struct epoll_event){EPOLLIN, {.fd = signals}});
    epoll_ctl(either, EPOLL_CTL_ADD, status_pipe, &(struct epoll_event){EPOLLIN, {.fd = status_pipe}});
    do {
        if (server != NULL)
            server_run_until(server, either);
        event.data.fd = -1;
        epoll_wait(either, &event, 1, -1);
        if (event.data.fd == signals && read(signals, &received, sizeof(received)) > 0 && received.ssi_signo != SIGCHLD)
            confinement_relay_signal(warden, (int)received.ssi_signo, (pid_t)received.ssi_pid);
    } while (event.data.fd != status_pipe);
    close(either);

    int status = confinement_status(warden, status_pipe);
    return WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
}

static int judge(const struct arguments *arguments, struct summary_counts counts)
{
    int status = EXIT_SUCCESS;

    if (counts.warnings > 0 && option_flag(arguments, "fail-on-warning")) {
        log_line("failing because of --fail-on-warning");
        status = EXIT_FAILURE;
    }
    if (counts.pools_left > 0 && option_flag(arguments, "fail-on-leak")) {
        log_line("failing because of --fail-on-leak");
        status = EXIT_FAILURE;
    }
    return status;
}

static int write_report(const char *path, struct client *client, const cJSON *before)
{
    if (path == NULL)
        return EXIT_SUCCESS;

    const cJSON *report = summary_report(client, before);
    return report != NULL ? output_write(path, report_for_file(report, path)) : output_fault(client);
}

/* A local backend starts from this file. A remote one gets its copy from the server. */
static enum result write_seed(const struct job *job, struct client *client)
{
    const char *folder = job->confinement.private_folder;
    const char *state = client_control_text(client, "GET", "from/state", NULL);
    const char *path = path_join(folder, "seed.tfstate");
    const char *earlier = text_printf("%s/files%s/terraform.tfstate", folder, path_resolved("."));

    if (text_blank(state)) {
        unlink(path);
    } else if (!job->plan.confined) {
        log_line("--from: without confinement, Terraform's local backend gets no copy of the state");
    } else if (!text_equal(file_read(path, NULL), state)) {
        if (!text_blank(file_read(earlier, NULL)))
            return log_failure("--from: Terraform has another state here from an earlier run; remove %s", folder);
        if (file_make_folder(folder) != OK || file_write(path, state, 0600) != OK)
            return log_failure("cannot write %s: %s", path, strerror(errno));
    }
    return OK;
}

static int run_child(struct job *job, struct session *session)
{
    struct environment environment;
    struct summary_counts counts;
    int status_pipe[2];

    if (environment_prepare(&session->client, &job->plan, &environment) != OK ||
        write_seed(job, &session->client) != OK)
        return EXIT_FAILURE;
    job->confinement.url = session->client.url;
    job->confinement.own_folder = path_resolved(job->plan.folder);
    pairs_add(&environment.set, PRIVATE_FOLDER_VARIABLE, job->confinement.private_folder);

    const cJSON *before = summary_begin(&session->client, session->server == NULL ? job->plan.identity : NULL);
    pid_t warden = pipe2(status_pipe, O_CLOEXEC) == 0 ? fork() : -1;
    if (warden == 0) {
        environment_apply(&environment);
        confinement_enter(&job->confinement, status_pipe[1]);
        environment_exec(job->arguments->program);
    }
    if (warden < 0) {
        log_line("cannot start %s: %s", job->arguments->program[0], strerror(errno));
        return EXIT_FAILURE;
    }
    close(status_pipe[1]);

    int status = attend(warden, status_pipe[0], session->server, job->signals);
    if (summary_print(&session->client, before, &job->confinement.passes, &counts) != OK)
        counts = (struct summary_counts){1, 1}; /* What cannot be checked must not pass. */
    confinement_report(&job->confinement, status != EXIT_SUCCESS);
    waitpid(warden, NULL, WNOHANG);
    if (status != EXIT_SUCCESS)
        summary_note_failure(&session->client, before, job->arguments->program, status);
    else
        status = judge(job->arguments, counts);

    int written = write_report(option_text(job->arguments, "report"), &session->client, before);
    return status != EXIT_SUCCESS ? status : written;
}

/* Tenants share a server, but neither settings nor Terraform's state. */
static const char *folder_in(const struct job *job, const char *state, const char *name)
{
    const char *tenant = option_text(job->arguments, "tenant");

    return path_join(tenant != NULL ? text_printf("%s/tenants/%s", state, text_lower(tenant)) : state, name);
}

static int run_with_own_server(struct job *job)
{
    struct session_plan server_plan;
    struct session session;

    if (session_plan(job->arguments, "127.0.0.1:0", &server_plan) != OK)
        return EXIT_USAGE;
    if (session_start(&server_plan, &session) != OK)
        return EXIT_FAILURE;
    job->plan.folder = folder_in(job, session.folder.path, "clients");
    job->confinement.private_folder = folder_in(job, session.folder.path, "private");
    job->confinement.ephemeral = server_plan.state == NULL;

    /* Without confinement, Terraform's state is in the working folder. */
    const char *workspace = TERRAFORM_WORKSPACES "/" TERRAFORM_WORKSPACE;
    bool discards = job->confinement.ephemeral && !job->plan.confined && !file_exists(workspace);
    int status = run_child(job, &session);
    if (discards) {
        file_remove_tree(workspace);
        rmdir(TERRAFORM_WORKSPACES);
    }
    session_stop(&session);
    return status;
}

static int run_with_running_server(struct job *job)
{
    struct session session = {.client = option_client(job->arguments)};
    bool has_tenant = job->plan.identity != NULL;
    const char *settings = getenv("DRYPOOL_SETTINGS");
    const char *private = has_tenant ? NULL : getenv(PRIVATE_FOLDER_VARIABLE);

    for (const struct option *option = server_options; option->name != NULL; option++) {
        if (text_equal(option->name, "token") || option_text(job->arguments, option->name) == NULL)
            continue;
        if (pairs_get(job->arguments->flags, option->name) != NULL)
            return usage_error("--%s is a server option, but DRYPOOL_URL names a running server; unset it to start "
                               "a new one",
                               option->name);
        if (!confinement_is_active()) /* A nested `exec` inherits what the outer one has used. */
            log_line("%s is ignored, since DRYPOOL_URL names a running server", option_variable(option->name));
    }

    /* Settings from `drypool env` or an outer `exec` are shared, so that a kubeconfig outlasts one command. */
    bool shares = !has_tenant && text_starts(settings, "/") && file_exists(path_join(settings, "ca-bundle.pem"));
    if (!shares && state_folder_open(NULL, &session.folder) != OK)
        return EXIT_FAILURE;
    job->plan.folder = shares ? settings : session.folder.path;
    job->confinement.private_folder = text_or(private, folder_in(job, path_resolved(DEFAULT_STATE_FOLDER), "private"));

    int status = run_child(job, &session);
    client_close(&session.client);
    session_stop(&session);
    return status;
}

static int run(const struct arguments *arguments)
{
    struct job job = {arguments};
    const char *report = option_text(arguments, "report");

    if (arguments->program[0] == NULL)
        return usage_error("exec needs a command to run, as in: drypool exec -- terraform apply");
    if (report != NULL && !report_has_format(report))
        return usage_error("--report takes a name that ends in .md or .json, not '%s'", report);
    if (plan_confinement(arguments, &job.confinement) != OK ||
        plan_environment(arguments, &job.confinement, &job.plan) != OK)
        return EXIT_USAGE;
    job.signals = session_signals();
    return text_blank(getenv("DRYPOOL_URL")) ? run_with_own_server(&job) : run_with_running_server(&job);
}

const struct command command_exec = {
    .name = "exec",
    .operands = "-- COMMAND...",
    .summary = "Run a command with every cloud client pointed at the emulator, and exit with its status",
    .options = OPTION_TABLES(server_options, environment_options, keep_options, confinement_options, options),
    .run = run,
    .runs_program = true,
};
