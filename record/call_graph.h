/* How call stacks are taken: the value of --call-graph, and what it asks of the kernel. */
#pragma once

#include "lib/base/error.h"
#include "lib/formats/perf_abi.h"

struct call_graph {
    uint32_t stack_bytes; /* Copied with each sample for DWARF unwinding. 0 for frame pointers. */
};

/* The values that completion suggests. NULL after the last. */
const char *call_graph_name(size_t position);

/* TEXT is `fp`, `dwarf` or `dwarf,BYTES`. */
MUST_CHECK struct error *call_graph_parse(const char *text, struct call_graph *graph);

void call_graph_configure(struct call_graph graph, struct perf_event_attr *attr);
