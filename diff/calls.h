/* The stacks of a comparison as lists of functions, and what each function weighs on them. */
#pragma once

#include "lib/profile/differential.h"
#include "lib/profile/functions.h"

struct call_stack {
    const uint32_t *functions; /* Positions in the list of functions, without direct recursion. */
    uint32_t depth;
    double weights[SIDES];
};

struct calls {
    const struct functions *functions;
    VECTOR(struct call_stack) stacks;
    struct arena frames;
    /*
     * By caller, with one more for the root: the part of its new callees' weight that its vanished
     * callees had. So a function that was only renamed has not grown.
     */
    double *replaced;
};

struct function_sum {
    double weights[SIDES]; /* Inclusive. BEFORE of a new function is what it replaced. */
    double depth;          /* The mean, by weight. */
    size_t last_stack;
};

void calls_init(struct calls *calls, const struct profile *profile,
                const struct functions *functions);
void calls_deinit(struct calls *calls);

/* Fills SUMS, which has one item for each function. */
void calls_sum(const struct calls *calls, struct function_sum *sums);

/* Drops the stacks that have the function. */
void calls_drop(struct calls *calls, uint32_t function);

/* The position of the function's outermost frame, or the stack's depth if it has none. */
uint32_t call_stack_find(const struct call_stack *stack, uint32_t function);

static inline double growth_of(const double values[SIDES]) {
    return values[AFTER] - values[BEFORE];
}
