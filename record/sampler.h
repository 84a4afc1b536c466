/* The events on a set of threads, and their ring buffers. This is the only user of libperf. */
#pragma once

#include "lib/base/id_map.h"
#include "record/proc.h"

/* All zeros is a closed sampler. */
struct sampler {
    struct perf_evlist *list;
    struct perf_evsel *events[MOST_EVENTS];
    size_t event_count;
    struct id_map second_event_ids; /* The kernel's ids, one for each thread on each CPU. */
    int cpus;
    int threads;
    size_t buffer_size;
    uint64_t lost; /* As far as the kernel's records have told. */
};

/* Returns 0, or an errno and leaves the sampler closed. */
int sampler_open(struct sampler *sampler, const struct event_attrs *attrs, const pid_list *threads);
void sampler_close(struct sampler *sampler);

/* SIZE is for each CPU, and a power of two. Returns 0, or an errno and leaves the sampler closed.
 */
int sampler_map(struct sampler *sampler, size_t size);

void sampler_enable(struct sampler *sampler);
void sampler_disable(struct sampler *sampler);

/* Waits until a buffer fills, a signal comes or a moment has passed. */
void sampler_wait(struct sampler *sampler);

/* Appends the records in the buffers, and returns whether any thread is still alive. */
bool sampler_drain(struct sampler *sampler, struct buffer *out);

/* The samples that were lost, also those at the end, which no record tells of. */
uint64_t sampler_count_lost(struct sampler *sampler);
