/* The stacks that flame embeds in a graph for its script. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool svg_recognise(struct span start, bool whole);

MUST_CHECK struct error *svg_read(struct input *input, struct collector *collector);
