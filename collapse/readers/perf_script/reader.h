/* The text that `perf script` prints. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/trace/trace.h"
#include "lib/io/chunks.h"

struct perf_script_options {
    const struct trace_options *trace;
    struct parallelism parallelism;
    bool expand_inlines;    /* Look each frame up in its file, for the calls inlined there. */
    bool add_lines;         /* Look up the lines of the calls that perf itself expanded. */
    bool keep_source_lines; /* Those that `perf script -F +srcline` prints. */
};

/* START is the first bytes of an input, or all of them if WHOLE. */
bool perf_script_recognise(struct span start, bool whole);

MUST_CHECK struct error *perf_script_read(struct input *input, struct collector *collector,
                                          const struct perf_script_options *options);
