/* pprof profiles, from Go or any other producer. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool pprof_recognise(struct span start, bool whole);

MUST_CHECK struct error *pprof_read(struct input *input, struct collector *collector);
