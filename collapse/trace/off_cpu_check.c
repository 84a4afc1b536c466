#include "collapse/trace/off_cpu_check.h"

#include <inttypes.h>

static const char *remedy(const struct waits *waits) {
    if (waits->options->wakeup)
        return "record with `perf record -e sched:sched_switch -e sched:sched_waking -g "
               "--switch-events COMMAND`, and for text use `perf script --show-switch-events`";
    return "record with `perf record -e context-switches -c 1 -g --switch-events COMMAND`, and "
           "for text use `perf script --show-switch-events`";
}

/* sched_switch shows a return only if the thread before it is recorded too. */
static bool shows_returns(const struct off_cpu_signs *signs, const struct waits *waits) {
    return signs->switch_records ||
           (signs->names_next && waits->unended <= waits->closed &&
            (waits->closed || (waits->left_open && (signs->from_idle || !signs->to_idle))));
}

/* NULL if it lacks nothing. */
static const char *what_is_missing(const struct off_cpu_signs *signs, const struct waits *waits) {
    if (!signs->departures && signs->user_only)
        return "only user space was recorded, and this needs root or kernel.perf_event_paranoid <= "
               "1";
    if (!signs->departures)
        return "it has no stacks on which threads left the CPU";
    if (signs->needs_returns && !shows_returns(signs, waits))
        return "it does not say when threads came back to the CPU";
    if (waits->options->wakeup && !signs->wakings)
        return "it has no sched:sched_waking samples. If no recorded thread woke another, use "
               "--off-cpu; if the event was left out";
    return NULL;
}

static void warn_of(const struct waits *waits, const char *input_name, uint64_t count,
                    const char *fault) {
    if (count)
        messages_warn(waits->collector->messages, "%s: %" PRIu64 " wait%s %s; %s", input_name,
                      count, plural(count), fault, remedy(waits));
}

struct error *off_cpu_check(const struct off_cpu_signs *signs, const struct waits *waits,
                            const char *input_name) {
    struct messages *messages = waits->collector->messages;
    /* Nothing ran. The collector tells of an empty result. */
    if (!signs->any_event)
        return NULL;
    if (what_is_missing(signs, waits))
        return error_create("no off-CPU time: %s; %s", what_is_missing(signs, waits),
                            remedy(waits));
    warn_of(waits, input_name, waits->unended, "had no end on record, and so no weight");
    warn_of(waits, input_name, waits->unstarted,
            "had no start on record, as happens when text has pids in place of tids");
    warn_of(waits, input_name, waits->stackless, "had no sample, and so no stack");
    if (!signs->switch_records && signs->to_idle && !signs->from_idle)
        warn_of(waits, input_name, waits->left_open, "may have ended unseen");
    uint64_t unreadable =
        signs->unreadable_wakings + (signs->switch_records ? 0 : signs->unreadable_switches);
    if (unreadable)
        messages_warn(messages,
                      "%s: the fields of %" PRIu64 " scheduler event%s cannot be read; keep "
                      "`trace` in perf script's -F",
                      input_name, unreadable, plural(unreadable));
    if (waits->left_open)
        messages_note(messages,
                      "%s: %" PRIu64 " wait%s still open at the end, and counted up to the last "
                      "event",
                      input_name, waits->left_open, waits->left_open == 1 ? " was" : "s were");
    return NULL;
}
