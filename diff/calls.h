/* The stacks of a comparison as lists of functions, and what each function weighs on them. */
#pragma once

#include "lib/profile/differential.h"
#include "lib/profile/functions.h"

/* How the two columns become the weights of the stacks. */
struct call_view {
    bool is_reversed;   /* The sides are swapped, so that what shrank has grown. */
    double after_speed; /* AFTER's weights are divided by it. */
};

static inline void call_view_apply(struct call_view view, weight_t before, weight_t after,
                                   double weights[SIDES]) {
    weights[view.is_reversed ? AFTER : BEFORE] = weight_to_double(before);
    weights[view.is_reversed ? BEFORE : AFTER] = weight_to_double(after) / view.after_speed;
}

struct call_stack {
    const uint32_t *functions; /* Positions in the list of functions, without direct recursion. */
    uint32_t depth;
    double weights[SIDES];
};

struct calls {
    const struct functions *functions;
    struct call_view view;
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
                const struct functions *functions, struct call_view view);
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
