#include "collapse/heap/block_log.h"

#include <errno.h>
#include <stdlib.h>

#include "lib/base/sort.h"
#include "lib/base/temporary.h"
#include "lib/io/files.h"

/* In events. A stored run is read back a page at a time. */
enum { RUN_LENGTH = 1 << 18, PAGE_LENGTH = 256 };

struct sorted_run {
    const struct block_event *next, *end;
    struct block_event *page;
    size_t position, limit; /* What is left of it in the file. Later runs have higher limits. */
};

/* An event that does not fit what is held, and may fit after another of the same time. */
struct misfit {
    uint64_t pointer;
    struct block_event event;
};

struct replay {
    struct block_log *log;
    struct heap_blocks blocks;
    VECTOR(struct misfit) misfits;
    struct sorted_run *runs; /* A binary heap, with the earliest first. */
    size_t run_count;
};

void block_log_deinit(struct block_log *log) {
    free(log->recent.items);
    if (log->file)
        fclose(log->file);
}

static struct error *file_error(void) {
    return error_create("cannot sort the log in %s: %s; set TMPDIR to a folder with room",
                        temporary_folder(), strerror(errno));
}

static struct error *store_run(struct block_log *log) {
    int fd = log->file ? -1 : temporary_create_unnamed();
    if (fd >= 0)
        log->file = fdopen(fd, "w");
    sort_by_key(log->recent.items, RUN_LENGTH, sizeof *log->recent.items);
    if (!log->file ||
        fwrite(log->recent.items, sizeof *log->recent.items, RUN_LENGTH, log->file) < RUN_LENGTH ||
        fflush(log->file))
        return file_error();
    log->stored_runs++;
    log->recent.count = 0;
    return NULL;
}

struct error *block_log_add(struct block_log *log, struct block_event event) {
    if (log->recent.count == RUN_LENGTH)
        TRY(store_run(log));
    log->is_shuffled |= event.time < log->last_time;
    log->last_time = event.time;
    *VECTOR_PUSH(log->recent) = event;
    return NULL;
}

/* The first of the misfits from AT on that is a free, or that is not. */
static size_t next_misfit(const struct misfit *misfits, size_t at, size_t count, bool is_free) {
    while (at < count && (misfits[at].event.site == NO_ID) != is_free)
        at++;
    return at;
}

/* The allocations and frees of one pointer at one time take turns, as far as they can. */
static struct error *take_turns(struct heap_blocks *blocks, const struct misfit *misfits,
                                size_t count) {
    size_t next[2] = {next_misfit(misfits, 0, count, false), next_misfit(misfits, 0, count, true)};
    for (size_t i = 0; i < count; i++) {
        bool is_free = heap_blocks_hold(blocks, misfits->pointer);
        is_free ^= next[is_free] == count;
        TRY(heap_blocks_apply(blocks, &misfits[next[is_free]].event));
        next[is_free] = next_misfit(misfits, next[is_free] + 1, count, is_free);
    }
    return NULL;
}

static struct error *settle_misfits(struct replay *replay) {
    struct misfit *misfits = replay->misfits.items;
    size_t count = replay->misfits.count;
    sort_by_key(misfits, count, sizeof *misfits);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && misfits[end].pointer == misfits[first].pointer)
            end++;
        TRY(take_turns(&replay->blocks, misfits + first, end - first));
    }
    replay->misfits.count = 0;
    return NULL;
}

static struct error *apply(struct replay *replay, const struct block_event *event) {
    if (replay->misfits.count && replay->misfits.items->event.time != event->time)
        TRY(settle_misfits(replay));
    bool is_free = event->site == NO_ID;
    /* In a log that is in order, a free that comes first is of a block from before the log. */
    if (heap_blocks_hold(&replay->blocks, event->pointer) == is_free ||
        (is_free && (!replay->log->is_shuffled || replay->log->lacks_allocations)))
        return heap_blocks_apply(&replay->blocks, event);
    *VECTOR_PUSH(replay->misfits) = (struct misfit){.pointer = event->pointer, .event = *event};
    return NULL;
}

static struct error *read_page(const struct block_log *log, struct sorted_run *run) {
    size_t size = PAGE_LENGTH * sizeof *run->page;
    size_t got =
        file_read_at(fileno(log->file), run->page, size, run->position * sizeof *run->page);
    run->position += PAGE_LENGTH;
    run->next = run->page;
    run->end = run->page + PAGE_LENGTH;
    return got == size ? NULL : file_error();
}

static bool is_earlier(const struct sorted_run *a, const struct sorted_run *b) {
    return a->next->time != b->next->time ? a->next->time < b->next->time : a->limit < b->limit;
}

static void sift_down(struct replay *replay, size_t at) {
    struct sorted_run *runs = replay->runs;
    for (size_t child; (child = 2 * at + 1) < replay->run_count; at = child) {
        child += child + 1 < replay->run_count && is_earlier(&runs[child + 1], &runs[child]);
        if (!is_earlier(&runs[child], &runs[at]))
            return;
        struct sorted_run parent = runs[at];
        runs[at] = runs[child];
        runs[child] = parent;
    }
}

static struct error *start_runs(struct replay *replay, struct block_event *pages) {
    struct block_log *log = replay->log;
    for (size_t i = 0; i < log->stored_runs; i++) {
        replay->runs[i] = (struct sorted_run){.page = pages + i * PAGE_LENGTH,
                                              .position = i * RUN_LENGTH,
                                              .limit = (i + 1) * RUN_LENGTH};
        TRY(read_page(log, &replay->runs[i]));
    }
    sort_by_key(log->recent.items, log->recent.count, sizeof *log->recent.items);
    replay->runs[log->stored_runs] =
        (struct sorted_run){.next = log->recent.items,
                            .end = log->recent.items + log->recent.count,
                            .position = SIZE_MAX,
                            .limit = SIZE_MAX};
    replay->run_count = log->stored_runs + 1;
    for (size_t i = replay->run_count; i--;)
        sift_down(replay, i);
    return NULL;
}

static struct error *merge_runs(struct replay *replay) {
    for (struct sorted_run *first = replay->runs; replay->run_count; sift_down(replay, 0)) {
        TRY(apply(replay, first->next++));
        if (first->next < first->end)
            continue;
        if (first->position < first->limit)
            TRY(read_page(replay->log, first));
        else
            *first = replay->runs[--replay->run_count];
    }
    return settle_misfits(replay);
}

struct error *block_log_finish(struct block_log *log, struct heap *heap,
                               const struct input *input) {
    struct replay replay = {.log = log,
                            .blocks.heap = heap,
                            .runs = xcalloc(log->stored_runs + 1, sizeof *replay.runs)};
    struct block_event *pages = xcalloc(log->stored_runs + 1, PAGE_LENGTH * sizeof *pages);
    struct error *error = log->recent.count ? start_runs(&replay, pages) : NULL;
    if (!error)
        error = merge_runs(&replay);
    if (log->lacks_allocations)
        replay.blocks.unknown_frees = 0;
    if (!error)
        heap_blocks_report(&replay.blocks, input);
    heap_blocks_deinit(&replay.blocks);
    free(replay.misfits.items);
    free(replay.runs);
    free(pages);
    return error ? error : heap_finish(heap, input);
}
