/* heaptrack's data files: lines of a letter and hexadecimal numbers, in the order of time. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool heaptrack_recognise(struct span start, bool whole);

MUST_CHECK struct error *heaptrack_read(struct input *input, struct collector *collector);
