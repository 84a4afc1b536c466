/* Puts the spans of each thread in order. */
#pragma once

#include "collapse/readers/chrome/threads.h"

struct chrome_order {
    uint64_t count;      /* Of the spans that take time. */
    uint64_t first_time; /* UINT64_MAX if there is no span. */
    uint64_t unclosed;
    uint64_t unopened;
    uint64_t misnamed;
};

/* Pairs the edges, and sorts each thread's spans so that one comes before those within it. */
struct chrome_order chrome_order_spans(struct chrome_threads *threads);
