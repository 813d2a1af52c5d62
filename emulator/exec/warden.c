/* The command's parent: it rules on the command's calls, runs its proxy, and sees that a signal reaches it once. */
#include <curl/curl.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/moment.h"
#include "base/text.h"
#include "exec/environment.h"
#include "exec/filter.h"
#include "exec/warden.h"
#include "net/listener.h"

#define RELAY_SIGNAL SIGRTMIN

enum {
    /* timeout(1) signals its child and then its group. Within this many milliseconds the two are one. */
    SAME_SIGNAL = 100,
};

/* The first three are polled. */
enum {
    CALLS,
    SIGNALS,
    GATE,
    POLLED,
};

/* The warden shares a process group with `exec` and the command, so what reaches it has reached them. */
struct echo {
    long long heard; /* When the group last got this signal. */
    bool expected;   /* `exec` got it too, and has yet to say so. */
    uint32_t sender;
    long long send_at; /* When the command is to get it, or 0. */
};

struct watch {
    struct warden warden;
    struct pollfd fds[POLLED];
    struct echo echoes[NSIG];
    pid_t command; /* 0 once it has ended. */
    int status_pipe;
};

bool confinement_is_active(void)
{
    int probe = open(WARDEN_PROBE, O_RDONLY | O_CLOEXEC);

    return probe >= 0 && close(probe) == 0;
}

void confinement_relay_signal(pid_t warden, int number, pid_t sender)
{
    sigqueue(warden, RELAY_SIGNAL, (union sigval){.sival_int = sender * NSIG + number});
}

static void hear(struct watch *watch, const struct signalfd_siginfo *received)
{
    long long now = moment_monotonic();
    bool relayed = received->ssi_signo == (unsigned)RELAY_SIGNAL;
    struct echo *echo = &watch->echoes[(relayed ? (unsigned)received->ssi_int : received->ssi_signo) % NSIG];

    if (!relayed) {
        if (getpgid(watch->command) == getpgrp())
            *echo = (struct echo){.heard = now, .expected = true, .sender = received->ssi_pid};
    } else if ((echo->expected && echo->sender == (uint32_t)received->ssi_int / NSIG) ||
               now - echo->heard < SAME_SIGNAL) {
        echo->expected = false;
    } else if (echo->send_at == 0) {
        echo->send_at = now + SAME_SIGNAL;
    }
}

/* Returns how long the next can wait, or -1. */
static int send_due_signals(struct watch *watch)
{
    long long now = moment_monotonic();
    int wait = -1;

    for (int number = 1; number < NSIG && watch->command > 0; number++) {
        struct echo *echo = &watch->echoes[number];

        if (echo->send_at > now) {
            wait = SAME_SIGNAL / 10;
        } else if (echo->send_at != 0) {
            echo->send_at = 0;
            kill(watch->command, number);
        }
    }
    return wait;
}

static void reap(struct watch *watch)
{
    int status;
    pid_t ended;

    while ((ended = waitpid(-1, &status, WNOHANG)) > 0) {
        if (ended != watch->command)
            continue;
        watch->command = 0;
        guard_files_finish(&watch->warden);
        if (write(watch->status_pipe, &status, sizeof(status)) < 0)
            continue; /* Nobody listens, but descendants may still need the warden. */
    }
    if (ended < 0)
        _exit(EXIT_SUCCESS);
}

static void admit(const struct watch *watch)
{
    static bool started;
    int connection = accept4(watch->fds[GATE].fd, NULL, NULL, SOCK_CLOEXEC);

    started = started || curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
    if (connection >= 0 && fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (int i = 0; i < POLLED; i++)
            close(watch->fds[i].fd);
        close(watch->status_pipe);
        gate_serve(watch->warden.confinement, connection);
        _exit(EXIT_SUCCESS);
    }
    close(connection);
}

static _Noreturn void keep_watch(struct watch *watch)
{
    struct arena scratch = {0};
    struct signalfd_siginfo received;

    for (arena_enter(&scratch);; arena_release(&scratch)) {
        if (poll(watch->fds, POLLED, send_due_signals(watch)) <= 0)
            continue;
        if ((watch->fds[CALLS].revents & POLLIN) != 0)
            calls_answer_next(&watch->warden, watch->fds[CALLS].fd);
        else if (watch->fds[CALLS].revents != 0)
            watch->fds[CALLS].fd = -1;
        if (watch->fds[GATE].revents != 0)
            admit(watch);
        while (watch->fds[SIGNALS].revents != 0 && read(watch->fds[SIGNALS].fd, &received, sizeof(received)) > 0) {
            if (received.ssi_signo == SIGCHLD)
                reap(watch);
            else
                hear(watch, &received);
        }
    }
}

/* The warden may outlast `exec`, so it must not hold the server's port, the state folder's lock or a caller's pipe. */
static void close_all_but(const int *kept, size_t count)
{
    struct strings open_files = path_entries("/proc/self/fd");
    int nothing = open("/dev/null", O_RDWR);

    STRINGS_EACH (path, open_files) {
        int fd = (int)strtol(text_tail(path, '/'), NULL, 10);
        bool stays = fd == nothing;

        for (size_t i = 0; i < count; i++)
            stays |= fd == kept[i];
        if (!stays && fd <= STDERR_FILENO)
            dup2(nothing, fd);
        else if (!stays)
            close(fd);
    }
}

/* A signal that is sent to drypool by name must not look like one to the group. */
static void take_own_name(void)
{
    size_t name_size = strlen(program_invocation_name);

    prctl(PR_SET_NAME, "warden");
    memset(program_invocation_name, ' ', name_size);
    memcpy(program_invocation_name, "warden", (size_t)least((long long)name_size, sizeof("warden") - 1));
}

static _Noreturn void give_up(const char *step)
{
    log_line("cannot confine the command (%s: %s); --unconfined runs it with real accounts and state in reach", step,
             strerror(errno));
    _exit(EXIT_CANNOT_RUN);
}

static void set_proxy(int port)
{
    static const char *const names[] = {"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"};

    for (size_t i = 0; i < COUNT(names); i++)
        setenv(names[i], text_printf("http://127.0.0.1:%d", port), true);
}

void confinement_enter(const struct confinement *confinement, int status_pipe)
{
    /* The kernel allows one listener, and under an outer `exec` its warden has it. */
    bool filters = confinement->confined && !confinement_is_active();
    struct watch watch = {.warden = {confinement}, .status_pipe = status_pipe};
    struct listener gate;
    sigset_t heard;
    sigset_t before;
    int channel[2];

    /* No signal ends or stops the warden, since the command may need it in order to handle that signal. */
    sigfillset(&heard);
    sigprocmask(SIG_BLOCK, &heard, &before);
    clock_gettime(CLOCK_REALTIME_COARSE, &watch.warden.started);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (listener_open("127.0.0.1:0", &gate) != OK)
        _exit(EXIT_CANNOT_RUN);
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) != 0 || (watch.command = fork()) < 0)
        give_up("fork");
    if (watch.command == 0) {
        if (filters && filter_install(channel[1]) != OK)
            give_up("seccomp with user notification");
        if (filters && !confinement_is_active())
            give_up("Linux 5.9 and a readable /proc");
        set_proxy(gate.port);
        sigprocmask(SIG_SETMASK, &before, NULL);
        return;
    }
    close(channel[1]);
    watch.warden.gate_port = gate.port;
    watch.warden.has_twins = confinement->private_folder != NULL && file_exists(confinement->private_folder);
    watch.fds[CALLS] = (struct pollfd){filters ? filter_receive_listener(channel[0]) : -1, POLLIN};
    watch.fds[GATE] = (struct pollfd){gate.fd, POLLIN};

    const int kept[] = {status_pipe, confinement->notes, watch.fds[CALLS].fd, gate.fd};
    close_all_but(kept, COUNT(kept));
    take_own_name();
    watch.fds[SIGNALS] = (struct pollfd){signalfd(-1, &heard, SFD_NONBLOCK | SFD_CLOEXEC), POLLIN};
    keep_watch(&watch);
}

int confinement_status(pid_t warden, int status_pipe)
{
    int status = 0;

    if (read(status_pipe, &status, sizeof(status)) <= 0)
        waitpid(warden, &status, 0);
    return status;
}

static _Noreturn void end_as(int status)
{
    sigset_t fatal;

    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
        sigemptyset(&fatal);
        sigaddset(&fatal, WTERMSIG(status));
        sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    }
    _exit(WEXITSTATUS(status));
}

void confinement_enter_in_place(const struct confinement *confinement)
{
    int status_pipe[2];
    sigset_t all;
    sigset_t before;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);

    pid_t warden = pipe2(status_pipe, O_CLOEXEC) == 0 ? fork() : -1;
    if (warden < 0)
        give_up("fork");
    if (warden == 0) {
        confinement_enter(confinement, status_pipe[1]);
        sigprocmask(SIG_SETMASK, &before, NULL);
        return;
    }
    close_all_but(status_pipe, 1);
    end_as(confinement_status(warden, status_pipe[0]));
}

enum result confinement_check(const struct confinement *confinement)
{
    int status = EXIT_FAILURE;
    pid_t warden = fork();

    if (warden == 0) {
        confinement_enter_in_place(confinement);
        _exit(EXIT_SUCCESS);
    }
    return warden > 0 && waitpid(warden, &status, 0) == warden && status == 0 ? OK : FAILED;
}
