/* The files of Valgrind's massif. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool massif_recognise(struct span start, bool whole);

MUST_CHECK struct error *massif_read(struct input *input, struct collector *collector);
