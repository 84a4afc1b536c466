/* Memory in which records wait for their turn without being copied. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/base/arena.h"
#include "lib/base/span.h"

/*
 * About four times the largest record, and small enough to stay in the CPU's cache until it is
 * used. Eight fit in a huge page.
 */
enum { BLOCK_SIZE = 252 << 10 };

struct block {
    size_t users;
    size_t size;
    char data[BLOCK_SIZE];
};

/* All zeros is an empty pool. */
struct block_pool {
    struct arena memory;
    VECTOR(struct block *) spare;
};

/* Also frees the blocks that are still in use. */
void block_pool_deinit(struct block_pool *pool);

/* The caller is its one user. */
struct block *block_take(struct block_pool *pool);

/* BLOCK may be NULL. */
void block_release(struct block_pool *pool, struct block *block);

/* A run of bytes that is cut into records. All zeros is an empty one. */
struct window {
    struct block *block;
    size_t taken;
};

/* The bytes that are not taken yet. */
static inline struct span window_bytes(const struct window *window) {
    return window->block ? (struct span){window->block->data + window->taken,
                                         window->block->size - window->taken}
                         : SPAN("");
}

/*
 * Returns room for more bytes, when less than a whole record is left. The caller adds what it puts
 * there to the block's size.
 */
char *window_room(struct window *window, struct block_pool *pool, size_t *size);
