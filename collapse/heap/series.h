/*
 * Snapshots that each hold a whole heap, as jemalloc and Go write them. Those that may be of one
 * process become one heap over time, so that they are never added up. A lone one stays plain
 * samples.
 */
#pragma once

#include "collapse/heap/heap.h"
#include "collapse/heap/sites.h"

/* What tells where a snapshot belongs. Each is 0 if it is not known. */
struct snapshot_origin {
    uint64_t pid;
    uint64_t layout; /* An address that differs from one run of a program to the next. */
    uint64_t number; /* In its process's sequence. It is known if the pid is. */
    uint64_t date;   /* In nanoseconds since 1970. */
};

struct series_value {
    struct heap *heap; /* NULL for an event that is left out. */
    weight_t total, highest_total;
};

struct series_process {
    struct snapshot_origin last;
    struct series_value *values; /* By the position of their event. */
};

/* Set the first two members and zero the rest. */
struct series {
    struct collector *collector;
    bool has_several; /* A reader sets it too, if one input holds several. */
    size_t snapshots;

    id_list events;
    struct heap_sites sites;
    VECTOR(struct series_process) processes;
    struct series_process *current;
    bool has_dates;
    bool lacks_pid;     /* Some snapshot does. */
    bool lacks_process; /* Some snapshot has neither a pid nor a layout. */
};

void series_deinit(struct series *series);

/* These go around the samples of each snapshot, in order of time. EVENTS have been declared. */
MUST_CHECK struct error *series_start_snapshot(struct series *series, const id_list *events,
                                               struct snapshot_origin origin);
MUST_CHECK struct error *series_end_snapshot(struct series *series);

/* Outside the snapshots of a series, this is collector_add. */
MUST_CHECK struct error *series_add(struct series *series, const struct sample *sample);

/* After the last snapshot, while the locations of all of them last. */
MUST_CHECK struct error *series_finish(struct series *series, const struct input *input);
