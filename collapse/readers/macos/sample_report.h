/* The call graph that macOS's `sample` and Activity Monitor print. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool sample_report_recognise(struct span start, bool whole);

MUST_CHECK struct error *sample_report_read(struct input *input, struct collector *collector);
