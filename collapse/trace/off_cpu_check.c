#include "collapse/trace/off_cpu_check.h"

#include <inttypes.h>
#include <math.h>

static const char *remedy(const struct waits *waits) {
    if (waits->options->wall && !waits->options->wakeup)
        return "record with `stackrec --wall` or `perf record -e cpu-clock/freq=999/ -e "
               "context-switches/period=1/ --switch-events -g COMMAND`, and for text use `perf "
               "script --show-switch-events`";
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
    if (waits->options->wall && !signs->clock)
        return "it has no samples of cpu-clock, which give the running time";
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
        messages_warn(collector_messages(waits->collector), "%s: %" PRIu64 " wait%s %s; %s",
                      input_name, count, plural(count), fault, remedy(waits));
}

/* A thread's stack is sampled as it leaves the CPU, so a wait that began earlier has none. */
static void report_earlier_waits(const struct waits *waits, const char *input_name) {
    static const char advice[] = "record from the program's start, or see where threads are now "
                                 "with `eu-stack -p PID` or gdb";
    struct messages *messages = collector_messages(waits->collector);
    if (waits->began_before)
        messages_doubt(messages, input_name, (struct doubt){DOUBT_OTHER},
                       "%" PRIu64 " thread%s already waiting when the recording began; that first "
                       "wait has no stack and is not counted; %s",
                       waits->began_before, waits->began_before == 1 ? " was" : "s were", advice);
    if (waits->never_seen)
        messages_doubt(messages, input_name, (struct doubt){DOUBT_OTHER},
                       "%" PRIu64 " thread%s absent, being blocked or hung for the whole "
                       "recording%s; %s",
                       waits->never_seen, waits->never_seen == 1 ? " is" : "s are",
                       waits->options->wall ? "" : ", or never off the CPU", advice);
}

/* A timer that cannot fire gives no sample, and the kernel does not count that as a loss. */
static void report_missed_samples(const struct off_cpu_signs *signs, const struct waits *waits,
                                  const char *input_name) {
    /* Each thread may end just before its next sample, on each of a few CPUs. */
    weight_t slack = signs->longest_period * (10 + 2 * waits->threads.count);
    if (!signs->clock_total || waits->ran <= signs->clock_total + MAX(slack, waits->ran / 10))
        return;
    messages_doubt(
        collector_messages(waits->collector), input_name, (struct doubt){DOUBT_OTHER},
        "the clock's samples cover at most %.0f%% of the time that threads were on a CPU, so "
        "running time is too low; record on a quieter machine, or at a lower frequency",
        ceil(weight_percent(signs->clock_total, waits->ran)));
}

struct error *off_cpu_check(const struct off_cpu_signs *signs, const struct waits *waits,
                            const char *input_name) {
    struct messages *messages = collector_messages(waits->collector);
    report_earlier_waits(waits, input_name);
    /* Nothing ran. The collector tells of an empty result. */
    if (!signs->any_event)
        return NULL;
    if (what_is_missing(signs, waits))
        return error_create("no %s time: %s; %s", waits->options->wall ? "wall-clock" : "off-CPU",
                            what_is_missing(signs, waits), remedy(waits));
    warn_of(waits, input_name, waits->unended, "had no end on record, and so no weight");
    warn_of(waits, input_name, waits->unstarted,
            "had no start on record, as happens when text has pids in place of tids");
    warn_of(waits, input_name, waits->stackless, "had no sample, and so no stack");
    if (!signs->switch_records && signs->to_idle && !signs->from_idle)
        warn_of(waits, input_name, waits->left_open, "may have ended unseen");
    report_missed_samples(signs, waits, input_name);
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
