#include "lib/threads/side_job.h"

#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

#include "lib/base/alloc.h"

struct side_job {
    void (*work)(void *context);
    void *context;
    cpu_set_t cpus; /* Where it may run. Empty if that is not known. */
    pthread_t thread;
};

static void *run(void *context) {
    const struct side_job *job = context;
    sched_setaffinity(0, sizeof job->cpus, &job->cpus);
    job->work(job->context);
    return NULL;
}

/*
 * Linux often queues a new thread behind its parent, and takes milliseconds to move it to an idle
 * CPU. So it starts on any other one, and is then free to move.
 */
static bool start_elsewhere(struct side_job *job) {
    cpu_set_t others = job->cpus;
    CPU_CLR((size_t)sched_getcpu(), &others);
    pthread_attr_t attributes;
    if (!CPU_COUNT(&others) || pthread_attr_init(&attributes) != 0)
        return false;
    bool started = pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0 &&
                   pthread_create(&job->thread, &attributes, run, job) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

struct side_job *side_job_start(void (*work)(void *context), void *context) {
    struct side_job *job = xmalloc(sizeof *job);
    *job = (struct side_job){.work = work, .context = context};
    sched_getaffinity(0, sizeof job->cpus, &job->cpus);
    if (start_elsewhere(job) || pthread_create(&job->thread, NULL, run, job) == 0)
        return job;
    free(job);
    return NULL;
}

void side_job_await(struct side_job **job) {
    if (*job)
        pthread_join((*job)->thread, NULL);
    free(*job);
    *job = NULL;
}
