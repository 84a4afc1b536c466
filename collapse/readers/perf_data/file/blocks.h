/* Memory in which records wait for their turn without being copied. */
#pragma once

#include "lib/base/alloc.h"
#include "lib/base/arena.h"
#include "lib/base/span.h"

/* A mapping of a part of a file, a piece of such a mapping, or bytes that were read or unpacked. */
struct block {
    size_t users;
    char *data;
    size_t size;
    bool is_mapping;
    struct block *mapping; /* For a piece, which is one of its users. Otherwise NULL. */
    char *memory;          /* For bytes that are not mapped. NULL until it is first needed. */
};

/* Pages to bring into memory, or to drop. It is a user of their mapping. */
struct page_task {
    struct block *mapping;
    struct span pages;
    bool drops;
};

typedef VECTOR(struct page_task) page_tasks;

/* All zeros is an empty pool. */
struct block_pool {
    struct arena memory;
    VECTOR(struct block *) all;
    VECTOR(struct block *) spare;
    page_tasks tasks;            /* Those that no thread has taken yet. */
    struct page_task next_piece; /* Only the newest is worth bringing in. */
};

/* Also frees the blocks that are still in use. */
void block_pool_deinit(struct block_pool *pool);

/* BLOCK may be NULL. */
void block_release(struct block_pool *pool, struct block *block);

/*
 * Replaces a thread's finished TASKS with the waiting ones. They are slow, so it runs them once it
 * has left the pool to the next thread.
 */
void block_pool_take_tasks(struct block_pool *pool, page_tasks *tasks);
void page_tasks_run(const page_tasks *tasks);

/* A run of bytes that is cut into records. All zeros is an empty one. */
struct window {
    struct block *block;
    size_t taken;
    struct block *mapping; /* The newest, if any. The window is one of its users. */
    uint64_t mapping_offset;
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

/*
 * The same for a file, which is mapped and so not copied: most bytes of a DWARF stack are never
 * looked at. The window's bytes end at OFFSET. Returns how many it gained of those before END,
 * which is 0 if there are none or the file cannot be mapped.
 */
size_t window_map(struct window *window, struct block_pool *pool, int fd, uint64_t offset,
                  uint64_t end);
