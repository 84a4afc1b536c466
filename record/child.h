/* The command that is recorded. It is held before its exec until the events are open. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "lib/base/error.h"

struct child {
    pid_t pid;
    int gate; /* The child goes on when it reads a byte from here, and answers with any errno. */
    const char *name;
    bool could_not_run;
    bool ended;
    bool dismissed;
    int status; /* As a shell would report it. */
};

/* WORDS ends with NULL. The command's standard output becomes this program's standard error. */
MUST_CHECK struct error *child_create(struct child *child, const char *const *words);

/* Fails if the command cannot be run. */
MUST_CHECK struct error *child_release(struct child *child);

bool child_has_ended(struct child *child);

/* Ends a command that only set the duration. Its status is then 0, unless it had ended already. */
void child_dismiss(struct child *child);

/*
 * Waits for the child. The signal that ended the recording is passed on to it, and a second signal
 * ends the wait.
 */
void child_finish(struct child *child);
