/*
 * The kernel's records in order of time. perf writes each CPU's buffer in turn, so a record can
 * come after newer ones, and must wait until nothing older can follow.
 */
#pragma once

#include "collapse/readers/perf_data/file/record_merge.h"
#include "collapse/readers/perf_data/file/record_reader.h"

struct lane {
    struct record_reader reader;
    uint64_t newest;
    uint64_t settled; /* Nothing older than this is still to come from the stream. */
    bool ended;
};

struct record_queue {
    struct recording *recording;
    struct block_pool pool;
    VECTOR(struct lane) lanes;
    record_list round; /* The one that was read last. */
    struct record_merge waiting;
    uint64_t settled;  /* Nothing older than this is still to come from any stream. */
    size_t batch_size; /* That of the last batch, in bytes. */
};

/* The queue must stay where it is. */
void record_queue_init(struct record_queue *queue, struct container *container, struct input *input,
                       struct recording *recording);
void record_queue_deinit(struct record_queue *queue);

/* Fills an empty batch with the next records, and returns whether more may follow. */
bool record_queue_take(struct record_queue *queue, record_list *batch);

/* Empties a batch. Until then its part of the recording stays in memory. */
void record_queue_release(struct record_queue *queue, record_list *batch);

/* The first stream that ended early, or NULL. */
const struct record_reader *record_queue_damaged(const struct record_queue *queue);
