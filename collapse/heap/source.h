/* What a reader tells a heap of its input. */
#pragma once

#include "collapse/core/collector.h"

struct heap_source {
    /* Sets the sample's stack, task and labels. They must last until the next call. */
    void (*describe)(void *context, uint32_t site, struct sample *sample);
    void *context;
    const char *event; /* The name of what is held, or NULL for `held`. */
    const char *unit;  /* NULL if it is not known. */
    enum heap_clock clock;
    bool has_snapshots;
    bool has_calls; /* Each addition is one call, so `allocated` and `allocations` are events. */
    bool has_temporary; /* So is `temporary`. */
};
