/* A profile's stacks in the order in which they are written or drawn. */
#pragma once

#include "lib/profile/profile.h"

enum sort_key {
    SORT_BY_BYTES, /* By the text `a;b;c`, as folded files are. */
    SORT_BY_NAME,  /* Frame by frame, so that each subtree is one stretch of stacks. */
};

/*
 * In folded text, where a frame sorts depends on whether a `;` follows it. A token is a frame's id
 * times two, plus one if so. The id may be negative, and must fit in 31 signed bits.
 */
static inline uint32_t stack_token(uint32_t frame, bool has_callee) {
    return frame * 2 + has_callee;
}

static inline uint32_t token_frame(uint32_t token) {
    return (uint32_t)((int32_t)token >> 1);
}

static inline bool token_has_callee(uint32_t token) {
    return token & 1;
}

/* The place of each token of the names in an order. The caller frees the array. */
uint32_t *stack_token_ranks(const struct names *names, enum sort_key key);

/* If RANKS is NULL, tokens go by their own value. */
static inline uint32_t token_rank(const uint32_t *ranks, uint32_t token) {
    return ranks ? ranks[token] : token;
}

struct ordered_stack {
    uint32_t id; /* Of a stack, or of a run in a profile that keeps order. */
    /* How many frames at the root equal those of the stack before. With SORT_BY_BYTES it may be one
     * too few. */
    uint32_t shared;
};

/* The profile must outlive its order and stay unchanged. */
struct stack_order {
    const struct profile *profile;
    struct ordered_stack *items;
    size_t count;
};

/* A profile that keeps order gives its runs, thread after thread, whatever KEY says. */
void stack_order_init(struct stack_order *order, struct profile *profile, enum sort_key key,
                      unsigned workers);
void stack_order_deinit(struct stack_order *order);

static inline const struct stack *stack_order_stack(const struct stack_order *order, size_t at) {
    const struct profile *profile = order->profile;
    uint32_t id = order->items[at].id;
    return &profile->stacks.items[profile->keep_order ? profile->runs.items[id].stack : id];
}

/* Only for a profile that keeps time. */
static inline uint64_t stack_order_time(const struct stack_order *order, size_t at) {
    return order->profile->runs.items[order->items[at].id].time;
}

static inline const weight_t *stack_order_weights(const struct stack_order *order, size_t at) {
    const struct profile *profile = order->profile;
    uint32_t id = order->items[at].id;
    return profile->keep_order ? profile->runs.items[id].weights
                               : profile->stacks.items[id].weights;
}

/* For a loop that reads the stacks in this order, as they lie scattered in memory. */
static inline void stack_order_prefetch(const struct stack_order *order, size_t at) {
    if (at + 8 >= order->count)
        return;
    prefetch(stack_order_stack(order, at + 8));
    const struct stack *stack = stack_order_stack(order, at + 4);
    for (uint32_t from = order->items[at + 4].shared; from < stack->depth; from += 16)
        prefetch(stack->frames + from);
    prefetch(stack->frames + stack->depth - 1);
}
