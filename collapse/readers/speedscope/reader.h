/* speedscope's own JSON, which many profilers export. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool speedscope_recognise(struct span start, bool whole);

MUST_CHECK struct error *speedscope_read(struct input *input, struct collector *collector);
