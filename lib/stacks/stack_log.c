#include "lib/stacks/stack_log.h"

#include <stdlib.h>

#include "lib/base/scan.h"

enum { WORDS_A_BLOCK = 2048 };

void stack_log_deinit(struct stack_log *log) {
    for (size_t i = 0; i < LOG_LANES; i++) {
        free(log->lanes[i].block.words.items);
        free(log->lanes[i].last.items);
    }
    free(log->blocks.items);
    arena_deinit(&log->memory);
    *log = (struct stack_log){0};
}

static struct log_block add_block(struct stack_log *log, const uint32_t *words, size_t count) {
    uint32_t *copy = arena_alloc(&log->memory, count * sizeof *words);
    memcpy(copy, words, count * sizeof *words);
    log->words += count;
    return *VECTOR_PUSH(log->blocks) = (struct log_block){.next = copy, .end = copy + count};
}

static void flush_block(struct stack_log *log, struct open_block *block) {
    if (block->words.count)
        add_block(log, block->words.items, block->words.count);
    block->words.count = 0;
}

void stack_log_add(struct stack_log *log, uint32_t root, const struct stack *rest,
                   uint32_t thread) {
    struct log_lane *lane = &log->lanes[thread % LOG_LANES];
    uint32_t *frames = VECTOR_RESERVE(lane->last, rest->depth + 1);
    bool has_same_root = lane->last.count && frames[0] == root;
    uint32_t known = has_same_root ? MIN((uint32_t)lane->last.count - 1, rest->depth) : 0;
    known = (uint32_t)(scan_shared((const char *)(frames + 1), (const char *)rest->frames,
                                   known * sizeof *frames) /
                       sizeof *frames);
    frames[0] = root;
    if (rest->depth)
        memcpy(frames + 1 + known, rest->frames + known, (rest->depth - known) * sizeof *frames);
    lane->last.count = rest->depth + 1;
    open_block_add(&lane->block, &(struct stack){.frames = frames,
                                                 .depth = rest->depth + 1,
                                                 .shared = has_same_root + known,
                                                 .id = rest->id});
    log->id_count = MAX(log->id_count, rest->id + 1);
    if (lane->block.words.count >= MAX(WORDS_A_BLOCK, 16 * rest->depth))
        flush_block(log, &lane->block);
}

void stack_log_flush(struct stack_log *log) {
    for (size_t i = 0; i < LOG_LANES; i++)
        flush_block(log, &log->lanes[i].block);
}

void stack_log_replace(struct stack_log *log, struct log_block *block,
                       struct open_block *replacement, pthread_mutex_t *lock) {
    size_t count = replacement->words.count, old_count = (size_t)(block->end - block->next);
    pthread_mutex_lock(lock);
    log->words += count - old_count;
    if (count > old_count)
        block->next = arena_alloc(&log->memory, count * sizeof *block->next);
    pthread_mutex_unlock(lock);
    if (count)
        memcpy(block->next, replacement->words.items, count * sizeof *block->next);
    block->end = block->next + count;
    replacement->words.count = 0;
}

void stack_log_move(struct stack_log *log, struct stack_log *other) {
    stack_log_flush(other);
    if (!log->id_count) {
        stack_log_deinit(log);
        *log = *other;
        *other = (struct stack_log){0};
        return;
    }
    for (size_t i = 0; i < other->blocks.count; i++) {
        struct log_block block = other->blocks.items[i];
        block = add_block(log, block.next, (size_t)(block.end - block.next));
        /* The id is the word before a stack's own frames. */
        for (struct stack_delta stack; log_block_next(&block, &stack);)
            stack.own[-1] += log->id_count;
    }
    log->id_count += other->id_count;
    stack_log_deinit(other);
}
