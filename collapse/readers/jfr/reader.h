/* Java Flight Recorder files, from the JDK or from async-profiler. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool jfr_recognise(struct span start, bool whole);

MUST_CHECK struct error *jfr_read(struct input *input, struct collector *collector);
