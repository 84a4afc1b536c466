/*
 * A terminal sends Ctrl-C to every program of a pipeline. A recorder at its head takes that as the
 * sign to finish, so the filters behind it must outlast it. A second Ctrl-C ends them at once, as
 * does a signal from a program.
 */
#pragma once

#include "lib/io/messages.h"

/*
 * From now on, the program outlasts one Ctrl-C while it awaits the first bytes of a piped standard
 * input, and until that input is closed if it is in perf's pipe format. It then warns.
 */
void interrupt_outlast_on_pipes(void);

/* Waits for the first bytes of a piped standard input in that way, and then outlasts no more. */
void interrupt_await_input(struct messages *messages);
