#include "lib/stack_log/stack_log.h"

#include <stdlib.h>

bool open_block_add(struct open_block *block, const struct stack *stack, uint32_t shared) {
    uint32_t depth = stack->depth;
    shared = block->frames ? MIN(shared, MIN(depth, block->last_depth) - 1) : 0;
    size_t start = block->words.count;
    block->words.count += LOGGED_HEAD_WORDS + depth - shared;
    uint32_t *words = VECTOR_RESERVE(block->words, block->words.count) + start;
    words[0] = shared;
    words[1] = depth;
    memcpy(words + 2, &stack->weights[AFTER], sizeof(weight_t));
    memcpy(words + LOGGED_HEAD_WORDS, stack->frames + shared, (depth - shared) * sizeof *words);
    block->last_depth = depth;
    block->frames += depth;
    return block->frames < FRAMES_A_BLOCK;
}

struct log_block open_block_take(struct open_block *block) {
    const uint32_t *words = VECTOR_RESERVE(block->words, 0);
    struct log_block taken = {.next = words, .end = words + block->words.count};
    block->words.count = block->frames = 0;
    return taken;
}

void stack_log_deinit(struct stack_log *log) {
    free(log->blocks.items);
    arena_deinit(&log->memory);
    *log = (struct stack_log){0};
}

void stack_log_append(struct stack_log *log, struct open_block *block) {
    size_t count = block->words.count, size = count * sizeof *block->words.items;
    if (!count)
        return;
    uint32_t *words = memcpy(arena_alloc(&log->memory, size), open_block_take(block).next, size);
    *VECTOR_PUSH(log->blocks) = (struct log_block){.next = words, .end = words + count};
    log->words += count;
}

void stack_log_close(struct stack_log *log, struct open_block *block) {
    stack_log_append(log, block);
    free(block->words.items);
    *block = (struct open_block){0};
}
