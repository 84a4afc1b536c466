/* async-profiler's native allocations and frees, as a heap over time. */
#pragma once

#include "collapse/heap/block_log.h"
#include "collapse/heap/sites.h"
#include "collapse/readers/jfr/survey.h"

/* All zeros is ready for jfr_native_heap_declare. */
struct jfr_native_heap {
    struct heap *heap; /* NULL unless the recording has frees, and the options ask for them. */
    struct heap_sites sites;
    struct block_log log;
    bool has_frees;
    bool is_malloc_wanted; /* The event that sums the allocations. */
};

void jfr_native_heap_deinit(struct jfr_native_heap *native);

/* Declares the survey's events and, where they are wanted, the heap's. */
MUST_CHECK struct error *jfr_native_heap_declare(struct jfr_native_heap *native,
                                                 struct jfr_survey *survey,
                                                 struct collector *collector);
