#include "collapse/core/depth_limit.h"

#include <inttypes.h>

#include "lib/io/files.h"

enum { USUAL_LIMIT = 127, ONE_NOTABLE_IN = 1000 };

/* The recording may be from elsewhere, but its deepest chains are hardly at this one by chance. */
static bool is_limit_here(uint32_t depth) {
    struct buffer text = {0};
    uint64_t limit = 0;
    if (file_read_regular_in(NULL, "/proc/sys/kernel/perf_event_max_stack", &text))
        span_to_decimal(span_cut(&(struct span){text.data, text.size}, '\n'), &limit);
    buffer_deinit(&text);
    return depth == limit;
}

void deepest_chains_report(struct deepest_chains deepest, enum depth_limit limit, uint64_t samples,
                           const struct input *input) {
    static const char *const REMEDIES[] = {
        [DEPTH_BY_EVENT] = "record with a higher max-stack",
        [DEPTH_BY_KERNEL] = "raise the sysctl kernel.perf_event_max_stack and record again",
        [DEPTH_BY_KERNEL_OR_SCRIPT] = ("raise the sysctl kernel.perf_event_max_stack and record "
                                       "again, and give perf script as high a --max-stack"),
    };
    if (!deepest.depth || deepest.count * ONE_NOTABLE_IN < samples ||
        (limit != DEPTH_BY_EVENT && deepest.depth != USUAL_LIMIT && !is_limit_here(deepest.depth)))
        return;
    double percent = 100.0 * (double)deepest.count / (double)samples;
    messages_doubt(input->messages, input->name, (struct doubt){DOUBT_CUT_STACKS, percent},
                   "%.1f%% of the samples have stacks that reach the limit of %" PRIu32
                   " frames, which are cut and show false roots; %s",
                   percent, deepest.depth, REMEDIES[limit]);
}
