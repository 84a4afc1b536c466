#include "collapse/trace/off_cpu.h"

#include <inttypes.h>
#include <stdlib.h>

void off_cpu_deinit(struct off_cpu *off_cpu) {
    waits_deinit(&off_cpu->waits);
    id_map_deinit(&off_cpu->kernel_ids);
    free(off_cpu->own_ids.items);
}

static enum sched_event kind_of(struct span event) {
    static const struct {
        const char *name;
        enum sched_event kind;
    } known[] = {{"context-switches", CONTEXT_SWITCHES},
                 {"cs", CONTEXT_SWITCHES},
                 {"sched:sched_switch", SCHED_SWITCH},
                 {"sched:sched_waking", SCHED_WAKING},
                 {"offcpu-time", OFFCPU_TIME}};
    event = events_bare_name(event);
    for (size_t i = 0; i < ARRAY_SIZE(known); i++)
        if (span_equal(event, span_of(known[i].name)))
            return known[i].kind;
    return OTHER_EVENT;
}

void off_cpu_declare(struct off_cpu *off_cpu, struct span event) {
    enum sched_event kind = kind_of(event);
    off_cpu->has_wakings |= kind == SCHED_WAKING;
    /* Threads leave the CPU in the kernel, so a count of user space alone has no samples. */
    off_cpu->could_sample |= kind && kind != SCHED_WAKING && !span_ends(event, SPAN(":u"));
}

/* Several events may tell of the same waits. The first one counts, unless --event says otherwise.
 */
static bool is_source(struct off_cpu *off_cpu, enum sched_event kind, struct span name) {
    struct collector *collector = off_cpu->waits.collector;
    if (off_cpu->source || kind == OTHER_EVENT || kind == SCHED_WAKING)
        return kind == off_cpu->source && kind != OTHER_EVENT;
    uint32_t id =
        collector_event(collector, collector->events.wanted.count ? name : SPAN("off-cpu"), "us");
    struct event *event = &collector->events.list.items[id];
    if (!event->sampled)
        events_decide(&collector->events, event);
    if (event->fate == EVENT_LEFT_OUT)
        return false;
    off_cpu->source = kind;
    off_cpu->waits.event = id;
    return true;
}

static int32_t own_id(const struct off_cpu *off_cpu, int32_t kernel_id) {
    uint32_t at = id_map_find(&off_cpu->kernel_ids, (uint32_t)kernel_id);
    return at == NO_ID ? kernel_id : off_cpu->own_ids.items[at];
}

static struct error *add_switch(struct off_cpu *off_cpu, const struct sample *sample,
                                const struct payload *payload, bool weighed) {
    struct sched_switch change = {0};
    bool readable = sched_switch_parse(payload, &change);
    off_cpu->unreadable_switches += !readable;
    if (weighed)
        waits_leave(&off_cpu->waits, sample, change.departure);
    if (!readable)
        return NULL;
    *ID_MAP_ITEM(&off_cpu->kernel_ids, off_cpu->own_ids, (uint32_t)change.previous) = sample->tid;
    /* A switch record follows, and is nearer to the truth. */
    if (off_cpu->has_switch_records)
        return NULL;
    return waits_return(&off_cpu->waits, own_id(off_cpu, change.next), sample->time);
}

static void add_waking(struct off_cpu *off_cpu, const struct sample *sample,
                       const struct payload *payload) {
    int32_t woken;
    if (sched_waking_parse(payload, &woken))
        waits_wake(&off_cpu->waits, own_id(off_cpu, woken), sample);
    else
        off_cpu->unreadable_wakings++;
}

struct error *off_cpu_add_sample(struct off_cpu *off_cpu, struct sample *sample, struct span event,
                                 const struct payload *payload) {
    struct waits *waits = &off_cpu->waits;
    enum sched_event kind = kind_of(event);
    bool weighed = is_source(off_cpu, kind, event);
    off_cpu->events++;
    off_cpu_declare(off_cpu, event);
    /* perf has summed these itself, in nanoseconds, and their timestamps are made up. */
    if (kind == OFFCPU_TIME) {
        sample->event = waits->event;
        sample->period = sample->period / 1000 + (sample->period % 1000 >= 500);
        return weighed ? collector_add(waits->collector, waits->profile, sample) : NULL;
    }
    if (kind != OTHER_EVENT && !(sample->has_time && sample->has_tid))
        return error_create("--off-cpu needs each sample's thread and time; leave out perf "
                            "script's -F, or add tid,time,trace to it");
    waits_see_running(waits, sample->tid, sample->time);
    if (kind == SCHED_SWITCH)
        return add_switch(off_cpu, sample, payload, weighed);
    if (kind == SCHED_WAKING && waits->collector->settings->wakeup)
        add_waking(off_cpu, sample, payload);
    if (weighed)
        waits_leave(waits, sample, LEFT_TO_WAIT);
    return NULL;
}

struct error *off_cpu_add_change(struct off_cpu *off_cpu, const struct sample *record,
                                 enum task_change change) {
    struct waits *waits = &off_cpu->waits;
    off_cpu->has_switch_records |= change != TASK_STARTED && change != TASK_ENDED;
    if (change == TASK_IN)
        return waits_return(waits, record->tid, record->time);
    if (change == TASK_STARTED)
        waits_start_thread(waits, record->tid);
    else if (change == TASK_ENDED)
        waits_end_thread(waits, record->tid, record->time);
    else if (off_cpu->source && off_cpu->source != OFFCPU_TIME)
        waits_switch_out(waits, record, change == TASK_PREEMPTED);
    return NULL;
}

static const char *remedy(const struct off_cpu *off_cpu) {
    if (off_cpu->waits.collector->settings->wakeup)
        return "record with `perf record -e sched:sched_switch -e sched:sched_waking -g "
               "--switch-events COMMAND`, and for text use `perf script --show-switch-events`";
    return "record with `perf record -e context-switches -c 1 -g --switch-events COMMAND`, and "
           "for text use `perf script --show-switch-events`";
}

/* What the input lacks, or NULL. */
static const char *lack_of(const struct off_cpu *off_cpu) {
    const struct waits *waits = &off_cpu->waits;
    if (!off_cpu->source && off_cpu->has_switch_records)
        return "it has switches but no stacks for them, which need root or "
               "kernel.perf_event_paranoid <= 1";
    if (!off_cpu->source)
        return "it does not say when threads left the CPU";
    if (waits->collector->settings->wakeup && !off_cpu->has_wakings)
        return "it has no sched:sched_waking events";
    if (off_cpu->source != OFFCPU_TIME && !off_cpu->has_switch_records &&
        (off_cpu->source == CONTEXT_SWITCHES || waits->unended > waits->closed ||
         !(waits->closed + waits->left_open)))
        return "it does not say when threads came back to the CPU";
    return NULL;
}

struct error *off_cpu_finish(struct off_cpu *off_cpu, const char *input_name) {
    const struct waits *waits = &off_cpu->waits;
    struct messages *messages = waits->collector->messages;
    TRY(waits_finish(&off_cpu->waits));
    /* Nothing waited, or nothing ran. The collector tells of an empty result. */
    if (!off_cpu->source &&
        (off_cpu->could_sample || !(off_cpu->events + off_cpu->has_switch_records)))
        return NULL;
    if (lack_of(off_cpu))
        return error_create("no off-CPU time: %s; %s", lack_of(off_cpu), remedy(off_cpu));
    if (waits->unended)
        messages_warn(messages, "%s: left out %" PRIu64 " wait%s with no end on record; %s",
                      input_name, waits->unended, plural(waits->unended), remedy(off_cpu));
    if (waits->stackless)
        messages_warn(messages, "%s: %" PRIu64 " wait%s had no sample, and so no stack; %s",
                      input_name, waits->stackless, plural(waits->stackless), remedy(off_cpu));
    uint64_t unreadable = off_cpu->unreadable_wakings +
                          (off_cpu->has_switch_records ? 0 : off_cpu->unreadable_switches);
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
