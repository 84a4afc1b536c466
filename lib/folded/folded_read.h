/* Reads folded text into a profile. */
#pragma once

#include "lib/folded/header.h"
#include "lib/io/chunks.h"
#include "lib/profile/profile.h"

enum diff_policy {
    DIFF_REFUSE, /* Differential input is an error. */
    DIFF_DETECT,
    DIFF_ALWAYS,
    DIFF_NEVER, /* A number before the count belongs to the frame's name. */
};

/* What becomes of the times of timed text. */
enum time_policy {
    TIMES_DROP,
    TIMES_IF_ANY, /* The profile keeps time if the first line has one. Then every line must. */
    TIMES_NEEDED,
};

/* Set the first group of members, zero the rest, read each input, then call folded_finish. */
struct folded_reader {
    struct profile *profile;
    struct header *header; /* Receives the sum of the header lines. */
    enum diff_policy diff;
    enum column column; /* Where the counts of plain input go. */
    struct parallelism parallelism;
    enum time_policy times;
    /* If set, this takes each stack and its time, if any. The profile then holds only the names. */
    struct error *(*take_stack)(void *context, const struct stack *stack, const uint64_t *time);
    void *context;

    uint64_t data_lines;
    struct damage unpaired;
    const char *unpaired_input;
    weight_t first_total;
    bool first_overflowed;
};

MUST_CHECK struct error *folded_read(struct folded_reader *reader, struct input *input);

/* Applies the reader's time policy to the next stack. */
MUST_CHECK struct error *folded_check_time(struct folded_reader *reader, bool has_time);

/* Settles whether all that was read is a differential. Needed after DIFF_DETECT or DIFF_ALWAYS. */
MUST_CHECK struct error *folded_finish(struct folded_reader *reader, struct messages *messages,
                                       bool *differential);

/* Whether START, the first bytes of an input or all of them, is mostly folded text. WHY_NOT, unless
 * it is NULL, gets the bad lines. */
bool folded_recognise(struct span start, bool whole, struct damage *why_not);
