/* The orders that stacks are sorted in. */
#pragma once

#include "lib/base/names.h"

enum stack_order {
    ORDER_BY_FRAME, /* Frame by frame, so that each subtree is one stretch of stacks. */
    ORDER_AS_TEXT,  /* By the bytes of `a;b;c`, as folded files are. */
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

/* The rank of each token, where frames are ids of NAMES. The caller frees the array. */
uint32_t *stack_token_ranks(const struct names *names, enum stack_order order);

/* If RANKS is NULL, tokens go by their own value. */
static inline uint32_t token_rank(const uint32_t *ranks, uint32_t token) {
    return ranks ? ranks[token] : token;
}
