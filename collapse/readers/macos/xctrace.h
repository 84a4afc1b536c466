/* A table of samples, as `xctrace export` writes it from a trace of Instruments. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool xctrace_recognise(struct span start, bool whole);

MUST_CHECK struct error *xctrace_read(struct input *input, struct collector *collector);
