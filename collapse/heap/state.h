/* The inside of a heap, for heap.c, which keeps it, and answers.c, which reports it. */
#pragma once

#include "collapse/heap/balances.h"
#include "collapse/heap/layers.h"
#include "collapse/heap/source.h"

enum heap_sum { SUM_ALLOCATED, SUM_ALLOCATIONS, SUM_TEMPORARY, HEAP_SUMS };

struct site {
    uint64_t sums[HEAP_SUMS];
    int64_t reported; /* What the changes that the collector has been given add up to. */
    uint64_t last_snapshot, next_snapshot; /* All its bytes in those. */
    uint32_t layers;
    bool is_known;
    bool is_selected; /* By task and label. */
    bool is_touched;
};

/* What the mark of the balances is put on. */
enum heap_plan {
    MARK_PEAK,
    MARK_SLICE_PEAK, /* Changes are reported for each slice: up to its peak, and from there on. */
    MARK_LATER,      /* The given moment or the end, when it comes. */
    MARK_IS_SET,
    REPORT_EACH_CHANGE,
};

struct heap {
    struct collector *collector;
    const struct sample_needs *needs;
    struct heap_source source;
    uint32_t held_event;
    uint32_t sum_events[HEAP_SUMS]; /* NO_ID for those that the source lacks. */
    bool reports_each_call;

    struct balances balances;
    VECTOR(struct site) sites;
    struct layers layers;
    uint64_t unmatched_frees;

    enum heap_plan plan;
    bool has_started;
    bool is_in_range;
    uint64_t start, now, marked_time, slice_end;
    uint64_t number, marked_number; /* Of snapshots. */
    id_list touched;                /* The sites that changed in this slice. */
    id_list snapshot;               /* Those that are in the last snapshot or in the next. */

    /* A drawing has every moment, and opens at this one. */
    struct {
        uint64_t time, number;
        int64_t total; /* Of a peak. */
        bool is_given;
    } opening;
};

static inline void heap_mark(struct heap *heap) {
    balances_mark(&heap->balances);
    heap->marked_time = heap->now;
    heap->marked_number = heap->number;
}

/* Gives the collector one sample of a site. */
MUST_CHECK struct error *heap_report(struct heap *heap, uint32_t site, uint32_t event,
                                     weight_t amount, uint64_t time);

/* Reports the changes since the last slice in as few as keep its highest moment. */
MUST_CHECK struct error *heap_report_slice(struct heap *heap);
