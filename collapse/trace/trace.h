/*
 * Weights that are not periods. With --off-cpu or --weight, the readers of perf.data and of perf
 * script text hand their samples to a trace, which passes them on to the collector.
 */
#pragma once

#include "collapse/trace/field_weight.h"
#include "collapse/trace/off_cpu.h"

struct trace {
    struct collector *collector;
    const struct trace_options *options;
    struct off_cpu off_cpu;
    struct field_weight weight;
};

void trace_init(struct trace *trace, struct collector *collector,
                const struct trace_options *options);
void trace_deinit(struct trace *trace);

/* The sample lacks its event. A record that is no sample has no event's name and no payload. */
MUST_CHECK struct error *trace_add(struct trace *trace, struct sample sample,
                                   enum task_change change, struct span event,
                                   const struct payload *payload);

/* At the end of the input. Does nothing if neither option was given. */
MUST_CHECK struct error *trace_finish(struct trace *trace, const char *input_name);

/* Tells the user that a recording has NO_STACKS, or that the kernel LOST some samples. */
void trace_report_gaps(const struct trace *trace, const char *input_name, bool no_stacks,
                       uint64_t lost);

/* For a run with no trace options. If EVENTS has switches, says how to get waiting time. */
void trace_note_unused_switches(const struct events *events, struct messages *messages);
