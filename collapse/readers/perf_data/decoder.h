/* Turns a recording's records into samples whose frames are locations. */
#pragma once

#include "collapse/readers/perf_data/file/record_queue.h"
#include "collapse/readers/perf_data/stacks.h"
#include "collapse/trace/off_cpu.h"

struct decoded_sample {
    struct attr *attr;
    struct sample sample; /* Its event, stack and hash are not set yet. */
    enum task_change change;
    uint32_t payload_size;
};

struct decoded_batch {
    VECTOR(struct decoded_sample) samples;
    id_list frames;         /* Sample after sample, each leaf first. */
    struct buffer payloads; /* Likewise, when tracing. */
};

void decoded_batch_deinit(struct decoded_batch *batch);

struct decoder {
    const struct trace_options *options;
    struct recording *recording;
    struct machine machine;
    struct stack_builder builder;

    struct id_map counter_keys;
    VECTOR(uint64_t) counters; /* The last value of each counter that samples read. */
    struct id_map deferring_tids;
    VECTOR(struct deferred) deferred;

    struct damage damage;
    uint64_t samples;
    uint64_t stacked;
};

/* The decoder must stay where it is. */
void decoder_init(struct decoder *decoder, const struct trace_options *options,
                  struct recording *recording, struct locations *locations);
void decoder_deinit(struct decoder *decoder);

/* Replaces the batch's contents with the samples of the records. LAST says that no more follow. */
void decoder_fill(struct decoder *decoder, const record_batch *records, bool last,
                  struct decoded_batch *batch);
