#include "conformance/grader/workers.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/text.h"
#include "conformance/grader/process.h"

enum {
    TICK = 5,
};

static const char *answer_path(const struct workers *workers, size_t job)
{
    return text_printf("%s/answer-%zu.json", workers->folder, job);
}

static pid_t start(const struct workers *workers, size_t job)
{
    fflush(NULL);

    pid_t worker = fork();
    if (worker != 0)
        return worker;
    /* So that the adapter is cleared away even if the grader, or its whole group, is killed outright. */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    _exit(file_write(answer_path(workers, job), json_print(workers->work(workers->context, job)), 0600) != OK);
}

static void finish(const struct workers *workers, size_t job)
{
    const char *path = answer_path(workers, job);
    cJSON *answer = json_parse_own(file_read(path, NULL));

    unlink(path);
    if (process_stop_signal() == 0)
        workers->done(workers->context, job, answer);
}

enum result workers_run(const struct workers *workers)
{
    pid_t *ids = arena_array(workers->jobs + 1, sizeof(*ids));
    size_t started = 0;
    size_t running = 0;

    while (running > 0 || (started < workers->jobs && process_stop_signal() == 0)) {
        for (; started < workers->jobs && running < workers->at_once && process_stop_signal() == 0; running++) {
            ids[started] = start(workers, started);
            started++;
        }
        poll(NULL, 0, TICK);
        /* Each by its id, because the server is a child too. */
        for (size_t job = 0; job < started; job++) {
            if (ids[job] > 0 && process_stop_signal() != 0)
                kill(ids[job], SIGTERM);
            if (ids[job] == 0 || (ids[job] > 0 && waitpid(ids[job], NULL, WNOHANG) == 0))
                continue;
            ids[job] = 0;
            running--;
            finish(workers, job);
        }
    }
    return process_stop_signal() == 0 ? OK : FAILED;
}
