/*
 * The kernel's records in order of time. perf writes each CPU's buffer in turn, so a record can
 * come after newer ones, and must wait until nothing older can follow.
 */
#pragma once

#include "collapse/perfdata/sample.h"
#include "collapse/perfdata/stream.h"

struct timed_record {
    uint64_t order; /* The time, or 0 for a record that keeps its place in the file. */
    struct stamp stamp;
    struct record record;
    struct block *block;
    uint64_t offset;
};

struct lane {
    struct stream stream;
    uint64_t newest;
    uint64_t settled; /* Nothing older than this is still to come from the stream. */
    bool ended;
};

struct timeline {
    struct recording *recording;
    struct block_pool pool;
    VECTOR(struct lane) lanes;
    VECTOR(struct timed_record) waiting;
    size_t next;  /* Those before this are handed out, */
    size_t ready; /* and those before this are sorted and may go. */
};

/* The timeline must stay where it is. */
void timeline_init(struct timeline *timeline, struct container *container, struct input *input,
                   struct recording *recording);
void timeline_deinit(struct timeline *timeline);

/* All zeros is an empty batch. Its blocks last as long as the timeline, so free only its items. */
typedef VECTOR(struct timed_record) record_batch;

/*
 * Replaces the batch with the next records, and returns whether more may follow. The batch counts
 * among the recording's readers, until the caller takes it off.
 */
bool timeline_take(struct timeline *timeline, record_batch *batch);

/* The first stream that ended early, or NULL. */
const struct stream *timeline_damaged(const struct timeline *timeline);
