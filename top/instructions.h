/* --annotate --asm: the instructions of some functions, with the share of each. */
#pragma once

#include "collapse/load/machine_code.h"
#include "lib/source/code_sums.h"
#include "lib/source/source.h"
#include "top/shares.h"

struct instruction_report {
    struct machine_code *code;
    struct profile *profile; /* It gains the frames of the instructions. */
    const struct code_part *parts;
    size_t count;
    struct sources *sources;
    const struct shares_style *style;
    struct table
        *table; /* It gets the warnings, and a row for every instruction if TEXT is NULL. */
    struct buffer *text; /* It gets a listing for people, without the stretches that are cold. */
};

/* Fails if no function can be listed. */
MUST_CHECK struct error *instructions_report(const struct instruction_report *report);
