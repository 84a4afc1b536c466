/* The options that both readers of perf's output take. */
#pragma once

#include <stdbool.h>

struct trace_options {
    const char *weight_field; /* NULL without --weight. */
    bool off_cpu;
    bool wall; /* Running time too. */
    bool wakeup;
    bool blocked_only;
    bool allow_lost;
};

static inline bool trace_is_off_cpu(const struct trace_options *options) {
    return options->off_cpu || options->wall || options->wakeup || options->blocked_only;
}

/* Whether weights come from a trace, and not from periods. */
static inline bool trace_is_wanted(const struct trace_options *options) {
    return options->weight_field || trace_is_off_cpu(options);
}
