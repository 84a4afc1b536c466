/*
 * Off-CPU time. A wait opens when a thread leaves the CPU, on the stack that is sampled then, and
 * is handed to the collector when the thread comes back. Events must come in order of time.
 */
#pragma once

#include "collapse/core/collector.h"
#include "collapse/trace/options.h"
#include "collapse/trace/sched.h"

/* Set the first group of members and zero the rest. */
struct waits {
    struct collector *collector;
    const struct trace_options *options;
    uint32_t event; /* Needed from the first waits_leave on. */

    id_list summed;
    struct names comms;
    struct id_map tids;
    VECTOR(struct wait) threads;
    uint64_t last_time;
    weight_t ran; /* Nanoseconds from the ends of waits to the starts of the next. */

    uint64_t closed;    /* Waits whose end was seen. */
    uint64_t unended;   /* Those that were over by the thread's next event, at an unknown time. */
    uint64_t unstarted; /* Those whose end followed the end of another. */
    uint64_t stackless; /* Those with a switch record and no sample. */
    uint64_t left_open; /* Those that lasted to the end, and for more than no time. */
    uint64_t began_before; /* Listed threads that were off the CPU when the recording began, */
    uint64_t never_seen;   /* and those that had no event at all. */
};

void waits_deinit(struct waits *waits);

/* A sample of a thread's departure. */
void waits_leave(struct waits *waits, const struct sample *sample, enum departure departure);

/* The switch record that follows such a sample. It has no stack. */
void waits_switch_out(struct waits *waits, const struct sample *record, bool preempted);

MUST_CHECK struct error *waits_return(struct waits *waits, int32_t tid, uint64_t time);

void waits_wake(struct waits *waits, int32_t tid, const struct sample *waker);

/* Any other event of a thread, which shows that it is running. */
void waits_see_running(struct waits *waits, int32_t tid, uint64_t time);

/* A wait that perf has measured itself. */
MUST_CHECK struct error *waits_add_summed(struct waits *waits, struct sample *sample);

/* A thread that was there before the recording began. */
void waits_list_thread(struct waits *waits, int32_t tid);
void waits_start_thread(struct waits *waits, int32_t tid);
void waits_end_thread(struct waits *waits, int32_t tid, uint64_t time);

/* Counts the waits that are still open up to the last event. */
MUST_CHECK struct error *waits_finish(struct waits *waits);

/*
 * A waker's stack is drawn upside down, with its leaf next to the `--`. This turns those stacks in
 * a named profile, as only there do they have all their inlined frames.
 */
void waits_turn_wakers(struct profile *profile);
