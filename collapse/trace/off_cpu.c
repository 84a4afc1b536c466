#include "collapse/trace/off_cpu.h"

#include <stdlib.h>

void off_cpu_deinit(struct off_cpu *off_cpu) {
    waits_deinit(&off_cpu->waits);
    id_map_deinit(&off_cpu->kernel_ids);
    free(off_cpu->own_ids.items);
    free(off_cpu->clock);
    free(off_cpu->other_half);
    names_deinit(&off_cpu->unused);
    free(off_cpu->unused_time.items);
}

enum sched_event off_cpu_kind_of(struct span event) {
    static const struct {
        const char *name;
        enum sched_event kind;
    } known[] = {{"context-switches", CONTEXT_SWITCHES},
                 {"cs", CONTEXT_SWITCHES},
                 {"sched:sched_switch", SCHED_SWITCH},
                 {"sched:sched_waking", SCHED_WAKING},
                 {"offcpu-time", OFFCPU_TIME},
                 {"cpu-clock", CPU_CLOCK},
                 {"task-clock", CPU_CLOCK}};
    event = events_bare_name(event);
    for (size_t i = 0; i < ARRAY_SIZE(known); i++)
        if (span_equal(event, span_of(known[i].name)))
            return known[i].kind;
    return OTHER_EVENT;
}

static bool shows_waits(enum sched_event kind) {
    return kind == CONTEXT_SWITCHES || kind == SCHED_SWITCH || kind == OFFCPU_TIME;
}

void off_cpu_declare(struct off_cpu *off_cpu, struct span event) {
    enum sched_event kind = off_cpu_kind_of(event);
    off_cpu->signs.wakings |= kind == SCHED_WAKING;
    off_cpu->signs.clock |= kind == CPU_CLOCK;
    if (shows_waits(kind))
        *(kind == CONTEXT_SWITCHES && span_ends(event, SPAN(":u")) ? &off_cpu->signs.user_only
                                                                   : &off_cpu->signs.departures) =
            true;
}

/* Several events may show the same waits. The first is used, unless --event names another. */
static bool is_source(struct off_cpu *off_cpu, enum sched_event kind, struct span name) {
    struct collector *collector = off_cpu->waits.collector;
    if (off_cpu->source || !shows_waits(kind))
        return kind == off_cpu->source && kind != OTHER_EVENT;
    const string_list *wanted = &collector_events(collector)->wanted;
    bool by_source = wanted->count && strcmp(wanted->items[0], "off-cpu") != 0;
    uint32_t id = collector_event(collector,
                                  by_source                      ? name
                                  : off_cpu->waits.options->wall ? SPAN("wall")
                                                                 : SPAN("off-cpu"),
                                  "us");
    if (!events_decide(collector_events(collector), id))
        return false;
    off_cpu->source = kind;
    off_cpu->signs.needs_returns = kind != OFFCPU_TIME;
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
    off_cpu->signs.unreadable_switches += !readable;
    if (weighed)
        waits_leave(&off_cpu->waits, sample, change.departure);
    if (!readable)
        return NULL;
    off_cpu->signs.names_next = true;
    off_cpu->signs.to_idle |= !change.next;
    off_cpu->signs.from_idle |= !change.previous;
    *ID_MAP_ITEM(&off_cpu->kernel_ids, off_cpu->own_ids, (uint32_t)change.previous) =
        sample->task.tid;
    /* A switch record follows, and is nearer to the truth. */
    if (off_cpu->signs.switch_records)
        return NULL;
    return waits_return(&off_cpu->waits, own_id(off_cpu, change.next), sample->time);
}

static void add_waking(struct off_cpu *off_cpu, const struct sample *sample,
                       const struct payload *payload) {
    int32_t woken;
    if (sched_waking_parse(payload, &woken))
        waits_wake(&off_cpu->waits, own_id(off_cpu, woken), sample);
    else
        off_cpu->signs.unreadable_wakings++;
}

static weight_t to_microseconds(weight_t nanoseconds) {
    return (nanoseconds / WEIGHT_ONE + MICROSECOND / 2) / MICROSECOND * WEIGHT_ONE;
}

static void leave_out(struct off_cpu *off_cpu, struct span event, weight_t time) {
    uint32_t id = names_intern(&off_cpu->unused, event);
    if (id == off_cpu->unused_time.count)
        *VECTOR_PUSH(off_cpu->unused_time) = 0;
    off_cpu->unused_time.items[id] = MIN(off_cpu->unused_time.items[id] + time, WEIGHT_MAX);
}

/* A clock that saw clearly more than the one in use saw time that is now missing. */
static void report_unused(const struct off_cpu *off_cpu, const char *input_name) {
    enum { MOST_NAMED = 20 };
    struct messages *messages = collector_messages(off_cpu->waits.collector);
    struct buffer names = {0};
    bool lacks_time = false;
    for (uint32_t id = 0; id < off_cpu->unused_time.count; id++) {
        lacks_time |= off_cpu->unused_time.items[id] / 11 > off_cpu->signs.clock_total / 10;
        if (id >= MOST_NAMED)
            continue;
        buffer_add_string(&names, id ? ", " : "");
        buffer_add(&names, names_get(&off_cpu->unused, id));
    }
    if (names.size)
        (lacks_time ? messages_warn : messages_note)(
            messages, "%s: --wall takes running time from %s, and left out %s; %s", input_name,
            off_cpu->clock ? off_cpu->clock : "cpu-clock", buffer_string(&names),
            lacks_time ? "another clock saw more, so record with only that one"
                       : "for another event, give --event without --wall");
    buffer_deinit(&names);
}

/* Whether the event's modifiers have the letter ONE and not the letter OTHER. */
static bool counts_only(struct span event, char one, char other) {
    struct span modifiers = span_skip(event, event_without_modifiers(event).size);
    return span_find(modifiers, one) && !span_find(modifiers, other);
}

/* `cpu-clock:u` and `cpu-clock:k` are the two halves of one clock. */
static bool is_chosen_clock(struct off_cpu *off_cpu, struct span event) {
    struct span first = span_of(off_cpu->clock);
    if (!off_cpu->other_half && ((counts_only(first, 'u', 'k') && counts_only(event, 'k', 'u')) ||
                                 (counts_only(first, 'k', 'u') && counts_only(event, 'u', 'k'))))
        off_cpu->other_half = xstrndup(event.data, event.size);
    return span_equal(event, first) ||
           (off_cpu->other_half && span_equal(event, span_of(off_cpu->other_half)));
}

/* Two clocks would count the same time twice, so only the first one that has a sample is used. */
static struct error *add_running(struct off_cpu *off_cpu, struct sample *sample,
                                 struct span event) {
    if (sample->weight < weight_of(MICROSECOND))
        return error_create("--wall needs the period of each sample of the clock; keep period in "
                            "perf script's -F");
    if (!off_cpu->clock) {
        off_cpu->clock = xstrndup(event.data, event.size);
        off_cpu->waits.event = collector_event(off_cpu->waits.collector, SPAN("wall"), "us");
    }
    /* The idle task is no thread that ran. */
    if (sample->task.has_tid && !sample->task.tid)
        return NULL;
    if (!is_chosen_clock(off_cpu, event)) {
        leave_out(off_cpu, event, sample->weight);
        return NULL;
    }
    off_cpu->signs.clock_total = MIN(off_cpu->signs.clock_total + sample->weight, WEIGHT_MAX);
    off_cpu->signs.longest_period = MAX(off_cpu->signs.longest_period, sample->weight);
    sample->event = off_cpu->waits.event;
    sample->weight = to_microseconds(sample->weight);
    sample->count = 0;
    return collector_add(off_cpu->waits.collector, sample);
}

struct error *off_cpu_add_sample(struct off_cpu *off_cpu, struct sample *sample, struct span event,
                                 const struct payload *payload) {
    struct waits *waits = &off_cpu->waits;
    enum sched_event kind = off_cpu_kind_of(event);
    bool weighed = is_source(off_cpu, kind, event);
    off_cpu->signs.any_event = true;
    off_cpu_declare(off_cpu, event);
    if (waits->options->wall && !weighed &&
        (kind == OTHER_EVENT || kind == OFFCPU_TIME || kind == CONTEXT_SWITCHES))
        leave_out(off_cpu, event, 0);
    /* perf has summed these itself, in nanoseconds, and their timestamps are made up. */
    if (kind == OFFCPU_TIME) {
        sample->weight = to_microseconds(sample->weight);
        return weighed ? waits_add_summed(waits, sample) : NULL;
    }
    if (kind != OTHER_EVENT && kind != CPU_CLOCK && !(sample->has_time && sample->task.has_tid))
        return error_create("--off-cpu needs each sample's thread and time; record with -T, and "
                            "keep tid,time,trace in perf script's -F");
    waits_see_running(waits, sample->task.tid, sample->time);
    if (kind == CPU_CLOCK && waits->options->wall)
        return add_running(off_cpu, sample, event);
    if (kind == SCHED_SWITCH)
        return add_switch(off_cpu, sample, payload, weighed);
    if (kind == SCHED_WAKING && waits->options->wakeup)
        add_waking(off_cpu, sample, payload);
    if (weighed)
        waits_leave(waits, sample, LEFT_TO_WAIT);
    return NULL;
}

struct error *off_cpu_add_change(struct off_cpu *off_cpu, const struct sample *record,
                                 enum task_change change) {
    struct waits *waits = &off_cpu->waits;
    if (change == TASK_LISTED) {
        waits_list_thread(waits, record->task.tid);
        return NULL;
    }
    off_cpu->signs.any_event = true;
    off_cpu->signs.switch_records |= change != TASK_STARTED && change != TASK_ENDED;
    if (change == TASK_IN)
        return waits_return(waits, record->task.tid, record->time);
    if (change == TASK_STARTED)
        waits_start_thread(waits, record->task.tid);
    else if (change == TASK_ENDED)
        waits_end_thread(waits, record->task.tid, record->time);
    else if (off_cpu->source && off_cpu->source != OFFCPU_TIME)
        waits_switch_out(waits, record, change == TASK_PREEMPTED);
    return NULL;
}

struct error *off_cpu_finish(struct off_cpu *off_cpu, const char *input_name) {
    TRY(waits_finish(&off_cpu->waits));
    TRY(off_cpu_check(&off_cpu->signs, &off_cpu->waits, input_name));
    report_unused(off_cpu, input_name);
    return NULL;
}
