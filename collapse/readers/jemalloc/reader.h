/* jemalloc heap profiles. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool jemalloc_recognise(struct span start, bool whole);

MUST_CHECK struct error *jemalloc_read(struct input *input, struct collector *collector);
