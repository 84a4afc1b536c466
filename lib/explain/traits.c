#include "lib/explain/traits.h"

enum { SMALLEST_PERIOD = 50000 };

double traits_count_samples(const struct profile *profile) {
    const struct measure *measure = profile_measure(profile, MAIN_COLUMN);
    weight_t total = profile_total(profile, MAIN_COLUMN);
    if (measure->samples || (measure->unit && !measure_counts_samples(measure)))
        return measure_samples(measure, total);
    weight_t divisor = profile_divisor(profile, MAIN_COLUMN);
    return weight_to_double(divisor >= weight_of(SMALLEST_PERIOD) ? total / divisor * WEIGHT_ONE
                                                                  : total);
}

static bool has_scheduler(const struct frame_table *frames) {
    for (uint32_t id = 0; id < frame_count(frames); id++) {
        const struct frame *frame = frame_at(frames, id);
        if (span_equal(frame->function, SPAN("schedule")) &&
            (!frame_is_tagged(frame) || frame->space == SPACE_KERNEL))
            return true;
    }
    return false;
}

bool traits_ends_in_scheduler(const struct profile *profile) {
    if (profile_measure(profile, MAIN_COLUMN)->event || !has_scheduler(&profile->frames))
        return false;
    bool all_do = true;
    struct stack stack = stack_create();
    for (size_t id = 0; all_do && id < profile->stacks.count; id++) {
        stack_apply(&stack, &profile->stacks.items[id]);
        uint32_t leaf = 0;
        while (leaf + 1 < stack.depth &&
               profile_frame(profile, stack.frames[leaf + 1])->kind != FRAME_WAKER_MARK)
            leaf++;
        all_do = starts_with_any(profile_frame(profile, stack.frames[leaf])->function,
                                 "schedule __schedule finish_task_switch");
    }
    stack_destroy(&stack);
    return all_do;
}

struct profile_traits traits_find(const struct profile *profile, const struct roles *roles) {
    const struct measure *measure = profile_measure(profile, MAIN_COLUMN);
    struct span event = span_of(measure->event ? measure->event : "");
    bool is_bytes = measure_kind(measure) == MEASURE_BYTES;
    bool has_periods = !measure->unit && profile->stacks.count > 1 &&
                       profile_weight(profile, MAIN_COLUMN, 0) >= weight_of(SMALLEST_PERIOD) &&
                       profile_divisor(profile, MAIN_COLUMN) >= weight_of(SMALLEST_PERIOD);
    return (struct profile_traits){
        .samples = traits_count_samples(profile),
        .is_memory = starts_with_any(event, "alloc inuse held live malloc temporary") ||
                     (is_bytes && !measure->event && !roles->has_kernel),
        .is_all_waits =
            measure_kind(measure) == MEASURE_WAITING || traits_ends_in_scheduler(profile),
        .is_contention = starts_with_any(event, "lock native-lock park delay contentions") &&
                         !span_find(event, ':'),
        .has_idle_threads = span_equal(event, SPAN("threads")),
        .is_from_perf = roles->has_kernel || has_periods ||
                        starts_with_any(event, "cpu-clock task-clock cycles"),
    };
}
