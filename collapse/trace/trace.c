#include "collapse/trace/trace.h"

void trace_init(struct trace *trace, struct collector *collector, struct profile *profile,
                uint32_t separator) {
    *trace = (struct trace){
        .collector = collector,
        .off_cpu = {.waits = {.collector = collector, .profile = profile, .separator = separator}},
        .weight = {.collector = collector, .profile = profile}};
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
    if (trace->collector->settings->weight)
        return field_weight_add(&trace->weight, &sample, event, payload);
    return off_cpu_add_sample(&trace->off_cpu, &sample, event, payload);
}

struct error *trace_finish(struct trace *trace, const char *input_name) {
    TRY(field_weight_finish(&trace->weight, input_name));
    return fold_is_off_cpu(trace->collector->settings) ? off_cpu_finish(&trace->off_cpu, input_name)
                                                       : NULL;
}
