#include "lib/stacks/stack_merge.h"

#include <stdlib.h>

#include "lib/stacks/stack_order.h"
#include "lib/stacks/stack_trie.h"
#include "lib/threads/pipeline.h"

/*
 * In words. A smaller part is not worth a thread, and the trie of a larger one is too slow, as most
 * of it is in no cache.
 */
enum { SMALLEST_PART = 64 << 10, LARGEST_PART = 4 << 20 };

/* In stacks. Joining shorter stretches takes longer than a trie; see node.folded in `make bench`.
 */
enum { LONG_STRETCH = 64, FEW_STRETCHES = 16 };

struct part {
    const struct log_block *blocks;
    size_t block_count;
    size_t words;
    struct stack_list sorted;
};

struct job {
    const uint32_t *ranks;
    VECTOR(struct part) parts;
    size_t distance;    /* Between two parts that are joined now. */
    uint32_t *equal_to; /* By id: that of an equal stack, or its own while it is in a part. */
};

static void divide(struct job *job, const struct stack_log *log, size_t threads) {
    size_t parts = threads * (1 + log->words / threads / LARGEST_PART);
    size_t size = MAX(log->words / parts + 1, SMALLEST_PART);
    *VECTOR_PUSH(job->parts) = (struct part){.blocks = log->blocks.items};
    for (size_t i = 0; i < log->blocks.count; i++) {
        const struct log_block *block = &log->blocks.items[i];
        if (VECTOR_LAST(job->parts).words >= size)
            *VECTOR_PUSH(job->parts) = (struct part){.blocks = block};
        VECTOR_LAST(job->parts).block_count++;
        VECTOR_LAST(job->parts).words += (size_t)(block->end - block->next);
    }
}

static int64_t rank_at(const struct job *job, const struct stack_delta *stack, uint32_t own) {
    return token_rank(job->ranks,
                      stack_token(stack->own[own], stack->shared + own + 1 < stack->depth));
}

/*
 * Orders two stacks that are both differences from the last one that was joined. The one that
 * shares more with that comes first. The later one is made a difference from the earlier one.
 */
static int64_t compare(const struct job *job, struct stack_delta *a, struct stack_delta *b) {
    if (a->shared != b->shared)
        return (int64_t)b->shared - a->shared;
    uint32_t common = frames_shared(a->own, b->own, MIN(a->depth, b->depth) - 1 - a->shared);
    int64_t order = rank_at(job, a, common) - rank_at(job, b, common);
    struct stack_delta *later = order <= 0 ? b : a;
    later->shared += common;
    later->own += common;
    return order;
}

static void join_lists(const struct job *job, struct stack_list *left, struct stack_list *right) {
    struct stack_list joined = {0};
    struct stack_delta *to = VECTOR_RESERVE(joined, left->count + right->count);
    struct stack_delta *a = left->items, *a_end = a + left->count;
    struct stack_delta *b = right->items, *b_end = b + right->count;
    while (a < a_end || b < b_end) {
        int64_t order = a == a_end ? 1 : b == b_end ? -1 : compare(job, a, b);
        if (order == 0)
            job->equal_to[b++->id] = a->id;
        *to++ = order <= 0 ? *a++ : *b++;
    }
    joined.count = (size_t)(to - joined.items);
    arena_move(&joined.frames, &left->frames);
    arena_move(&joined.frames, &right->frames);
    stack_list_deinit(left);
    stack_list_deinit(right);
    *left = joined;
}

typedef VECTOR(struct stack_list) stack_lists;

/* Appends a stack to the last stretch if it sorts after LAST, which it becomes, or else starts one.
 */
static void add_to_stretch(const struct job *job, stack_lists *stretches, struct stack *last,
                           struct stack_delta stack, struct arena *frames) {
    struct stack_delta before = {
        .own = last->frames + stack.shared, .shared = stack.shared, .depth = last->depth};

    int64_t order = stretches->count ? compare(job, &before, &stack) : 1;
    job->equal_to[stack.id] = order == 0 ? last->id : stack.id;
    if (order == 0)
        return;
    stack_apply(last, &stack);
    if (order > 0) {
        *VECTOR_PUSH(*stretches) = (struct stack_list){0};
        stack.shared = 0;
    }
    size_t size = (stack.depth - stack.shared) * sizeof *stack.own;
    stack.own = memcpy(arena_alloc(frames, size), last->frames + stack.shared, size);
    *VECTOR_PUSH(VECTOR_LAST(*stretches)) = stack;
}

/*
 * Folded text is mostly sorted already. A part that is a few long stretches in order needs only to
 * have them joined. This soon returns false for any other part.
 */
static bool sort_by_stretches(const struct job *job, struct part *part) {
    stack_lists stretches = {0};
    struct arena frames = {0};
    struct stack last = stack_create();
    size_t allowed = FEW_STRETCHES * LONG_STRETCH;
    for (size_t i = 0; i < part->block_count && stretches.count * LONG_STRETCH <= allowed; i++) {
        struct log_block block = part->blocks[i];
        for (struct stack_delta stack; log_block_next(&block, &stack); allowed++)
            add_to_stretch(job, &stretches, &last, stack, &frames);
    }
    bool is_sorted = stretches.count && stretches.count * LONG_STRETCH <= allowed;
    for (size_t distance = 1; is_sorted && distance < stretches.count; distance *= 2)
        for (size_t at = 0; at + distance < stretches.count; at += 2 * distance)
            join_lists(job, &stretches.items[at], &stretches.items[at + distance]);
    if (is_sorted) {
        part->sorted = stretches.items[0];
        arena_move(&part->sorted.frames, &frames);
    }
    for (size_t i = is_sorted; i < stretches.count; i++)
        stack_list_deinit(&stretches.items[i]);
    free(stretches.items);
    arena_deinit(&frames);
    stack_destroy(&last);
    return is_sorted;
}

static void sort_part(void *context, size_t at, size_t end) {
    (void)end;
    const struct job *job = context;
    struct part *part = &job->parts.items[at];
    if (sort_by_stretches(job, part))
        return;
    struct stack_trie trie = {0};
    struct stack_list sorted = {0};
    for (size_t i = 0; i < part->block_count; i++) {
        struct log_block block = part->blocks[i];
        for (struct stack_delta stack; log_block_next(&block, &stack);)
            job->equal_to[stack.id] = stack_trie_add(&trie, &stack);
    }
    stack_trie_write(&trie, job->ranks, &sorted);
    stack_trie_deinit(&trie);
    part->sorted = sorted;
}

static void join_pair(void *context, size_t at, size_t end) {
    const struct job *job = context;
    struct part *parts = job->parts.items;
    if (at + job->distance < end)
        join_lists(job, &parts[at].sorted, &parts[at + job->distance].sorted);
}

/* Makes the ids of LIST its positions, and EQUAL_TO the new id for each of COUNT old ones. */
static void renumber(struct stack_list *list, uint32_t *equal_to, size_t count) {
    const uint32_t is_new = UINT32_C(1) << 31;
    for (uint32_t i = 0; i < list->count; i++) {
        equal_to[list->items[i].id] = i | is_new;
        list->items[i].id = i;
    }
    for (size_t id = 0; id < count; id++)
        while (!(equal_to[id] & is_new))
            equal_to[id] = equal_to[equal_to[id]];
    for (size_t id = 0; id < count; id++)
        equal_to[id] -= equal_to[id] == NO_ID ? 0 : is_new;
}

uint32_t *stack_merge(struct stack_log *log, const uint32_t *ranks, unsigned workers,
                      struct stack_list *list) {
    size_t count = log->id_count;
    struct job job = {.ranks = ranks, .equal_to = xreallocarray(NULL, count + 1, sizeof(uint32_t))};
    memset(job.equal_to, 0xFF, count * sizeof *job.equal_to);
    stack_log_flush(log);
    divide(&job, log, pipeline_threads(workers));
    pipeline_for(job.parts.count, 1, sort_part, &job, workers);
    stack_log_deinit(log);
    for (job.distance = 1; job.distance < job.parts.count; job.distance *= 2)
        pipeline_for(job.parts.count, 2 * job.distance, join_pair, &job, workers);
    *list = job.parts.items[0].sorted;
    renumber(list, job.equal_to, count);
    free(job.parts.items);
    return job.equal_to;
}
