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
    size_t next;  /* Those before this are done, */
    size_t ready; /* and those before this are sorted and may go. */
};

/* The timeline must stay where it is. */
void timeline_init(struct timeline *timeline, struct container *container, struct input *input,
                   struct recording *recording);
void timeline_deinit(struct timeline *timeline);

/* The next record, which is valid until the next call, or NULL at the end. */
const struct timed_record *timeline_next(struct timeline *timeline);

/* The first stream that ended early, or NULL. */
const struct stream *timeline_damaged(const struct timeline *timeline);
