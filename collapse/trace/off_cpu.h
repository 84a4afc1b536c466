/* --off-cpu: turns a recording's scheduler events into the starts and ends of waits. */
#pragma once

#include "collapse/trace/off_cpu_check.h"

/* What a record says of its thread. All but the first are records that are not samples. */
enum task_change {
    TASK_SAMPLED,
    TASK_IN,
    TASK_OUT,
    TASK_PREEMPTED,
    TASK_STARTED,
    TASK_ENDED,
    TASK_LISTED, /* It was there before the recording began. */
};

enum sched_event {
    OTHER_EVENT,
    CONTEXT_SWITCHES,
    SCHED_SWITCH,
    SCHED_WAKING,
    OFFCPU_TIME,
    CPU_CLOCK
};

/* Set the waits' first members and zero the rest. */
struct off_cpu {
    struct waits waits;
    enum sched_event source; /* The event whose stacks are weighed, once one is seen. */
    struct off_cpu_signs signs;
    char *clock; /* For --wall: the event whose samples give the running time, once one is seen. */
    char *other_half; /* The clock for the kernel, if that one is for user code, or the reverse. */
    struct names unused;          /* For --wall: the events that have no part in the result, */
    VECTOR(weight_t) unused_time; /* and for each that is a clock, its nanoseconds. */

    /* In a pid namespace a thread's samples have another id than the scheduler gives it. */
    struct id_map kernel_ids;
    VECTOR(int32_t) own_ids;
};

void off_cpu_deinit(struct off_cpu *off_cpu);

enum sched_event off_cpu_kind_of(struct span event);

/* For an event that was recorded, whether or not it has samples. */
void off_cpu_declare(struct off_cpu *off_cpu, struct span event);

MUST_CHECK struct error *off_cpu_add_sample(struct off_cpu *off_cpu, struct sample *sample,
                                            struct span event, const struct payload *payload);

/* RECORD has a task and a time, and no stack. */
MUST_CHECK struct error *off_cpu_add_change(struct off_cpu *off_cpu, const struct sample *record,
                                            enum task_change change);

/* Fails, with the command to use, if the input cannot tell how long threads waited. */
MUST_CHECK struct error *off_cpu_finish(struct off_cpu *off_cpu, const char *input_name);
