/* bpftrace's maps: `@name[KEY, KEY]: COUNT`, where a key that is a stack spans several lines. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool bpftrace_recognise(struct span start, bool whole);

MUST_CHECK struct error *bpftrace_read(struct input *input, struct collector *collector);
