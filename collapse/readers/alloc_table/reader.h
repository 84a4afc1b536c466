/* A table of allocations and frees, such as ClickHouse exports from system.trace_log. */
#pragma once

#include "collapse/core/collector.h"

/* START is the first bytes of an input, or all of them if WHOLE. */
bool alloc_table_recognise(struct span start, bool whole);

MUST_CHECK struct error *alloc_table_read(struct input *input, struct collector *collector);
