/*
 * A terminal sends Ctrl-C to every program of a pipeline. A recorder at its head takes that as the
 * sign to finish, so the filters behind it must outlast it. A second Ctrl-C ends them at once, as
 * does a signal from a program.
 */
#pragma once

#include <stdbool.h>

void interrupt_defer(void);

/* Ends that, and returns whether a Ctrl-C came. */
bool interrupt_resume(void);
