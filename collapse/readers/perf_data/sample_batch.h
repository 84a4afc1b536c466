/*
 * The step that must see every record in order. It keeps the machine up to date, and pairs each
 * sample with the state that it was taken in, so that any thread can decode it later.
 */
#pragma once

#include <stdatomic.h>

#include "collapse/readers/perf_data/file/record_queue.h"
#include "collapse/readers/perf_data/jit_dumps.h"
#include "collapse/trace/off_cpu.h"

/* A sample, a deferred call chain, or a record that --off-cpu needs. */
struct batch_entry {
    const struct timed_record *timed;
    struct attr *event; /* The event that it counts for. */
    uint64_t period;    /* For a member of a group. Otherwise 0, as the record has its own. */
    struct span comm;
    int32_t pid;
    int32_t tid;
    uint32_t process; /* These two are positions among the batch's spaces. */
    uint32_t kernel;
    enum task_change change;
};

/* All zeros is an empty batch. */
struct sample_batch {
    record_list records;
    VECTOR(struct batch_entry) entries;
    VECTOR(struct address_space) spaces;
    const char *architecture; /* NULL if the recording does not say. */
    bool has_jit_maps;        /* They are complete, and its samples may need them. */
    atomic_bool is_spent;     /* Any thread may set it, once nothing reads the batch. */
};

/* Set up the first six members and zero the rest. */
struct batch_source {
    struct record_queue queue;
    struct machine machine;
    struct jit_dumps jit_dumps;
    bool keeps_task_changes;
    bool reads_kernel_early; /* A worker reads its symbols while the others decode. */
    bool reads_jit_maps;
    _Atomic(struct early_read *) kernel_to_read; /* Until a worker takes it. */
    uint64_t batches;
    struct id_map counter_keys;
    VECTOR(uint64_t) counters; /* The last value of each counter that samples read. */
    struct damage damage;
};

void batch_source_deinit(struct batch_source *source);

/* Empties the batch if it is spent. */
void sample_batch_release(struct sample_batch *batch, struct batch_source *source);

/* Fills an empty batch with the next, and returns whether more may follow. */
bool sample_batch_take(struct sample_batch *batch, struct batch_source *source);

/* Batches share memory with the machine, so free them only when no other thread uses it. */
void sample_batch_deinit(struct sample_batch *batch);
