#include "collapse/trace/waits.h"

#include <stdlib.h>

/* The events of one switch come within this many nanoseconds, unwinding included. */
enum { SWITCH_DURATION = 1000000 };

/* A thread's latest wait. */
struct wait {
    id_list stack;
    id_list waker;
    uint64_t start;
    uint64_t woken_at;
    bool open;
    bool sampled;
    bool switched_out;
    bool preempted;
    bool has_run;  /* The thread was seen running since, so the wait's end is not on record. */
    bool returned; /* The last that was seen of the thread is the end of a wait. */
    bool exited;
};

void waits_deinit(struct waits *waits) {
    for (size_t i = 0; i < waits->threads.count; i++) {
        free(waits->threads.items[i].stack.items);
        free(waits->threads.items[i].waker.items);
    }
    free(waits->threads.items);
    id_map_deinit(&waits->tids);
}

static struct wait *wait_at(struct waits *waits, int32_t tid, uint64_t time) {
    waits->last_time = MAX(waits->last_time, time);
    return ID_MAP_ITEM(&waits->tids, waits->threads, (uint32_t)tid);
}

static void keep_frames(id_list *list, const struct sample *sample) {
    list->count = 0;
    id_list_add(list, sample->frames, sample->depth);
}

static bool is_same_switch(const struct wait *wait, uint64_t time) {
    return wait->open && time - wait->start < SWITCH_DURATION;
}

static void open_wait(struct waits *waits, struct wait *wait, const struct sample *sample) {
    waits->unended += wait->open;
    keep_frames(&wait->stack, sample);
    wait->start = sample->time;
    wait->open = true;
    wait->sampled = wait->switched_out = wait->preempted = wait->has_run = wait->returned = false;
}

void waits_leave(struct waits *waits, const struct sample *sample, enum departure departure) {
    struct wait *wait = wait_at(waits, sample->tid, sample->time);
    /* The idle task's absence is no wait, and a thread that is gone has no id. */
    if (sample->tid <= 0)
        return;
    if (!wait->sampled && is_same_switch(wait, sample->time))
        keep_frames(&wait->stack, sample);
    else
        open_wait(waits, wait, sample);
    wait->sampled = true;
    wait->preempted |= departure == LEFT_PREEMPTED;
    wait->exited |= departure == LEFT_FOR_GOOD;
    wait->open = departure != LEFT_FOR_GOOD;
}

void waits_switch_out(struct waits *waits, const struct sample *record, bool preempted) {
    struct wait *wait = wait_at(waits, record->tid, record->time);
    if (record->tid <= 0 || (wait->exited && !wait->open))
        return;
    if (!wait->open || wait->switched_out)
        open_wait(waits, wait, record);
    wait->start = record->time;
    wait->switched_out = true;
    wait->has_run = false;
    wait->preempted |= preempted;
}

static struct error *close_wait(struct waits *waits, struct wait *wait, int32_t tid, uint64_t end) {
    wait->open = false;
    if (wait->preempted && waits->collector->settings->blocked_only)
        return NULL;
    waits->stackless += !wait->sampled;
    if (wait->woken_at && wait->woken_at >= wait->start && wait->woken_at <= end) {
        *VECTOR_PUSH(wait->stack) = waits->separator;
        id_list_add(&wait->stack, wait->waker.items, wait->waker.count);
    }
    struct sample sample = {.frames = wait->stack.items,
                            .depth = (uint32_t)wait->stack.count,
                            .event = waits->event,
                            .count = 1,
                            .time = wait->start,
                            .tid = tid,
                            .has_time = true};
    return collector_add_interval(waits->collector, waits->profile, &sample, end);
}

struct error *waits_return(struct waits *waits, int32_t tid, uint64_t time) {
    struct wait *wait = wait_at(waits, tid, time);
    waits->unstarted += wait->returned && !wait->exited && time - wait->start >= SWITCH_DURATION;
    if (!wait->open || time < wait->start)
        return NULL;
    waits->closed++;
    wait->returned = true;
    struct error *error = close_wait(waits, wait, tid, time);
    wait->start = time;
    return error;
}

void waits_wake(struct waits *waits, int32_t tid, const struct sample *waker) {
    struct wait *wait = wait_at(waits, tid, waker->time);
    keep_frames(&wait->waker, waker);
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
        if (!wait->open || wait->exited)
            continue;
        waits->unended += wait->has_run;
        if (wait->has_run || wait->start == waits->last_time)
            continue;
        waits->left_open += !wait->preempted || !waits->collector->settings->blocked_only;
        TRY(close_wait(waits, wait, (int32_t)waits->tids.keys.items[i], waits->last_time));
    }
    return NULL;
}
