/* The stacks that Python's faulthandler prints on a signal, a timeout or a fatal error. */
#pragma once

#include "collapse/core/collector.h"

bool faulthandler_recognise(struct span start, bool whole);

MUST_CHECK struct error *faulthandler_read(struct input *input, struct collector *collector);
