#include "collapse/readers/perf_data/file/blocks.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* About four times the largest record, and small enough to stay in the CPU's cache until used. */
enum { BLOCK_SIZE = 252 << 10 };

static void unmap(struct block *block) {
    if (block->is_mapped)
        munmap(block->data, block->size);
    block->is_mapped = false;
}

void block_pool_deinit(struct block_pool *pool) {
    for (size_t i = 0; i < pool->all.count; i++)
        unmap(pool->all.items[i]);
    arena_deinit(&pool->memory);
    free(pool->all.items);
    free(pool->spare.items);
}

void block_release(struct block_pool *pool, struct block *block) {
    if (!block || --block->users)
        return;
    unmap(block);
    *VECTOR_PUSH(pool->spare) = block;
}

/* The caller is its one user. */
static struct block *block_take(struct block_pool *pool) {
    if (!pool->spare.count) {
        struct block *block = memset(arena_alloc(&pool->memory, sizeof *block), 0, sizeof *block);
        *VECTOR_PUSH(pool->all) = *VECTOR_PUSH(pool->spare) = block;
    }
    VECTOR_LAST(pool->spare)->users = 1;
    return pool->spare.items[--pool->spare.count];
}

char *window_room(struct window *window, struct block_pool *pool, size_t *size) {
    if (!window->block || window->block->is_mapped || window->block->size == BLOCK_SIZE) {
        struct span left = window_bytes(window);
        struct block *block = block_take(pool);
        if (!block->memory)
            block->memory = arena_alloc(&pool->memory, BLOCK_SIZE);
        block->data = memcpy(block->memory, left.data, left.size);
        block->size = left.size;
        block_release(pool, window->block);
        *window = (struct window){.block = block, .taken = 0};
    }
    *size = BLOCK_SIZE - window->block->size;
    return window->block->data + window->block->size;
}

size_t window_map(struct window *window, struct block_pool *pool, int fd, uint64_t offset,
                  uint64_t end) {
    struct stat status;
    if (fstat(fd, &status) != 0 || offset >= MIN(end, (uint64_t)status.st_size))
        return 0;
    end = MIN(MIN(end, (uint64_t)status.st_size), (offset / HUGE_PAGE + 1) * HUGE_PAGE);
    uint64_t first = offset - window_bytes(window).size;
    uint64_t start = first - first % (uint64_t)sysconf(_SC_PAGESIZE);
    char *data = mmap(NULL, end - start, PROT_READ, MAP_PRIVATE, fd, (off_t)start);
    if (data == MAP_FAILED)
        return 0;
    struct block *block = block_take(pool);
    block->data = data;
    block->size = end - start;
    block->is_mapped = true;
    block_release(pool, window->block);
    *window = (struct window){.block = block, .taken = first - start};
    return end - offset;
}
