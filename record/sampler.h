/* One event on a set of threads, and its ring buffers. This is the only user of libperf. */
#pragma once

#include "lib/formats/perf_abi.h"
#include "record/proc.h"

/* All zeros is a closed sampler. */
struct sampler {
    struct perf_evlist *list;
    struct perf_evsel *event;
    int cpus;
    int threads;
    uint64_t lost; /* As far as the kernel's records have told. */
};

/* Returns 0, or an errno and leaves the sampler closed. */
int sampler_open(struct sampler *sampler, const struct perf_event_attr *attr,
                 const pid_list *threads);
void sampler_close(struct sampler *sampler);

/* Returns 0 or an errno. Takes smaller buffers if the user may not lock the usual size. */
int sampler_map(struct sampler *sampler);

void sampler_enable(struct sampler *sampler);
void sampler_disable(struct sampler *sampler);

/* Waits until a buffer fills, a signal comes or a moment has passed. */
void sampler_wait(struct sampler *sampler);

/* Appends the records in the buffers, and returns whether any thread is still alive. */
bool sampler_drain(struct sampler *sampler, struct buffer *out);

/* The samples that were lost, also those at the end, which no record tells of. */
uint64_t sampler_count_lost(struct sampler *sampler);
