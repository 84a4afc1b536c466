/*
 * A jdk.ObjectAllocationSample weighs all that its thread allocated since its sample before. So a
 * thread's first one in a recording can hold what it allocated before that began (JDK-8307488).
 */
#pragma once

#include "collapse/readers/jfr/samples.h"

/* An event of KIND_ALLOC, KIND_ALLOCATED or KIND_THREAD_START. */
struct jfr_thread_event {
    enum jfr_kind kind;
    uint64_t thread;
    uint64_t time;
    uint64_t bytes;
    uint64_t position; /* In the file. */
};

/* All zeros is ready for the first recording. */
struct jfr_first_allocations {
    /* Of the current recording. */
    struct id_map thread_keys;
    VECTOR(struct jfr_thread_bytes) threads;
    bool has_totals;

    /* The samples that weigh too much, by their positions, and their true weights. */
    struct id_map positions;
    VECTOR(uint64_t) weights;
};

void jfr_first_allocations_deinit(struct jfr_first_allocations *firsts);

/* Events may come in any order. */
void jfr_first_allocations_add(struct jfr_first_allocations *firsts,
                               const struct jfr_thread_event *event);

/* Weighs the first samples among the events so far. The next event is of another recording. */
void jfr_first_allocations_end_recording(struct jfr_first_allocations *firsts);

/* How much of the WEIGHT of the sample at POSITION was allocated within its recording. */
uint64_t jfr_first_allocations_weigh(const struct jfr_first_allocations *firsts, uint64_t position,
                                     uint64_t weight);
