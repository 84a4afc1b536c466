/* Folded text as an input of fold, which merges, filters and sorts it. */
#pragma once

#include "collapse/core/collector.h"
#include "lib/io/chunks.h"

struct folded_text_options {
    bool no_diff; /* A number before the count is part of the last frame. */
    struct parallelism parallelism;
};

/* START is the first bytes of an input, or all of them if WHOLE. */
bool folded_text_recognise(struct span start, bool whole);

MUST_CHECK struct error *folded_text_read(struct input *input, struct collector *collector,
                                          const struct folded_text_options *options);
