/* The output of elfutils' eu-stack, of a process or a core file, any number of times. */
#pragma once

#include "collapse/core/collector.h"

bool eu_stack_recognise(struct span start, bool whole);

MUST_CHECK struct error *eu_stack_read(struct input *input, struct collector *collector);
