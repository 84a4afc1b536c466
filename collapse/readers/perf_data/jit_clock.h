/*
 * Tells which line of a perf map named an address at the time of a sample.
 *
 * A sample in code that no line before line N can describe proves that N lines had been written.
 * That lower bound rules out the code that had been replaced. The proofs that come soon after the
 * sample give the upper bound, and a name is withheld if the two bounds leave a choice.
 */
#pragma once

#include "collapse/readers/perf_data/decoder.h"

struct dated_stack {
    id_list frames;
    uint64_t proofs; /* The clock's, when it was dated. */
};

/* Set the first member and zero the rest. It must see the samples in order of time. */
struct jit_clock {
    struct shared_locations *shared;
    uint64_t proofs;                      /* How often the bound of any map has risen. */
    VECTOR(struct map_progress) progress; /* By module. */
    id_list now;      /* By location: what stands for it, or NO_ID if that must be checked first. */
    id_list guessed;  /* The locations that were given a guess's since the last proof. */
    id_list guess_of; /* By location: its latest guess, or NO_ID. */
    VECTOR(struct guess) guesses;
    struct dated_stack lanes[STACK_LANES];
};

void jit_clock_deinit(struct jit_clock *clock);

/* Call it before the samples of a batch. */
void jit_clock_learn_locations(struct jit_clock *clock);

/*
 * Gives the sample a stack in which each address that several lines describe is replaced with one
 * of them. That lasts until the next call.
 */
void jit_clock_date(struct jit_clock *clock, struct decoded_sample *decoded);

/* Marks the locations that are left in doubt. No other thread may still use the locations. */
void jit_clock_finish(struct jit_clock *clock);
