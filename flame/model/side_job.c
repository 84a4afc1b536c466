#include "flame/model/side_job.h"

static void *run(void *context) {
    struct side_job *job = context;
    sched_setaffinity(0, sizeof job->cpus, &job->cpus);
    job->work(job->context);
    return NULL;
}

/* Linux often queues a new thread behind its parent, so it starts on another CPU if there is one.
 */
static bool start_thread(struct side_job *job) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    sched_getaffinity(0, sizeof job->cpus, &job->cpus);
    cpu_set_t others = job->cpus;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (CPU_COUNT(&others))
        pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
    bool started = pthread_create(&job->thread, &attributes, run, job) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void side_job_start(struct side_job *job, void (*work)(void *context), void *context,
                    unsigned threads) {
    *job = (struct side_job){.work = work, .context = context};
    job->has_thread = threads > 1 && start_thread(job);
    if (!job->has_thread)
        work(context);
}

void side_job_await(struct side_job *job) {
    if (job->has_thread)
        pthread_join(job->thread, NULL);
    job->has_thread = false;
}
