#include "lib/io/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* Global, because the handler needs them. */
static struct sigaction usual;
static atomic_bool interrupted;

static void on_interrupt(int number, siginfo_t *info, void *context) {
    (void)context;
    if (info->si_code == SI_KERNEL && !atomic_exchange(&interrupted, true))
        return;
    sigaction(number, &usual, NULL);
    raise(number);
}

void interrupt_defer(void) {
    struct sigaction deferring = {.sa_sigaction = on_interrupt,
                                  .sa_flags = SA_SIGINFO | SA_RESTART};
    sigaction(SIGINT, NULL, &usual);
    if (usual.sa_handler != SIG_IGN)
        sigaction(SIGINT, &deferring, NULL);
}

bool interrupt_resume(void) {
    sigaction(SIGINT, &usual, NULL);
    return atomic_exchange(&interrupted, false);
}
