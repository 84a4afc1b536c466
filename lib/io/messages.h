/* Warnings, notes and progress, sent where a program's main says. One thread at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/base/error.h"

struct messages {
    const char *program;
    FILE *stream;
    bool quiet;
    bool strict;
    unsigned warnings;

    bool terminal;
    bool progress_shown;
    double next_progress;
};

void messages_init(struct messages *messages, const char *program, FILE *stream);

/* Something was lost or damaged. Under --strict the run will fail. */
void messages_warn(struct messages *messages, const char *format, ...) PRINTF_LIKE(2, 3);

/* Advice, which -q silences. */
void messages_note(struct messages *messages, const char *format, ...) PRINTF_LIKE(2, 3);

/* Fails if there were warnings and --strict is on. Call it before writing any result. */
MUST_CHECK struct error *messages_check_strict(const struct messages *messages);

/* Shows how much of an input is read, on a terminal and after the first second. TOTAL may be 0. */
void messages_progress(struct messages *messages, const char *name, uint64_t done, uint64_t total);
void messages_clear_progress(struct messages *messages);

/* Ends a run: prints and destroys the error, if any, and returns the exit status. */
int messages_finish(struct messages *messages, struct error *error);

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
