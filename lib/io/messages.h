/* Warnings, notes and progress, sent where a program's main says. One thread at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/base/alloc.h"
#include "lib/base/error.h"

enum doubt_kind {
    DOUBT_CUT_STACKS,
    DOUBT_SKIPPED_CALLERS,
    DOUBT_NAMES,
    DOUBT_LOST_SAMPLES,
    DOUBT_OTHER
};

/* A reason not to trust the result, which a report or a page may repeat. */
struct doubt {
    enum doubt_kind kind;
    double amount;   /* The number of lost samples, or the percentage of stacks. */
    bool is_warning; /* Or else a note. */
    char *text;      /* With the remedy. It may be passed on, so it has no local path. */
};

struct messages {
    const char *program;
    FILE *stream;
    bool quiet;
    bool strict;
    unsigned warnings;
    VECTOR(struct doubt) doubts;
    bool
        notes_once; /* The inputs are alike, so a note is given only for the first that needs it. */
    VECTOR(const char *) noted; /* The formats of those notes. */

    bool terminal;
    bool progress_shown;
    double next_progress;
};

void messages_init(struct messages *messages, const char *program, FILE *stream);

/*
 * Something was lost or damaged. Under --strict the run will fail. It is kept as a doubt, less the
 * input's name, which is what a format that starts with "%s: " has there.
 */
void messages_warn(struct messages *messages, const char *format, ...) PRINTF_LIKE(2, 3);

/* Advice, which -q silences. */
void messages_note(struct messages *messages, const char *format, ...) PRINTF_LIKE(2, 3);

/*
 * Says it, about the input if that is not NULL, and keeps it. The format gives its text, unless it
 * comes with one to be freed, as it must if the message has a path.
 */
void messages_doubt(struct messages *messages, const char *input_name, struct doubt doubt,
                    const char *format, ...) PRINTF_LIKE(4, 5);

/* Fails if there were warnings and --strict is on. Call it before writing any result. */
MUST_CHECK struct error *messages_check_strict(const struct messages *messages);

/* Shows how much of an input is read, on a terminal and after the first second. TOTAL may be 0. */
void messages_progress(struct messages *messages, const char *name, uint64_t done, uint64_t total);
void messages_clear_progress(struct messages *messages);

/* Ends a run: prints the error, if any, frees it and the doubts, and returns the exit status. */
int messages_finish(struct messages *messages, struct error *error);

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
