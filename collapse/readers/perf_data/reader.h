/* perf's own recordings: files, pipes and directories. */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/trace/trace.h"

struct perf_data_options {
    const struct trace_options *trace;
    bool stitch;
    bool as_recorded;
    bool only_modules; /* No function is asked for, so outlines of the stacks will do. */
    unsigned workers;
};

/* START is the first bytes of an input, or all of them if WHOLE. */
bool perf_data_recognise(struct span start, bool whole);

MUST_CHECK struct error *perf_data_read(struct input *input, struct collector *collector,
                                        const struct perf_data_options *options);
