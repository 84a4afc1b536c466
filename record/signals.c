#include "record/signals.h"

#include <signal.h>
#include <stddef.h>

/* Global, because the handler needs them. */
static volatile sig_atomic_t received, count, from_terminal;

static void on_signal(int number, siginfo_t *info, void *context) {
    (void)context;
    if (number == SIGCHLD)
        return;
    from_terminal = info->si_code == SI_KERNEL && number == SIGINT;
    received = number;
    count++;
}

void signals_catch(void) {
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO}, old;
    sigaction(SIGCHLD, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /*
     * A shell starts a background job with SIGINT ignored, but that signal must still end the
     * recording.
     */
    sigaction(SIGINT, &action, NULL);
    if (sigaction(SIGHUP, NULL, &old) == 0 && old.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);
}

int signals_received(void) {
    return received;
}

int signals_count(void) {
    return count;
}

bool signals_came_from_terminal(void) {
    return from_terminal;
}
