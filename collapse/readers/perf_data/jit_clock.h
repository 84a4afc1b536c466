/*
 * Tells which line of a perf map named an address at the time of a sample.
 *
 * A sample in code that no line before line N can describe proves that N lines had been written.
 * That lower bound rules out the code that had been replaced. The proofs that come soon after the
 * sample give the upper bound, and a name is withheld if the two bounds leave a choice.
 */
#pragma once

#include "collapse/readers/perf_data/decoder.h"

/* Set the first member and zero the rest. It must see the samples in order of time. */
struct jit_clock {
    struct shared_locations *shared;
    uint64_t proofs;                      /* How often the bound of any map has risen. */
    VECTOR(struct map_progress) progress; /* By module. */
    id_list now;      /* By location: what stands for it, or NO_ID if that must be checked first. */
    id_list guessed;  /* The locations that were given a guess's since the last proof. */
    id_list guess_of; /* By location: its latest guess, or NO_ID. */
    VECTOR(struct guess) guesses;
};

void jit_clock_deinit(struct jit_clock *clock);

/* In the stacks of a batch, replaces each address that several lines describe with one of them. */
void jit_clock_date(struct jit_clock *clock, struct decoded_sample *samples, size_t count);

/* Marks the locations that are left in doubt. No other thread may still use the locations. */
void jit_clock_finish(struct jit_clock *clock);
