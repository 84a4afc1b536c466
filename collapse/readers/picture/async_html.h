/* async-profiler's HTML flame graph, whose script has a line for each box. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool async_html_recognise(struct span start, bool whole);

MUST_CHECK struct error *async_html_read(struct input *input, struct collector *collector);
