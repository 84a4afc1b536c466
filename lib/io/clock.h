/* Clocks for pacing work. Only the difference between two readings has a meaning. */
#pragma once

#include <time.h>

static inline double clock_read(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline double clock_seconds(void) {
    return clock_read(CLOCK_MONOTONIC);
}

/* The CPU time of the calling thread. */
static inline double clock_thread_seconds(void) {
    return clock_read(CLOCK_THREAD_CPUTIME_ID);
}
