/* A profile's stacks in the order in which they are written or drawn. */
#pragma once

#include "lib/profile/profile.h"

enum sort_key {
    SORT_BY_BYTES, /* By the text `a;b;c`, as folded files are. */
    SORT_BY_NAME,  /* Frame by frame, so that each subtree is one stretch of rows. */
};

struct ordered_stack {
    uint32_t id; /* Of a stack, or of a run in a profile that keeps order. */
    /* How many frames at the root equal those of the row before. By bytes it may be one too few. */
    uint32_t shared;
    uint32_t rank; /* For the sort. */
};

/* The profile must outlive its rows and stay unchanged. */
struct stack_order {
    const struct profile *profile;
    struct ordered_stack *items;
    size_t count;
};

/* A profile that keeps order gives its runs, thread after thread, whatever ORDER says. */
void stack_order_init(struct stack_order *rows, struct profile *profile, enum sort_key order,
                      unsigned workers);
void stack_order_deinit(struct stack_order *rows);

static inline const struct stack *stack_order_stack(const struct stack_order *rows, size_t at) {
    const struct profile *profile = rows->profile;
    uint32_t id = rows->items[at].id;
    return &profile->stacks.items[profile->keep_order ? profile->runs.items[id].stack : id];
}

static inline const weight_t *stack_order_weights(const struct stack_order *rows, size_t at) {
    const struct profile *profile = rows->profile;
    uint32_t id = rows->items[at].id;
    return profile->keep_order ? profile->runs.items[id].weights
                               : profile->stacks.items[id].weights;
}

/* For a loop that reads the stacks row by row, which takes it all over memory. */
static inline void stack_order_prefetch(const struct stack_order *rows, size_t at) {
    if (at + 8 >= rows->count)
        return;
    __builtin_prefetch(stack_order_stack(rows, at + 8));
    const struct stack *stack = stack_order_stack(rows, at + 4);
    for (uint32_t from = rows->items[at + 4].shared; from < stack->depth; from += 16)
        __builtin_prefetch(stack->frames + from);
    __builtin_prefetch(stack->frames + stack->depth - 1);
}
