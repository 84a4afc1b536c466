/* pprof profiles, from Go or any other producer. */
#pragma once

#include "collapse/heap/series.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool pprof_recognise(struct span start, bool whole);

/* Whether the input is a snapshot of a heap. Sets *ORDER to its time, if it has one. */
bool pprof_is_snapshot(struct input *input, uint64_t *order);

MUST_CHECK struct error *pprof_read(struct input *input, struct series *series);
