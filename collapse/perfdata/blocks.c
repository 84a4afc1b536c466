#include "collapse/perfdata/blocks.h"

#include <stdlib.h>

void block_pool_deinit(struct block_pool *pool) {
    for (size_t i = 0; i < pool->spare.count; i++)
        free(pool->spare.items[i]);
    free(pool->spare.items);
}

void block_release(struct block_pool *pool, struct block *block) {
    if (block && --block->users == 0) {
        *VECTOR_PUSH(pool->spare) = block;
        pool->in_use--;
    }
}

char *window_room(struct window *window, struct block_pool *pool, size_t *size) {
    if (!window->block || window->block->size == BLOCK_SIZE) {
        struct span left = window_bytes(window);
        struct block *block =
            pool->spare.count ? pool->spare.items[--pool->spare.count] : xmalloc(sizeof *block);
        pool->in_use++;
        block->users = 1;
        block->size = left.size;
        memcpy(block->data, left.data, left.size);
        block_release(pool, window->block);
        *window = (struct window){block, 0};
    }
    *size = BLOCK_SIZE - window->block->size;
    return window->block->data + window->block->size;
}
