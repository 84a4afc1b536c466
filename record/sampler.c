#include "record/sampler.h"

#include <errno.h>
#include <perf/cpumap.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include <poll.h>
#include <unistd.h>

/* The buffer sizes are per CPU. BUFFER_SIZE is what the kernel lets any user lock by default. */
enum { BUFFER_SIZE = 512 << 10, SMALLEST_BUFFER = 64 << 10, WAIT_MILLISECONDS = 250 };

static int keep_quiet(enum libperf_print_level level, const char *format, va_list arguments) {
    (void)level, (void)format, (void)arguments;
    return 0;
}

int sampler_open(struct sampler *sampler, const struct perf_event_attr *attr,
                 const pid_list *threads) {
    /* libperf copies an attr of the size in its own headers, which may be larger than ours. */
    union {
        char bytes[512];
        struct perf_event_attr attr;
    } padded = {{0}};
    padded.attr = *attr;
    libperf_init(keep_quiet);
    struct perf_cpu_map *cpus = perf_cpu_map__new(NULL);
    struct perf_thread_map *map = perf_thread_map__new_array((int)threads->count, threads->items);
    *sampler = (struct sampler){.list = perf_evlist__new(), .event = perf_evsel__new(&padded.attr)};
    if (!cpus || !map || !sampler->list || !sampler->event)
        out_of_memory();
    sampler->cpus = perf_cpu_map__nr(cpus);
    sampler->threads = (int)threads->count;
    perf_evlist__add(sampler->list, sampler->event);
    perf_evlist__set_maps(sampler->list, cpus, map);
    perf_cpu_map__put(cpus);
    perf_thread_map__put(map);
    int failure = -perf_evlist__open(sampler->list);
    if (failure)
        sampler_close(sampler);
    return failure;
}

void sampler_close(struct sampler *sampler) {
    perf_evlist__delete(sampler->list);
    *sampler = (struct sampler){0};
}

int sampler_map(struct sampler *sampler) {
    long page = sysconf(_SC_PAGESIZE);
    for (long size = BUFFER_SIZE;; size /= 2) {
        if (perf_evlist__mmap(sampler->list, (int)MAX(size / page, 1)) == 0)
            return 0;
        if (size == SMALLEST_BUFFER)
            return errno ? errno : EPERM;
    }
}

void sampler_enable(struct sampler *sampler) {
    perf_evlist__enable(sampler->list);
}

void sampler_disable(struct sampler *sampler) {
    perf_evlist__disable(sampler->list);
}

void sampler_wait(struct sampler *sampler) {
    perf_evlist__poll(sampler->list, WAIT_MILLISECONDS);
}

static void drain_buffer(struct sampler *sampler, struct perf_mmap *map, struct buffer *out) {
    /* A busy thread could otherwise keep this loop going while other buffers overflow. */
    size_t limit = out->size + BUFFER_SIZE;
    if (perf_mmap__read_init(map) < 0)
        return;
    for (const struct perf_event_header *header;
         out->size < limit && (header = (const void *)perf_mmap__read_event(map));) {
        buffer_add(out, (struct span){(const char *)header, header->size});
        if (header->type == PERF_RECORD_LOST)
            sampler->lost += ((const uint64_t *)(header + 1))[1];
        perf_mmap__consume(map);
    }
    perf_mmap__read_done(map);
}

bool sampler_drain(struct sampler *sampler, struct buffer *out) {
    struct perf_mmap *map;
    perf_evlist__for_each_mmap(sampler->list, map, false) {
        drain_buffer(sampler, map, out);
    }
    return perf_evlist__filter_pollfd(sampler->list, POLLERR | POLLHUP) > 0;
}

uint64_t sampler_count_lost(struct sampler *sampler) {
    uint64_t lost = 0;
    for (int cpu = 0; cpu < sampler->cpus; cpu++) {
        for (int thread = 0; thread < sampler->threads; thread++) {
            struct perf_counts_values counts = {0};
            if (perf_evsel__read(sampler->event, cpu, thread, &counts) == 0)
                lost += counts.lost;
        }
    }
    return MAX(lost, sampler->lost);
}
