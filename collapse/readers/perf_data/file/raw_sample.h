/* The fields of a SAMPLE record, and the part of them that other records end with. */
#pragma once

#include "collapse/readers/perf_data/file/recording.h"

/* Which event, thread and time a record belongs to. */
struct stamp {
    struct attr *attr; /* NULL if the record belongs to no known event. */
    uint64_t time;     /* 0 if it has none. */
    int32_t pid;
    int32_t tid;
};

/* Reads only as far as the time. Other records than samples lose their trailer, which holds it. */
void record_stamp(const struct recording *recording, struct record *record, struct stamp *stamp);

/* Arrays are in the recording's byte order, and may be unaligned. */
struct raw_sample {
    struct stamp stamp;
    uint16_t misc;
    uint64_t ip;
    uint32_t cpu;
    uint64_t period;
    struct span counters; /* For each: a value, an id if the attr asks for it, and perhaps more. */
    size_t counter_size;
    size_t counter_id_at;
    struct span chain;
    struct span payload;
    struct span branches;
    uint64_t register_abi;
    struct span registers;
    struct span stack;
    bool stack_is_full; /* The thread's stack was at least as large as the copy could be. */
};

#define RECORD_TOO_SHORT "a record is too short for its kind"

/* Returns false if the record is too short for its event's layout. */
bool raw_sample_parse(struct raw_sample *sample, struct attr *attr, struct record record);
