/* gdb's backtraces: the output of `thread apply all bt` or of `bt`, any number of times. */
#pragma once

#include "collapse/core/collector.h"

bool gdb_recognise(struct span start, bool whole);

MUST_CHECK struct error *gdb_read(struct input *input, struct collector *collector);
