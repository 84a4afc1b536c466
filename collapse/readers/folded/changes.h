/* Timed text whose counts are the signed changes of what a heap holds. */
#pragma once

#include "collapse/heap/heap.h"
#include "collapse/heap/sites.h"

/* Text may have been sorted or joined, so its lines are held until its end. All zeros is empty. */
struct changes {
    struct heap_sites sites;
    VECTOR(struct change) list;
};

void changes_deinit(struct changes *changes);

/* The sample's time is that of its line. */
MUST_CHECK struct error *changes_add(struct changes *changes, const struct sample *sample);

MUST_CHECK struct error *changes_finish(struct changes *changes, const struct header *header,
                                        struct collector *collector, const struct input *input);
