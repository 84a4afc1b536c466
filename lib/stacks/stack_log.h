/*
 * Stacks as they come, before equal ones are merged. Each is stored as what it adds to the root
 * that it shares with an earlier one, so a log is small and adding to it looks nothing up.
 */
#pragma once

#include <pthread.h>

#include "lib/stacks/stack.h"

/*
 * For each stack: its shared depth, depth and id, and its own frames. Blocks can be read apart from
 * each other, as the first stack of each shares nothing. A stack shares fewer frames than either it
 * or the one before has, so a shared frame has a callee in both.
 */
struct log_block {
    uint32_t *next;
    uint32_t *end;
};

enum { LOGGED_HEAD_WORDS = 3 };

/* Takes the next stack off the block. Returns false at the end. */
static inline bool log_block_next(struct log_block *block, struct stack_delta *stack) {
    uint32_t *head = block->next;
    if (head == block->end)
        return false;
    *stack = (struct stack_delta){
        .shared = head[0], .depth = head[1], .id = head[2], .own = head + LOGGED_HEAD_WORDS};
    block->next = stack->own + (stack->depth - stack->shared);
    return true;
}

/* A block that is being written. All zeros is an empty one. */
struct open_block {
    id_list words;
    uint32_t last_depth;
};

/* STACK has a frame at least, and its shared ones are those of the last stack that BLOCK got. */
static inline void open_block_add(struct open_block *block, const struct stack *stack) {
    size_t start = block->words.count;
    uint32_t depth = stack->depth;
    uint32_t shared = start ? MIN(stack->shared, MIN(depth, block->last_depth) - 1) : 0;
    block->words.count += LOGGED_HEAD_WORDS + depth - shared;
    uint32_t *head = VECTOR_RESERVE(block->words, block->words.count) + start;
    head[0] = shared;
    head[1] = block->last_depth = depth;
    head[2] = stack->id;
    memcpy(head + LOGGED_HEAD_WORDS, stack->frames + shared, (depth - shared) * sizeof *head);
}

/* A stack is compared with the last one of its lane, which is mostly of its own thread. */
struct log_lane {
    struct open_block block;
    id_list last;
};

enum { LOG_LANES = 64 };

/* All zeros is an empty log. */
struct stack_log {
    VECTOR(struct log_block) blocks;
    size_t words;      /* In those blocks. */
    uint32_t id_count; /* All ids are below it, and no two stacks have the same one. */
    struct arena memory;
    struct log_lane lanes[LOG_LANES];
};

void stack_log_deinit(struct stack_log *log);

/* Logs ROOT and the frames of REST as one stack, with its id. THREAD only helps to save room. */
void stack_log_add(struct stack_log *log, uint32_t root, const struct stack *rest, uint32_t thread);

/* Moves what waits in the lanes to the blocks. Call it before they are read. */
void stack_log_flush(struct stack_log *log);

/* Gives a block the stacks of REPLACEMENT, which is emptied. LOCK lets threads share the log. */
void stack_log_replace(struct stack_log *log, struct log_block *block,
                       struct open_block *replacement, pthread_mutex_t *lock);

/* Moves the stacks of OTHER to the end of LOG. Their ids then count from LOG's old id_count. */
void stack_log_move(struct stack_log *log, struct stack_log *other);
