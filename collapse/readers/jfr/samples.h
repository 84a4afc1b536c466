/* Which of a chunk's events are samples, of what, and what each weighs. */
#pragma once

#include "collapse/readers/jfr/pools.h"

/* The first kind that a recording has is its default. */
enum jfr_kind {
    KIND_CPU,
    KIND_CPU_TIME,
    KIND_WALL,
    KIND_ALLOC,
    KIND_TLAB,
    KIND_LIVE,
    KIND_MALLOC,
    KIND_LOCK,
    KIND_NATIVE_LOCK,
    KIND_NATIVE,
    KIND_PARK,
    KIND_FILE_READ,
    KIND_FILE_WRITE,
    KIND_FILE_FORCE,
    KIND_SOCKET_READ,
    KIND_SOCKET_WRITE,
    KIND_FILE_READ_BYTES,
    KIND_FILE_WRITE_BYTES,
    KIND_SOCKET_READ_BYTES,
    KIND_SOCKET_WRITE_BYTES,
    KIND_EXCEPTION,
    KIND_ERROR,
    KIND_COUNT,
    /* These say something about the samples. */
    KIND_SETTING,
    KIND_PROCESS,
    KIND_LOST,
    KIND_ALLOCATED,
    KIND_THREAD_START,
    KIND_FREE,
};

enum {
    HEAP_KINDS = 1 << KIND_MALLOC | 1 << KIND_FREE,
    WAIT_KINDS =
        (1 << KIND_FILE_READ_BYTES) - (1 << KIND_PARK) + (1 << KIND_LOCK | 1 << KIND_NATIVE_LOCK),
    /* I/O and throws, which the JDK's library records. */
    LIBRARY_KINDS = (1 << KIND_COUNT) - (1 << KIND_FILE_READ),
};

struct jfr_sample {
    enum jfr_kind kind;
    uint64_t weight;
    uint32_t count;
    uint64_t duration; /* Nanoseconds from the first to the last of the samples that it counts. */
    uint64_t position; /* Of its event, in the file. */
    struct jfr_record record;
};

/* Goes through a chunk's events, in the order of the file. */
struct jfr_samples {
    const struct jfr_pools *pools;
    const struct jfr_source **sources; /* By type. */
    uint64_t next;
    uint64_t last_id; /* Events come in runs of one type, so its position is kept at hand. */
    uint32_t last_type;
    enum jfr_kind
        bytes_kind; /* If it is not 0, the last event gives a second sample, of this kind. */
    bool is_async;
    bool has_default_state;
    uint64_t default_state;
    struct damage damage; /* It counts by offsets in the chunk. */
};

/* Whether async-profiler wrote the chunk, or a fork of it. */
bool jfr_is_async_profiler(const struct jfr_metadata *metadata);

/* The one type whose pool jfr_samples_init needs, or NO_ID. */
uint32_t jfr_samples_needed_pool(const struct jfr_metadata *metadata);

void jfr_samples_init(struct jfr_samples *samples, const struct jfr_pools *pools);
void jfr_samples_deinit(struct jfr_samples *samples);

/* Passes over the types of event that cannot be of one of the KINDS, which has a bit for each. */
void jfr_samples_narrow(struct jfr_samples *samples, uint32_t kinds);

/* The kinds that the type of event with this id gives, with a bit for each. */
uint32_t jfr_samples_kinds_of(const struct jfr_samples *samples, uint64_t type_id);

/* Returns false at the end. SAMPLE starts as all zeros, and is the same in each call. */
bool jfr_samples_next(struct jfr_samples *samples, struct jfr_sample *sample);
