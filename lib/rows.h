/* A profile's stacks in the order in which they are written or drawn. */
#pragma once

#include "lib/profile.h"

enum row_order {
    ROWS_BY_BYTES, /* By the text `a;b;c`, as folded files are. */
    ROWS_BY_NAME,  /* Frame by frame, so that each subtree is one stretch of rows. */
};

struct row {
    uint32_t id; /* Of a stack, or of a run in a profile that keeps order. */
    /* How many frames at the root equal those of the row before. By bytes it may be one too few. */
    uint32_t shared;
    uint32_t rank; /* For the sort. */
};

/* The profile must outlive its rows and stay unchanged. */
struct rows {
    const struct profile *profile;
    struct row *items;
    size_t count;
};

/* A profile that keeps order gives its runs, thread after thread, whatever ORDER says. */
void rows_init(struct rows *rows, struct profile *profile, enum row_order order, unsigned workers);
void rows_deinit(struct rows *rows);

static inline const struct stack *rows_stack(const struct rows *rows, size_t at) {
    const struct profile *profile = rows->profile;
    uint32_t id = rows->items[at].id;
    return &profile->stacks.items[profile->keep_order ? profile->runs.items[id].stack : id];
}

static inline const weight_t *rows_weights(const struct rows *rows, size_t at) {
    const struct profile *profile = rows->profile;
    uint32_t id = rows->items[at].id;
    return profile->keep_order ? profile->runs.items[id].weights
                               : profile->stacks.items[id].weights;
}

/* For a loop that reads the stacks row by row, which takes it all over memory. */
static inline void rows_prefetch(const struct rows *rows, size_t at) {
    if (at + 8 >= rows->count)
        return;
    __builtin_prefetch(rows_stack(rows, at + 8));
    const struct stack *stack = rows_stack(rows, at + 4);
    for (uint32_t from = rows->items[at + 4].shared; from < stack->depth; from += 16)
        __builtin_prefetch(stack->frames + from);
    __builtin_prefetch(stack->frames + stack->depth - 1);
}
