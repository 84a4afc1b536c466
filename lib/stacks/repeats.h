/*
 * A small cache of recent stacks, so that one which comes again need not be logged again. It only
 * saves work: the merge finds what it misses. While it finds little, it takes a pause.
 */
#pragma once

#include "lib/stacks/stack.h"

/* All zeros is an empty cache. */
struct repeats {
    struct index index; /* Of positions in WORDS. */
    id_list words;      /* For each stack: its id, its depth, its root and its other frames. */
    size_t found;       /* Since it was last emptied. */
    size_t pause;       /* How many more stacks it lets pass. */
};

/* Forgets all stacks. Call it too when their ids or frames change. */
void repeats_deinit(struct repeats *repeats);

/*
 * The stack is ROOT and the frames of REST. Returns the id of an equal one, or else remembers it
 * and returns its own.
 */
uint32_t repeats_find(struct repeats *repeats, uint32_t root, const struct stack *rest);
