/*
 * Notices stacks that come again. A small cache finds recent ones, which then need not be logged.
 * It only saves work, as the merge finds what it misses, and it pauses while it finds little. A
 * survey of the others tells when that merge is worth its time.
 */
#pragma once

#include "lib/stacks/stack.h"

/* All zeros has seen no stack. */
struct repeats {
    struct index cache; /* Of positions in WORDS. */
    id_list words;      /* For each stack: its id, its depth, its root and its other frames. */
    size_t found;       /* Since the cache was last emptied. */
    size_t pause;       /* How many more stacks it lets pass. */

    struct index surveyed; /* The hashes of a part of the stacks, chosen by their frames. */
    size_t survey_count;   /* How often one of those was missed since the last merge, */
    size_t survey_repeats; /* and how often it was known by then. */
};

void repeats_deinit(struct repeats *repeats);

/* Call it after a merge, which changes the ids. */
void repeats_restart(struct repeats *repeats);

/*
 * The stack is ROOT and the frames of REST. Returns the id of an equal one, or else remembers it
 * and returns its own.
 */
uint32_t repeats_find(struct repeats *repeats, uint32_t root, const struct stack *rest);

/*
 * Whether over two in three of the stacks that the cache has missed had come before. With about
 * half, as in node.data of `make bench`, a merge takes much time and saves little memory.
 */
static inline bool repeats_are_common(const struct repeats *repeats) {
    return repeats->survey_repeats * 3 > repeats->survey_count * 2;
}
