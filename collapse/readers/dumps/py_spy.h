/* The output of `py-spy dump`, any number of times. */
#pragma once

#include "collapse/core/collector.h"

bool py_spy_recognise(struct span start, bool whole);

MUST_CHECK struct error *py_spy_read(struct input *input, struct collector *collector);
