/* Indented frames and then a count, as BCC, DTrace and SystemTap print them. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool stack_counts_recognise(struct span start, bool whole);

MUST_CHECK struct error *stack_counts_read(struct input *input, struct collector *collector);
