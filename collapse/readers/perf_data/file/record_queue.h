/*
 * The kernel's records in order of time. perf writes each CPU's buffer in turn, so a record can
 * come after newer ones, and must wait until nothing older can follow.
 */
#pragma once

#include "collapse/readers/perf_data/file/raw_sample.h"
#include "collapse/readers/perf_data/file/record_reader.h"

struct timed_record {
    uint64_t order; /* The time, or 0 for a record that keeps its place in the file. */
    struct stamp stamp;
    struct record record;
    struct block *block;
    uint64_t offset;
};

struct lane {
    struct record_reader reader;
    uint64_t newest;
    uint64_t settled; /* Nothing older than this is still to come from the stream. */
    bool ended;
};

struct record_queue {
    struct recording *recording;
    struct block_pool pool;
    struct read_ahead ahead;
    VECTOR(struct lane) lanes;
    VECTOR(struct timed_record) waiting;
    size_t next;  /* Those before this are handed out, */
    size_t ready; /* and those before this are sorted and may go. */
};

/* The queue must stay where it is. */
void record_queue_init(struct record_queue *queue, struct container *container, struct input *input,
                       struct recording *recording);
void record_queue_deinit(struct record_queue *queue);

/* All zeros is an empty batch. Its blocks last as long as the queue, so free only its items. */
typedef VECTOR(struct timed_record) record_batch;

/* Replaces the batch with the next records, and returns whether more may follow. */
bool record_queue_take(struct record_queue *queue, record_batch *batch);

/* The first stream that ended early, or NULL. */
const struct record_reader *record_queue_damaged(const struct record_queue *queue);
