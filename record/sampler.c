#include "record/sampler.h"

#include <errno.h>
#include <perf/cpumap.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include <poll.h>
#include <unistd.h>

#include "record/build_ids.h"

/* A reader gets a sample within two of these, as it sorts each round with the next. */
enum { WAIT_MILLISECONDS = 100 };

static int keep_quiet(enum libperf_print_level level, const char *format, va_list arguments) {
    (void)level, (void)format, (void)arguments;
    return 0;
}

static struct perf_evsel *create_event(const struct perf_event_attr *attr) {
    /* libperf copies an attr of the size in its own headers, which may be larger than ours. */
    union {
        char bytes[512];
        struct perf_event_attr attr;
    } padded = {{0}};
    padded.attr = *attr;
    struct perf_evsel *event = perf_evsel__new(&padded.attr);
    if (!event)
        out_of_memory();
    return event;
}

/* Returns 0 or an errno. */
static int read_second_event_ids(struct sampler *sampler) {
    for (int cpu = 0; cpu < sampler->cpus; cpu++) {
        for (int thread = 0; thread < sampler->threads; thread++) {
            struct perf_counts_values counts = {0};
            if (perf_evsel__read(sampler->events[1], cpu, thread, &counts) != 0)
                return EIO;
            id_map_intern(&sampler->second_event_ids, counts.id);
        }
    }
    return 0;
}

int sampler_open(struct sampler *sampler, const struct event_attrs *attrs,
                 const pid_list *threads) {
    libperf_init(keep_quiet);
    struct perf_cpu_map *cpus = perf_cpu_map__new(NULL);
    struct perf_thread_map *map = perf_thread_map__new_array((int)threads->count, threads->items);
    *sampler = (struct sampler){.list = perf_evlist__new(), .event_count = attrs->count};
    if (!cpus || !map || !sampler->list)
        out_of_memory();
    sampler->cpus = perf_cpu_map__nr(cpus);
    sampler->threads = (int)threads->count;
    for (size_t i = 0; i < attrs->count; i++) {
        sampler->events[i] = create_event(&attrs->items[i]);
        perf_evlist__add(sampler->list, sampler->events[i]);
    }
    perf_evlist__set_maps(sampler->list, cpus, map);
    perf_cpu_map__put(cpus);
    perf_thread_map__put(map);
    int failure = -perf_evlist__open(sampler->list);
    if (!failure && attrs->count > 1)
        failure = read_second_event_ids(sampler);
    if (failure)
        sampler_close(sampler);
    return failure;
}

void sampler_close(struct sampler *sampler) {
    perf_evlist__delete(sampler->list);
    id_map_deinit(&sampler->second_event_ids);
    *sampler = (struct sampler){0};
}

int sampler_map(struct sampler *sampler, size_t size) {
    sampler->buffer_size = size;
    if (perf_evlist__mmap(sampler->list, (int)MAX((long)size / sysconf(_SC_PAGESIZE), 1)) == 0)
        return 0;
    /* After a failure libperf still points to the buffers that it freed, so it cannot try again. */
    int failure = errno ? errno : EPERM;
    sampler_close(sampler);
    return failure;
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

/*
 * The kernel has an id for each event, thread and CPU. That can be more than the record of an attr
 * holds, so the stream has one id for each event.
 */
static void replace_id(const struct sampler *sampler, struct perf_event_header *record) {
    uint64_t *words = (uint64_t *)record;
    uint64_t *id =
        &words[record->type == PERF_RECORD_SAMPLE ? 1 : record->size / sizeof *words - 1];
    *id = pipe_writer_event_id(id_map_find(&sampler->second_event_ids, *id) != NO_ID);
}

static void drain_buffer(struct sampler *sampler, struct perf_mmap *map, struct buffer *out) {
    /* A busy thread could otherwise keep this loop going while other buffers overflow. */
    size_t limit = out->size + sampler->buffer_size;
    if (perf_mmap__read_init(map) < 0)
        return;
    for (const struct perf_event_header *header;
         out->size < limit && (header = (const void *)perf_mmap__read_event(map));) {
        buffer_add(out, (struct span){(const char *)header, header->size});
        struct perf_event_header *copy = (void *)(out->data + out->size - header->size);
        if (sampler->event_count > 1)
            replace_id(sampler, copy);
        if (header->type == PERF_RECORD_MMAP2)
            build_ids_complete_vdso(copy);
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
            for (size_t i = 0; i < sampler->event_count; i++) {
                struct perf_counts_values counts = {0};
                if (perf_evsel__read(sampler->events[i], cpu, thread, &counts) == 0)
                    lost += counts.lost;
            }
        }
    }
    return MAX(lost, sampler->lost);
}
