/* Merges two sorted logs into one, a block at a time. */
#pragma once

#include "lib/stack_log/stack_log.h"

struct merge_side {
    struct stack_log log;
    struct stack_log_reader reader;
    id_list frames;
    struct stack stack; /* The next one. Its depth is 0 at the end. */
    uint32_t shared;    /* With the stack that was merged last. */
};

/* All zeros has no stacks. */
struct log_merge {
    const uint32_t *ranks; /* As for token_rank. */
    struct merge_side sides[2];
};

/* Takes over both logs, and borrows RANKS. */
void log_merge_init(struct log_merge *merge, struct stack_log *a, struct stack_log *b,
                    const uint32_t *ranks);
void log_merge_deinit(struct log_merge *merge);

static inline bool log_merge_has_more(const struct log_merge *merge) {
    return merge->sides[0].stack.depth || merge->sides[1].stack.depth;
}

/* Fills an empty block with the next stacks, as far as there are any. */
void log_merge_next(struct log_merge *merge, struct open_block *block);

/* Returns all that is left as one log, and frees the merge. */
struct stack_log log_merge_finish(struct log_merge *merge);
