/* V8's .cpuprofile and .heapprofile, from Node, Chrome, Deno and their kin. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool v8_recognise(struct span start, bool whole);

MUST_CHECK struct error *v8_read(struct input *input, struct collector *collector);
