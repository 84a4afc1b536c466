#include "collapse/readers/perf_data/file/blocks.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* About four times the largest record, and small enough to stay in the CPU's cache until used. */
enum { BLOCK_SIZE = 252 << 10 };

/* Each new mapping stops the other threads, so one serves many pieces. */
enum { PIECE_SIZE = HUGE_PAGE, MAPPING_SIZE = 16 * PIECE_SIZE };

static void unmap(struct block *block) {
    if (block->is_mapping)
        munmap(block->data, block->size);
    block->is_mapping = false;
}

void block_pool_deinit(struct block_pool *pool) {
    for (size_t i = 0; i < pool->all.count; i++)
        unmap(pool->all.items[i]);
    arena_deinit(&pool->memory);
    free(pool->all.items);
    free(pool->spare.items);
    free(pool->tasks.items);
}

void block_release(struct block_pool *pool, struct block *block) {
    if (!block || --block->users)
        return;
    unmap(block);
    if (block->mapping)
        *VECTOR_PUSH(pool->tasks) =
            (struct page_task){block->mapping, {block->data, block->size}, .drops = true};
    block->mapping = NULL;
    *VECTOR_PUSH(pool->spare) = block;
}

void block_pool_take_tasks(struct block_pool *pool, page_tasks *tasks) {
    while (tasks->count)
        block_release(pool, tasks->items[--tasks->count].mapping);
    if (pool->next_piece.mapping)
        *VECTOR_PUSH(pool->tasks) = pool->next_piece;
    pool->next_piece.mapping = NULL;
    page_tasks waiting = pool->tasks;
    pool->tasks = *tasks;
    *tasks = waiting;
}

/* Linux maps this much around a fault. MADV_POPULATE_READ also looks at each page, which is slower.
 */
static void bring_in(struct span pages) {
    enum { FAULT_AROUND = 64 << 10 };
    for (size_t at = 0; at < pages.size; at += FAULT_AROUND)
        (void)*(const volatile char *)(pages.data + at);
}

void page_tasks_run(const page_tasks *tasks) {
    for (size_t i = 0; i < tasks->count; i++) {
        const struct page_task *task = &tasks->items[i];
        if (task->drops)
            madvise((char *)task->pages.data, task->pages.size, MADV_DONTNEED);
        else
            bring_in(task->pages);
    }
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

static void move_window(struct window *window, struct block_pool *pool, struct block *block,
                        size_t taken) {
    block_release(pool, window->block);
    window->block = block;
    window->taken = taken;
}

char *window_room(struct window *window, struct block_pool *pool, size_t *size) {
    if (!window->block || window->block->mapping || window->block->size == BLOCK_SIZE) {
        struct span left = window_bytes(window);
        struct block *block = block_take(pool);
        if (!block->memory)
            block->memory = arena_alloc(&pool->memory, BLOCK_SIZE);
        block->data = memcpy(block->memory, left.data, left.size);
        block->size = left.size;
        move_window(window, pool, block, 0);
    }
    *size = BLOCK_SIZE - window->block->size;
    return window->block->data + window->block->size;
}

static bool renew_mapping(struct window *window, struct block_pool *pool, int fd, uint64_t start,
                          uint64_t end) {
    char *data = mmap(NULL, end - start, PROT_READ, MAP_PRIVATE, fd, (off_t)start);
    if (data == MAP_FAILED)
        return false;
    block_release(pool, window->mapping);
    window->mapping = block_take(pool);
    window->mapping->data = data;
    window->mapping->size = end - start;
    window->mapping->is_mapping = true;
    window->mapping_offset = start;
    return true;
}

static void plan_next_piece(struct block_pool *pool, struct block *mapping, size_t start) {
    struct span rest = span_skip((struct span){mapping->data, mapping->size}, start);
    if (!rest.size)
        return;
    mapping->users++;
    block_release(pool, pool->next_piece.mapping);
    pool->next_piece = (struct page_task){mapping, span_head(rest, PIECE_SIZE), .drops = false};
}

size_t window_map(struct window *window, struct block_pool *pool, int fd, uint64_t offset,
                  uint64_t end) {
    struct stat status;
    if (fstat(fd, &status) != 0 || offset >= MIN(end, (uint64_t)status.st_size))
        return 0;
    end = MIN(end, (uint64_t)status.st_size);
    uint64_t boundary = offset - offset % PIECE_SIZE, piece_end = MIN(end, boundary + PIECE_SIZE);
    uint64_t first = offset - window_bytes(window).size;
    uint64_t start = first - first % (uint64_t)sysconf(_SC_PAGESIZE);
    bool is_covered =
        window->mapping && piece_end <= window->mapping_offset + window->mapping->size;
    if (!is_covered && !renew_mapping(window, pool, fd, start, MIN(end, boundary + MAPPING_SIZE)))
        return 0;
    struct block *piece = block_take(pool);
    piece->mapping = window->mapping;
    piece->mapping->users++;
    piece->data = piece->mapping->data + (start - window->mapping_offset);
    piece->size = piece_end - start;
    move_window(window, pool, piece, first - start);
    plan_next_piece(pool, window->mapping, piece_end - window->mapping_offset);
    return piece_end - offset;
}
