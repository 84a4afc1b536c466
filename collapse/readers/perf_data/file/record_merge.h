/*
 * Hands out records oldest first. Each CPU's buffer is in order already, so they are not sorted:
 * the stretches that are in order are merged, and each record is moved once.
 */
#pragma once

#include "collapse/readers/perf_data/file/blocks.h"
#include "collapse/readers/perf_data/file/raw_sample.h"

struct timed_record {
    uint64_t order; /* The time, or 0 for a record that keeps its position in the file. */
    struct stamp stamp;
    struct record record;
    struct block *block;
    uint64_t offset;
};

/* All zeros is an empty list. Its blocks belong to a pool, so free only its items. */
typedef VECTOR(struct timed_record) record_list;

/* All zeros holds no record. */
struct record_merge {
    VECTOR(struct stretch) stretches; /* A heap, with the oldest record on top. */
    uint64_t stretches_added;
};

void record_merge_deinit(struct record_merge *merge);

/* Adds copies of the records. Those of equal order come out as they went in. */
void record_merge_add(struct record_merge *merge, const record_list *records);

/* Moves the oldest record to OUT, or returns false if none has an order of LIMIT or less. */
bool record_merge_take(struct record_merge *merge, uint64_t limit, record_list *out);
