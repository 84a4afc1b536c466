/*
 * The fast path for stacks that come again. A leaf's address differs from sample to sample, but the
 * lines of its callers mostly do not, and those then cost one comparison in all.
 */
#pragma once

#include "lib/base/names.h"

/* The lines' text follows their frames. */
struct callers {
    uint64_t id; /* No other has it, and it is not 0. */
    uint32_t size;
    uint32_t count;
    uint32_t frames[]; /* One for each line. */
};

/* Longer ones seldom come again, and stack_tail.h is for them; see node.txt in `make bench`. */
enum { LONGEST_CALLERS = 2048 };

enum { CALLERS_SET_BITS = 12, CALLERS_WAYS = 4 };

struct callers_slot {
    uint32_t tag;    /* More bits of the hash. */
    uint32_t offset; /* In the store, or 0 for lines that were seen only once. */
};

struct known_callers {
    struct callers_slot (*sets)[CALLERS_WAYS];
    char *store;
    size_t stored;
    uint64_t last_id;
};

void known_callers_init(struct known_callers *known);
void known_callers_deinit(struct known_callers *known);

/* NULL if the lines are not known. The result lasts until the next call of known_callers_see. */
const struct callers *known_callers_find(const struct known_callers *known, struct span lines);

/* For lines that were not found. They are kept if they were seen before, as many never come again.
 */
void known_callers_see(struct known_callers *known, struct span lines, const uint32_t *frames,
                       size_t count);
