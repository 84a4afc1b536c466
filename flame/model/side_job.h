/* One piece of work that runs beside its caller. */
#pragma once

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>

/* All zeros has no work. */
struct side_job {
    void (*work)(void *context);
    void *context;
    cpu_set_t cpus;
    pthread_t thread;
    bool has_thread;
};

/* With only one of THREADS, or if no other can be had, the work is done at once. */
void side_job_start(struct side_job *job, void (*work)(void *context), void *context,
                    unsigned threads);
void side_job_await(struct side_job *job);
