#include "collapse/readers/perf_data/file/blocks.h"

#include <stdlib.h>

void block_pool_deinit(struct block_pool *pool) {
    arena_deinit(&pool->memory);
    free(pool->spare.items);
}

void block_release(struct block_pool *pool, struct block *block) {
    if (block && --block->users == 0)
        *VECTOR_PUSH(pool->spare) = block;
}

struct block *block_take(struct block_pool *pool) {
    struct block *block = pool->spare.count ? pool->spare.items[--pool->spare.count]
                                            : arena_alloc(&pool->memory, sizeof *block);
    block->users = 1;
    return block;
}

char *window_room(struct window *window, struct block_pool *pool, size_t *size) {
    if (!window->block || window->block->size == BLOCK_SIZE) {
        struct span left = window_bytes(window);
        struct block *block = block_take(pool);
        block->size = left.size;
        memcpy(block->data, left.data, left.size);
        block_release(pool, window->block);
        *window = (struct window){.block = block, .taken = 0};
    }
    *size = BLOCK_SIZE - window->block->size;
    return window->block->data + window->block->size;
}
