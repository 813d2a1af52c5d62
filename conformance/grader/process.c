#include "conformance/grader/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/moment.h"
#include "base/text.h"

enum {
    TICK = 50,
    KEPT_OUTPUT = 512 * 1024,
};

/* The child's two streams, and a pipe that carries an errno if it cannot be started. */
enum {
    OUT,
    ERR,
    FAULT,
    PIPES
};

struct streams {
    struct pollfd fds[2];
    struct buffer texts[2];
};

static volatile sig_atomic_t stop_signal;

static void note_stop(int number)
{
    stop_signal = number;
}

void process_catch_stop_signals(void)
{
    const struct sigaction action = {.sa_handler = note_stop};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
}

int process_stop_signal(void)
{
    return stop_signal;
}

static char **null_terminated(struct strings list)
{
    char **array = arena_array(list.count + 1, sizeof(*array));

    for (size_t i = 0; i < list.count; i++)
        array[i] = text_copy(list.items[i]);
    return array;
}

static _Noreturn void become(const struct process *process, int input, int pipes[PIPES][2])
{
    char **argv = null_terminated(process->argv);
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    /* A session, not just a group, so that a client cannot wait at the user's terminal for an answer. */
    if (setsid() >= 0 && chdir(process->folder) == 0 && dup2(input, STDIN_FILENO) >= 0 &&
        dup2(pipes[OUT][1], STDOUT_FILENO) >= 0 && dup2(pipes[ERR][1], STDERR_FILENO) >= 0) {
        environ = null_terminated(process->environment);
        if (process->confine != NULL)
            process->confine();
        execvp(argv[0], argv);
    }

    int error = errno;
    _exit(write(pipes[FAULT][1], &error, sizeof(error)) > 0 ? 127 : 126);
}

/* A file in memory and not a pipe, so that a child that never reads blocks nobody. */
static int open_input(const char *text)
{
    int input = memfd_create("input", MFD_CLOEXEC);

    if (input < 0 || pwrite(input, text, strlen(text), 0) == (ssize_t)strlen(text))
        return input;
    close(input);
    return -1;
}

/* Returns the child's id. If it could not be started, process->status says why. */
static pid_t start(struct process *process, struct streams *streams)
{
    int pipes[PIPES][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    int input = open_input(process->input);
    bool ready = input >= 0;

    for (int i = 0; i < PIPES; i++)
        ready = ready && pipe2(pipes[i], O_CLOEXEC) == 0;

    pid_t child = ready ? fork() : -1;
    if (child == 0)
        become(process, input, pipes);
    process->status = child < 0 ? errno : 0;
    close(input);
    for (int i = 0; i < PIPES; i++)
        close(pipes[i][1]);
    if (child > 0 && read(pipes[FAULT][0], &process->status, sizeof(process->status)) <= 0)
        process->status = 0;
    close(pipes[FAULT][0]);
    for (int i = OUT; i <= ERR; i++)
        streams->fds[i] = (struct pollfd){pipes[i][0], POLLIN};
    return child;
}

static void keep(struct buffer *text, char *chunk, size_t size)
{
    for (char *nul = chunk; (nul = memchr(nul, '\0', size - (size_t)(nul - chunk))) != NULL;)
        *nul = '?';
    if (text->size > 2 * KEPT_OUTPUT) {
        memmove(text->data, text->data + text->size - KEPT_OUTPUT, KEPT_OUTPUT + 1);
        text->size = KEPT_OUTPUT;
    }
    buffer_add_bytes(text, chunk, size);
}

/* Waits up to `timeout` for output, and returns whether there was any news. */
static bool collect(struct streams *streams, int timeout)
{
    char chunk[16384];

    if (poll(streams->fds, COUNT(streams->fds), timeout) <= 0)
        return false;
    for (int i = OUT; i <= ERR; i++) {
        if (streams->fds[i].revents == 0)
            continue;

        ssize_t got = read(streams->fds[i].fd, chunk, sizeof(chunk));
        if (got > 0) {
            keep(&streams->texts[i], chunk, (size_t)got);
        } else {
            close(streams->fds[i].fd);
            streams->fds[i].fd = -1;
        }
    }
    return true;
}

/* The child is not reaped here, so that its id stays the group's until that has been killed. */
static bool has_ended(pid_t child, siginfo_t *ended)
{
    return waitid(P_PID, (id_t)child, ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended->si_pid != 0;
}

static bool any_open(const struct streams *streams)
{
    return streams->fds[OUT].fd >= 0 || streams->fds[ERR].fd >= 0;
}

static enum process_end supervise(struct process *process, pid_t child, struct streams *streams)
{
    long long deadline = moment_monotonic() + process->patience;
    long long next_watch = 0;
    siginfo_t ended = {0};

    /* A watcher's signal may end an adapter at once, while its client is still saving its state. */
    while (!has_ended(child, &ended) || (process->watch != NULL && any_open(streams))) {
        long long now = moment_monotonic();

        if (stop_signal != 0)
            return PROCESS_STOPPED;
        if (now >= deadline && ended.si_pid == 0)
            return PROCESS_LATE;
        if (now >= deadline)
            break;
        if (process->watch != NULL && now >= next_watch) {
            if (!process->watch(process->context, child))
                return PROCESS_STOPPED;
            next_watch = moment_monotonic() + TICK;
        }
        /* Once both streams are closed, the end is near. */
        collect(streams, any_open(streams) ? TICK : 2);
    }
    process->status = ended.si_status;
    return ended.si_code == CLD_EXITED ? PROCESS_EXITED : PROCESS_SIGNALED;
}

/* Returns whether there was any to kill. */
static bool kill_children(void)
{
    DIR *processes = opendir("/proc");
    bool found = false;
    long long id;
    long long parent;

    if (processes == NULL)
        return false;
    for (const struct dirent *entry; (entry = readdir(processes)) != NULL;) {
        if (!text_to_int(entry->d_name, &id))
            continue;

        /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
        const char *stat = file_read(text_printf("/proc/%lld/stat", id), NULL);
        if (text_to_int(strings_at(strings_split(text_tail(stat, ')'), ' '), 2), &parent) && parent == getpid())
            found |= kill((pid_t)id, SIGKILL) == 0;
    }
    closedir(processes);
    return found;
}

/* Descendants that left the group become this process's children when their parents die. */
static void sweep(pid_t child)
{
    kill(-child, SIGKILL);
    waitpid(child, NULL, 0);
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (reaped > 0)
            continue;
        if (!kill_children())
            return;
        waitpid(-1, NULL, 0);
    }
}

void process_run(struct process *process)
{
    struct streams streams = {0};
    long long started = moment_monotonic();

    prctl(PR_SET_CHILD_SUBREAPER, 1);

    pid_t child = start(process, &streams);
    process->end = process->status != 0 ? PROCESS_NOT_STARTED : supervise(process, child, &streams);
    process->took = moment_monotonic() - started;
    if (child > 0)
        sweep(child);
    for (long long until = moment_monotonic() + SECOND; collect(&streams, 0) && moment_monotonic() < until;)
        continue;
    close(streams.fds[OUT].fd);
    close(streams.fds[ERR].fd);
    process->out = buffer_text(&streams.texts[OUT]);
    process->err = buffer_text(&streams.texts[ERR]);
}

const char *process_end_text(const struct process *process)
{
    switch (process->end) {
    case PROCESS_EXITED:
        return text_printf("exited with status %d", process->status);
    case PROCESS_SIGNALED:
        return text_printf("was killed by signal %d (%s)", process->status, strsignal(process->status));
    case PROCESS_LATE:
        return text_printf("missed its deadline of %lld s", process->patience / SECOND);
    case PROCESS_NOT_STARTED:
        return text_printf("could not be started: %s: %s", process->argv.items[0], strerror(process->status));
    case PROCESS_STOPPED:
        break;
    }
    return "was stopped";
}
