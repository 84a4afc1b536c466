/* The SVG of flamegraph.pl, inferno and async-profiler 1, in which each box has a title. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool titled_svg_recognise(struct span start, bool whole);

MUST_CHECK struct error *titled_svg_read(struct input *input, struct collector *collector);
