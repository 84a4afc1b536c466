#include "collapse/trace/waits.h"

#include <stdlib.h>

#include "lib/frames/spelling.h"
#include "lib/profile/edit.h"

/* The events of one switch come within this many nanoseconds, unwinding included. */
enum { SWITCH_DURATION = 1000000 };

/* A thread's latest wait. */
struct wait {
    struct task task;
    int32_t cpu;
    bool has_cpu;
    id_list stack;
    id_list waker; /* With the root frame of its task. */
    uint64_t start;
    uint64_t woken_at;
    bool open;
    bool sampled;
    bool switched_out;
    bool preempted;
    bool has_run;  /* The thread was seen running since, so the wait's end is not on record. */
    bool returned; /* The last that was seen of the thread is the end of a wait. */
    bool exited;
    bool is_unseen; /* It was listed at the start, and has had no event since. */
};

void waits_deinit(struct waits *waits) {
    for (size_t i = 0; i < waits->threads.count; i++) {
        free(waits->threads.items[i].stack.items);
        free(waits->threads.items[i].waker.items);
    }
    free(waits->threads.items);
    id_map_deinit(&waits->tids);
    names_deinit(&waits->comms);
    free(waits->summed.items);
}

static struct wait *wait_of(struct waits *waits, int32_t tid) {
    return ID_MAP_ITEM(&waits->tids, waits->threads, (uint32_t)tid);
}

/* The same, for an event of the thread. */
static struct wait *wait_at(struct waits *waits, int32_t tid, uint64_t time) {
    waits->last_time = MAX(waits->last_time, time);
    struct wait *wait = wait_of(waits, tid);
    wait->is_unseen = false;
    return wait;
}

void waits_list_thread(struct waits *waits, int32_t tid) {
    wait_of(waits, tid)->is_unseen = true;
}

static void add_text_frame(struct waits *waits, id_list *stack, struct span name) {
    *VECTOR_PUSH(*stack) =
        locations_add_frame(collector_locations(waits->collector), raw_frame_of_text(name));
}

struct error *waits_add_summed(struct waits *waits, struct sample *sample) {
    /* Short waits are added up, and given a time that is made up and far in the future. */
    sample->has_time &=
        sample->time < (uint64_t)UINT32_MAX << 32 || !collector_needs(waits->collector)->times;
    sample->event = waits->event;
    wait_at(waits, sample->task.tid, 0);
    if (waits->options->wall) {
        waits->summed.count = 0;
        id_list_add(&waits->summed, sample->stack, sample->depth);
        add_text_frame(waits, &waits->summed, WAIT_FRAME);
        sample->stack = waits->summed.items;
        sample->depth++;
        sample->count = 0;
    }
    return collector_add(waits->collector, sample);
}

static void keep_sample(struct waits *waits, struct wait *wait, const struct sample *sample) {
    wait->task = sample->task;
    wait->task.comm = names_get(&waits->comms, names_intern(&waits->comms, sample->task.comm));
    wait->cpu = sample->cpu;
    wait->has_cpu = sample->has_cpu;
    wait->stack.count = 0;
    id_list_add(&wait->stack, sample->stack, sample->depth);
}

static bool is_same_switch(const struct wait *wait, uint64_t time) {
    return wait->open && time - wait->start < SWITCH_DURATION;
}

static void open_wait(struct waits *waits, struct wait *wait, const struct sample *sample) {
    waits->unended += wait->open;
    if (wait->returned && sample->time > wait->start)
        waits->ran += weight_of(sample->time - wait->start);
    keep_sample(waits, wait, sample);
    wait->start = sample->time;
    wait->open = true;
    wait->sampled = wait->switched_out = wait->preempted = wait->has_run = wait->returned = false;
}

void waits_leave(struct waits *waits, const struct sample *sample, enum departure departure) {
    struct wait *wait = wait_at(waits, sample->task.tid, sample->time);
    /* The idle task's absence is no wait, and a thread that is gone has no id. */
    if (sample->task.tid <= 0)
        return;
    if (!wait->sampled && is_same_switch(wait, sample->time))
        keep_sample(waits, wait, sample);
    else
        open_wait(waits, wait, sample);
    wait->sampled = true;
    wait->preempted |= departure == LEFT_PREEMPTED;
    wait->exited |= departure == LEFT_FOR_GOOD;
    wait->open = departure != LEFT_FOR_GOOD;
}

void waits_switch_out(struct waits *waits, const struct sample *record, bool preempted) {
    struct wait *wait = wait_at(waits, record->task.tid, record->time);
    if (record->task.tid <= 0 || (wait->exited && !wait->open))
        return;
    if (!wait->open || wait->switched_out)
        open_wait(waits, wait, record);
    wait->start = record->time;
    wait->switched_out = true;
    wait->has_run = false;
    wait->preempted |= preempted;
}

static struct error *close_wait(struct waits *waits, struct wait *wait, uint64_t end) {
    wait->open = false;
    if (wait->preempted && waits->options->blocked_only)
        return NULL;
    waits->stackless += !wait->sampled;
    if (waits->options->wall)
        add_text_frame(waits, &wait->stack, WAIT_FRAME);
    if (wait->woken_at && wait->woken_at >= wait->start && wait->woken_at <= end) {
        add_text_frame(waits, &wait->stack, WAKER_MARK_FRAME);
        id_list_add(&wait->stack, wait->waker.items, wait->waker.count);
    }
    struct sample sample = {
        .event = waits->event,
        /* Waits and samples of running time are not alike, so their number would mean nothing. */
        .count = !waits->options->wall,
        .stack = wait->stack.items,
        .depth = (uint32_t)wait->stack.count,
        .time = wait->start,
        .has_time = true,
        .cpu = wait->cpu,
        .has_cpu = wait->has_cpu,
        .task = wait->task,
        .has_task = true,
    };
    return collector_add_interval(waits->collector, &sample, end);
}

struct error *waits_return(struct waits *waits, int32_t tid, uint64_t time) {
    waits->began_before += wait_of(waits, tid)->is_unseen;
    struct wait *wait = wait_at(waits, tid, time);
    waits->unstarted += wait->returned && !wait->exited && time - wait->start >= SWITCH_DURATION;
    if (!wait->open || time < wait->start)
        return NULL;
    waits->closed++;
    wait->returned = true;
    struct error *error = close_wait(waits, wait, time);
    wait->start = time;
    return error;
}

void waits_wake(struct waits *waits, int32_t tid, const struct sample *waker) {
    struct wait *wait = wait_of(waits, tid);
    wait->waker.count = 0;
    *VECTOR_PUSH(wait->waker) =
        locations_add_frame(collector_locations(waits->collector), raw_frame_of_task(&waker->task));
    id_list_add(&wait->waker, waker->stack, waker->depth);
    wait->woken_at = waker->time;
}

void waits_see_running(struct waits *waits, int32_t tid, uint64_t time) {
    struct wait *wait = wait_at(waits, tid, time);
    wait->has_run |= time > wait->start && !is_same_switch(wait, time);
}

void waits_start_thread(struct waits *waits, int32_t tid) {
    struct wait *wait = wait_at(waits, tid, 0);
    wait->open = wait->returned = wait->exited = false;
}

void waits_end_thread(struct waits *waits, int32_t tid, uint64_t time) {
    struct wait *wait = wait_at(waits, tid, time);
    waits->unended += wait->open;
    wait->open = false;
    wait->exited = true;
}

struct error *waits_finish(struct waits *waits) {
    for (size_t i = 0; i < waits->threads.count; i++) {
        struct wait *wait = &waits->threads.items[i];
        waits->never_seen += wait->is_unseen;
        if (!wait->open || wait->exited)
            continue;
        waits->unended += wait->has_run;
        if (wait->has_run || wait->start == waits->last_time)
            continue;
        waits->left_open += !wait->preempted || !waits->options->blocked_only;
        TRY(close_wait(waits, wait, waits->last_time));
    }
    return NULL;
}

static bool turn_waker(struct stack *stack, void *context) {
    const uint32_t *mark = context;
    uint32_t at = 0;
    while (at < stack->depth && stack->frames[at++] != *mark)
        continue;
    frames_reverse(stack->frames + at, stack->depth - at);
    return true;
}

void waits_turn_wakers(struct profile *profile) {
    profile_edit(profile, turn_waker,
                 &(uint32_t){frame_table_find(&profile->frames, FRAME_WAKER_MARK)});
}
