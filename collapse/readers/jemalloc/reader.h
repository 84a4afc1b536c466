/* jemalloc heap profiles. */
#pragma once

#include "collapse/heap/series.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool jemalloc_recognise(struct span start, bool whole);

/* Sets *ORDER to the sequence number in the dump's name, if it has one. */
bool jemalloc_is_snapshot(struct input *input, uint64_t *order);

MUST_CHECK struct error *jemalloc_read(struct input *input, struct series *series);
