#include "lib/cli/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#include "lib/formats/perf_abi.h"
#include "lib/io/input.h"

/* These are global because the signal handler uses them. */
static struct sigaction usual;
static atomic_bool interrupted;

static void on_interrupt(int number, siginfo_t *info, void *context) {
    (void)context;
    if (info->si_code == SI_KERNEL && !atomic_exchange(&interrupted, true))
        return;
    sigaction(number, &usual, NULL);
    raise(number);
}

static void defer_interrupt(void) {
    struct sigaction deferring = {.sa_sigaction = on_interrupt,
                                  .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGINT, NULL, &usual);
    if (usual.sa_handler != SIG_IGN)
        sigaction(SIGINT, &deferring, NULL);
}

/* Returns whether a Ctrl-C came while it was deferred. */
static bool stop_deferring(void) {
    sigaction(SIGINT, &usual, NULL);
    return atomic_exchange(&interrupted, false);
}

/*
 * A recorder that finished and a `cat` that was killed between two records leave the same bytes, so
 * an input that was interrupted is never known to be whole.
 */
static void warn_of_interrupt(struct messages *messages, const char *input_name) {
    messages_warn(messages,
                  "%s: interrupted; kept what arrived, which is whole if it came live from a "
                  "recorder, and otherwise may be only a part",
                  input_name);
}

static void finish_recording(struct input *input) {
    if (stop_deferring())
        warn_of_interrupt(input->messages, input->name);
}

/* If the program before this one answers a Ctrl-C by writing its result, that is still wanted. */
static void await_first_bytes(struct input *input) {
    defer_interrupt();
    struct span start = input_peek(input, PERF_MAGIC_SIZE + sizeof(uint64_t));
    if (perf_is_pipe_format(start)) {
        input->on_close = finish_recording;
    } else if (stop_deferring()) {
        if (!start.size || perf_has_magic(start))
            raise(SIGINT);
        warn_of_interrupt(input->messages, input->name);
    }
}

void interrupt_outlast_on_pipes(void) {
    input_on_piped_open(await_first_bytes);
}

void interrupt_await_input(struct messages *messages) {
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    defer_interrupt();
    while (poll(&input, 1, -1) < 0 && errno == EINTR)
        continue;
    if (!stop_deferring())
        return;
    if (!(input.revents & POLLIN))
        raise(SIGINT);
    warn_of_interrupt(messages, "standard input");
}
