/* Go's goroutines, from a panic, SIGQUIT, runtime.Stack, or their profile with debug=2. */
#pragma once

#include "collapse/core/collector.h"

bool goroutines_recognise(struct span start, bool whole);

MUST_CHECK struct error *goroutines_read(struct input *input, struct collector *collector);
