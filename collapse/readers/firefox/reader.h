/* The Firefox Profiler's JSON: Gecko's form, and the processed form, which samply writes too. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of the input, or all of them if WHOLE. */
bool firefox_recognise(struct span start, bool whole);

MUST_CHECK struct error *firefox_read(struct input *input, struct collector *collector);
