#include "collapse/trace/trace.h"

#include <inttypes.h>

void trace_init(struct trace *trace, struct collector *collector,
                const struct trace_options *options) {
    *trace = (struct trace){
        .collector = collector,
        .options = options,
        .off_cpu.waits = {.collector = collector, .options = options},
        .weight = {.collector = collector, .field = options->weight_field},
    };
}

void trace_deinit(struct trace *trace) {
    off_cpu_deinit(&trace->off_cpu);
    field_weight_deinit(&trace->weight);
}

struct error *trace_add(struct trace *trace, struct sample sample, enum task_change change,
                        struct span event, const struct payload *payload) {
    if (change != TASK_SAMPLED)
        return off_cpu_add_change(&trace->off_cpu, &sample, change);
    collector_see_time(trace->collector, sample.time);
    if (trace->options->weight_field)
        return field_weight_add(&trace->weight, &sample, event, payload);
    return off_cpu_add_sample(&trace->off_cpu, &sample, event, payload);
}

struct error *trace_finish(struct trace *trace, const char *input_name) {
    TRY(field_weight_finish(&trace->weight, input_name));
    return trace_is_off_cpu(trace->options) ? off_cpu_finish(&trace->off_cpu, input_name) : NULL;
}

void trace_report_gaps(const struct trace *trace, const char *input_name, bool no_stacks,
                       uint64_t lost) {
    struct messages *messages = collector_messages(trace->collector);
    if (no_stacks)
        messages_doubt(messages, input_name, (struct doubt){DOUBT_CUT_STACKS, 100},
                       "no call stacks in this recording; record with perf record -g");
    if (lost)
        messages_doubt(
            messages, input_name,
            (struct doubt){DOUBT_LOST_SAMPLES, (double)lost, !trace->options->allow_lost},
            "the kernel lost %" PRIu64 " sample%s while recording; record with a "
            "lower -F or a larger -m",
            lost, plural(lost));
}

void trace_note_unused_switches(const struct events *events, struct messages *messages) {
    bool has_switches = false, keeps_switches = false, has_clock = false;
    for (size_t i = 0; i < events->list.count; i++) {
        const struct event *event = &events->list.items[i];
        enum sched_event kind = event->folded || event->fate == EVENT_UNDECIDED
                                    ? OTHER_EVENT
                                    : off_cpu_kind_of(event->name);
        bool is_switch = kind == CONTEXT_SWITCHES || kind == SCHED_SWITCH;
        has_switches |= is_switch;
        keeps_switches |= is_switch && event->fate == EVENT_KEPT;
        has_clock |= kind == CPU_CLOCK;
    }
    if (events->keeps_all)
        return;
    if (has_switches && has_clock && !events->wanted.count)
        messages_note(messages,
                      "the input has both running and waiting; --wall shows them together");
    else if (keeps_switches || (has_switches && !events->wanted.count))
        messages_note(
            messages,
            "these are counts of events; for the time that threads waited, add --off-cpu");
}
