/*
 * A list of weighted stacks, each stored as what it adds to the root that it shares with the one
 * before. Samples that follow each other share most frames, so a log takes a fraction of a
 * profile's memory, and adding to it looks nothing up. Equal stacks merge only when it is sorted.
 */
#pragma once

#include "lib/profile/profile.h"

/* At usual name lengths, this many make about one block of folded output. */
enum { FRAMES_A_BLOCK = 6 << 10 };

/* Blocks can be read apart from each other: the first stack of each shares nothing. */
struct log_block {
    const uint32_t *next;
    const uint32_t *end;
};

/* A block that is being written. Several may be open for one log. All zeros is an empty one. */
struct open_block {
    id_list words;
    size_t frames; /* The sum of its stacks' depths. */
    uint32_t last_depth;
};

/*
 * STACK has a frame at least, and its first SHARED equal those of the last stack that BLOCK got.
 * Only its frames and its AFTER weight are kept. Returns whether the block has room for more.
 */
bool open_block_add(struct open_block *block, const struct stack *stack, uint32_t shared);

/* Empties the block, and returns what it held, which lasts until the next stack is added. */
struct log_block open_block_take(struct open_block *block);

/* All zeros is an empty log. */
struct stack_log {
    VECTOR(struct log_block) blocks; /* None is empty. */
    size_t words;
    struct arena memory;
};

void stack_log_deinit(struct stack_log *log);

/* Moves the block's stacks to the log. */
void stack_log_append(struct stack_log *log, struct open_block *block);

/* The same for a block that is then freed. */
void stack_log_close(struct stack_log *log, struct open_block *block);

static inline void stack_log_add(struct stack_log *log, struct open_block *block,
                                 const struct stack *stack, uint32_t shared) {
    if (!open_block_add(block, stack, shared))
        stack_log_append(log, block);
}

/* The log must stay as it is while it is read. With only `block` set, it reads just that. */
struct stack_log_reader {
    struct log_block block;
    const struct log_block *later;
    size_t later_count;
};

static inline struct stack_log_reader stack_log_read(const struct stack_log *log) {
    return (struct stack_log_reader){.later = log->blocks.items, .later_count = log->blocks.count};
}

struct logged_stack {
    /* Less than the depth of either stack, so each shared frame has a callee in both. */
    uint32_t shared;
    uint32_t depth;
    weight_t weight;
    const uint32_t *own; /* The frames from SHARED on. */
};

/* In the log, those frames follow `shared`, `depth` and `weight`. */
enum { LOGGED_HEAD_WORDS = offsetof(struct logged_stack, own) / sizeof(uint32_t) };

/* Returns false at the end. */
static inline bool stack_log_next(struct stack_log_reader *reader, struct logged_stack *stack) {
    struct log_block *block = &reader->block;
    if (block->next == block->end) {
        if (!reader->later_count)
            return false;
        reader->later_count--;
        *block = *reader->later++;
    }
    memcpy(stack, block->next, LOGGED_HEAD_WORDS * sizeof(uint32_t));
    stack->own = block->next + LOGGED_HEAD_WORDS;
    block->next = stack->own + (stack->depth - stack->shared);
    return true;
}

/* Returns the whole stack. FRAMES held those of the stack before, and now holds its own. */
static inline struct stack logged_stack_expand(const struct logged_stack *stack, id_list *frames) {
    frames->count = stack->shared;
    id_list_add(frames, stack->own, stack->depth - stack->shared);
    return (struct stack){
        .frames = frames->items, .depth = stack->depth, .weights[AFTER] = stack->weight};
}
