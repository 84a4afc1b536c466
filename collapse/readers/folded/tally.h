/* What the lines of one input of folded text were, and what is said about them at its end. */
#pragma once

#include "collapse/readers/folded/batch.h"
#include "lib/io/input.h"
#include "lib/profile/measure.h"

/* All zeros is the start of an input. */
struct folded_tally {
    uint64_t lines;
    uint64_t data_lines;
    uint64_t rounded;
    uint64_t heading_line;
    weight_t total;
    struct damage
        total_rows;      /* Rows such as `Total 7` that sum the rows above, and are left out. */
    uint64_t lone_total; /* The line of one that was kept, as only one row is above it. */
    uint64_t open_rows;  /* Those after the last total row, */
    weight_t open_sum;   /* and their sum. */
    struct damage bad;
    struct damage unpaired;
    struct spreadsheet_signs signs;
    bool lacks_last_newline;
};

/*
 * Call it for each entry of the next batch. LONE_FRAME is its stack if that is one frame, and else
 * empty. Returns false for a row that totals others.
 */
bool folded_tally_count(struct folded_tally *tally, const struct folded_batch *batch,
                        const struct folded_entry *entry, struct span lone_frame);

/* TEXT is what the batch was parsed from. */
void folded_tally_add(struct folded_tally *tally, const struct folded_batch *batch,
                      struct span text);

/* After the last batch. Fails if most lines were bad, or a row may or may not be a total. */
MUST_CHECK struct error *folded_tally_check(struct folded_tally *tally);

/* Tells of damage, and notes in the MEASURE of the input's header any sign of a cut. */
void folded_tally_report(const struct folded_tally *tally, struct measure *measure,
                         const struct input *input);
