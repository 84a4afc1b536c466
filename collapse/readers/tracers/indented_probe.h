/* Tells the text of BCC, DTrace and SystemTap from other input. */
#pragma once

#include "lib/base/span.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool stack_counts_recognise(struct span start, bool whole);

/* Why a report of BCC's that has stacks cannot be folded, or NULL if START is no such report. */
const char *stack_counts_refusal(struct span start);
