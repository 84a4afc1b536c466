/*
 * Weights that are not periods. With --off-cpu or --weight, the readers of perf.data and of perf
 * script text hand their samples to a trace, which passes them on to the collector.
 */
#pragma once

#include "collapse/trace/field_weight.h"
#include "collapse/trace/off_cpu.h"

struct trace {
    struct collector *collector;
    struct off_cpu off_cpu;
    struct field_weight weight;
};

/* SEPARATOR is the frame `--` in PROFILE, which gets the stacks. */
void trace_init(struct trace *trace, struct collector *collector, struct profile *profile,
                uint32_t separator);
void trace_deinit(struct trace *trace);

/* The sample lacks its event. A record that is no sample has no event's name and no payload. */
MUST_CHECK struct error *trace_add(struct trace *trace, struct sample sample,
                                   enum task_change change, struct span event,
                                   const struct payload *payload);

/* At the end of the input. Does nothing if neither option was given. */
MUST_CHECK struct error *trace_finish(struct trace *trace, const char *input_name);
