#include "lib/stack_log/log_sort.h"

#include <stdlib.h>

#include "lib/base/pipeline.h"

/*
 * In words. A smaller part is not worth a thread, and the trie of a larger one is too slow, as most
 * of it is in no cache.
 */
enum { SMALLEST_PART = 32 << 10, LARGEST_PART = 4 << 20 };

struct part {
    struct stack_log_reader input;
    size_t words;
    struct stack_log sorted;
};

struct job {
    const struct log_order *order;
    VECTOR(struct part) parts;
    size_t distance; /* Between two parts that are merged now. */
};

static void divide(struct job *job, const struct stack_log *log) {
    size_t threads = pipeline_threads(job->order->workers);
    size_t parts = threads * (1 + log->words / threads / LARGEST_PART);
    size_t size = MAX(log->words / parts + 1, SMALLEST_PART);
    for (size_t i = 0; i < log->blocks.count; i++) {
        const struct log_block *block = &log->blocks.items[i];
        if (!i || VECTOR_LAST(job->parts).words >= size)
            *VECTOR_PUSH(job->parts) = (struct part){.input.later = block};
        VECTOR_LAST(job->parts).input.later_count++;
        VECTOR_LAST(job->parts).words += (size_t)(block->end - block->next);
    }
}

static void fill_trie(struct stack_trie *trie, struct stack_log_reader input,
                      const struct log_order *order) {
    if (order->translate)
        order->translate(order->context, input, trie);
    else
        for (struct logged_stack stack; stack_log_next(&input, &stack);)
            stack_trie_add(trie, &stack);
}

static void sort_part(void *context, size_t at, size_t end) {
    (void)end;
    const struct job *job = context;
    struct stack_trie trie = {0};
    struct stack_log sorted = {0};
    fill_trie(&trie, job->parts.items[at].input, job->order);
    stack_trie_write(&trie, job->order->ranks, &sorted);
    stack_trie_deinit(&trie);
    job->parts.items[at].sorted = sorted;
}

/* Takes the parts at AT and at the job's distance from it, as far as there are such. */
static void start_merge(const struct job *job, size_t at, struct log_merge *merge) {
    struct part *parts = job->parts.items;
    struct stack_log none = {0};
    size_t other = at + job->distance;
    log_merge_init(merge, at < job->parts.count ? &parts[at].sorted : &none,
                   other < job->parts.count ? &parts[other].sorted : &none, job->order->ranks);
}

static void merge_pair(void *context, size_t at, size_t end) {
    const struct job *job = context;
    struct log_merge merge;
    if (at + job->distance >= end)
        return;
    start_merge(job, at, &merge);
    job->parts.items[at].sorted = log_merge_finish(&merge);
}

void log_sort(struct stack_log *log, const struct log_order *order, struct log_merge *sorted) {
    struct job job = {.order = order};
    divide(&job, log);
    if (job.parts.count)
        pipeline_for(job.parts.count, 1, sort_part, &job, order->workers);
    stack_log_deinit(log);
    for (job.distance = 1; 2 * job.distance < job.parts.count; job.distance *= 2)
        pipeline_for(job.parts.count, 2 * job.distance, merge_pair, &job, order->workers);
    start_merge(&job, 0, sorted);
    free(job.parts.items);
}
