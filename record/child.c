#include "record/child.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/signals.h"

/* A command that outlasts an interrupt by this long is terminated. */
enum { GRACE_MILLISECONDS = 3000, POLL_MILLISECONDS = 100 };

/* The exit statuses that a shell gives in these cases. */
enum { CANNOT_RUN = 126, NOT_FOUND = 127, KILLED = 128 };

_Noreturn static void become_command(int gate, const char *const *words) {
    char byte;
    ssize_t got;
    /* End the command if the recorder dies, as it does when its output pipe is closed. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    while ((got = read(gate, &byte, 1)) < 0 && errno == EINTR)
        continue;
    if (got != 1 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        _exit(CANNOT_RUN);
    signal(SIGXFSZ, SIG_DFL);
    execvp(words[0], (char *const *)words);
    int failure = errno;
    send(gate, &failure, sizeof failure, MSG_NOSIGNAL);
    _exit(failure == ENOENT ? NOT_FOUND : CANNOT_RUN);
}

struct error *child_create(struct child *child, const char *const *words) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return error_create("cannot start %s: %s", words[0], strerror(errno));
    *child = (struct child){.pid = fork(), .gate = ends[0], .name = words[0]};
    struct error *error =
        child->pid < 0 ? error_create("cannot start %s: %s", words[0], strerror(errno)) : NULL;
    if (child->pid <= 0)
        close(ends[0]);
    if (child->pid == 0)
        become_command(ends[1], words);
    close(ends[1]);
    return error;
}

struct error *child_release(struct child *child) {
    int failure;
    ssize_t got;
    send(child->gate, "", 1, MSG_NOSIGNAL);
    while ((got = read(child->gate, &failure, sizeof failure)) < 0 && errno == EINTR)
        continue;
    child->could_not_run = got == sizeof failure;
    return child->could_not_run ? error_create("cannot run %s: %s", child->name, strerror(failure))
                                : NULL;
}

bool child_has_ended(struct child *child) {
    int status;
    if (!child->ended && waitpid(child->pid, &status, WNOHANG) == child->pid) {
        child->ended = true;
        if (!child->dismissed)
            child->status = WIFSIGNALED(status) ? KILLED + WTERMSIG(status) : WEXITSTATUS(status);
    }
    return child->ended;
}

void child_dismiss(struct child *child) {
    child->dismissed = !child_has_ended(child);
    if (child->dismissed)
        kill(child->pid, SIGTERM);
}

void child_finish(struct child *child) {
    close(child->gate);
    for (int waited = 0, count = 0; !child_has_ended(child); poll(NULL, 0, POLL_MILLISECONDS)) {
        if (!signals_received())
            continue;
        if (waited && signals_count() > count) {
            child->status = KILLED + signals_received();
            return;
        }
        count = signals_count();
        if (!waited && !signals_came_from_terminal())
            kill(child->pid, signals_received());
        if (waited == GRACE_MILLISECONDS)
            kill(child->pid, SIGTERM);
        waited += waited <= GRACE_MILLISECONDS ? POLL_MILLISECONDS : 0;
    }
}
