#include "lib/base/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

/*
 * A turn usually comes within microseconds, and waking a sleeping thread takes longer than that on
 * a virtual machine. The words-fp row of `make bench` is the one that shows it.
 */
enum { YIELDS_BEFORE_SLEEP = 200 };

/* Lets threads through one at a time, in the order of their tickets. */
struct turnstile {
    atomic_uint_fast64_t serving;
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

struct pipeline {
    const struct pipeline_steps *steps;
    void *job;
    atomic_uint_fast64_t tickets;
    atomic_uint_fast64_t finished;
    atomic_bool ended;
    cpu_set_t cpus; /* Where its threads may run. Empty if that is not known. */

    struct turnstile taking; /* Guards the two members below. */
    VECTOR(pthread_t) threads;
    unsigned most_threads;

    struct turnstile processing;

    struct turnstile committing; /* Guards the error. */
    struct error *error;
};

static void turnstile_enter(struct turnstile *turnstile, uint64_t ticket) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if (atomic_load(&turnstile->serving) == ticket)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&turnstile->lock);
    while (atomic_load(&turnstile->serving) != ticket)
        pthread_cond_wait(&turnstile->changed, &turnstile->lock);
    pthread_mutex_unlock(&turnstile->lock);
}

static void turnstile_leave(struct turnstile *turnstile) {
    pthread_mutex_lock(&turnstile->lock);
    atomic_fetch_add(&turnstile->serving, 1);
    pthread_cond_broadcast(&turnstile->changed);
    pthread_mutex_unlock(&turnstile->lock);
}

static void *run_worker(void *context);

static void *run_thread(void *context) {
    const struct pipeline *pipeline = context;
    sched_setaffinity(0, sizeof pipeline->cpus, &pipeline->cpus);
    return run_worker(context);
}

/*
 * Linux often queues a new thread behind its parent, and takes milliseconds to move it to an idle
 * CPU. So it starts on any other one, and is then free to move.
 */
static bool start_elsewhere(pthread_t *thread, cpu_set_t others, void *(*run)(void *),
                            void *context) {
    CPU_CLR((size_t)sched_getcpu(), &others);
    pthread_attr_t attributes;
    if (!CPU_COUNT(&others) || pthread_attr_init(&attributes) != 0)
        return false;
    bool started = pthread_attr_setaffinity_np(&attributes, sizeof others, &others) == 0 &&
                   pthread_create(thread, &attributes, run, context) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

/* Threads start only while nobody is waiting for work, so small or slow input needs few. */
static void add_thread_if_useful(struct pipeline *pipeline, uint64_t ticket) {
    bool nobody_waits = atomic_load(&pipeline->tickets) == ticket + 1;
    pthread_t thread;
    if (nobody_waits && pipeline->threads.count < pipeline->most_threads &&
        (start_elsewhere(&thread, pipeline->cpus, run_thread, pipeline) ||
         pthread_create(&thread, NULL, run_worker, pipeline) == 0))
        *VECTOR_PUSH(pipeline->threads) = thread;
}

static bool take(struct pipeline *pipeline, void *worker, uint64_t ticket) {
    turnstile_enter(&pipeline->taking, ticket);
    bool taken = !atomic_load(&pipeline->ended);
    if (taken && pipeline->steps->take(worker))
        add_thread_if_useful(pipeline, ticket);
    else
        atomic_store(&pipeline->ended, true);
    turnstile_leave(&pipeline->taking);
    return taken;
}

static void process(struct pipeline *pipeline, void *worker, uint64_t ticket) {
    if (pipeline->steps->in_turn)
        turnstile_enter(&pipeline->processing, ticket);
    pipeline->steps->process(worker);
    if (pipeline->steps->in_turn)
        turnstile_leave(&pipeline->processing);
}

static void commit(struct pipeline *pipeline, void *worker, uint64_t ticket,
                   struct error *(*step)(void *worker)) {
    turnstile_enter(&pipeline->committing, ticket);
    if (!pipeline->error)
        pipeline->error = step(worker);
    if (pipeline->error)
        atomic_store(&pipeline->ended, true);
    turnstile_leave(&pipeline->committing);
}

static void *run_worker(void *context) {
    struct pipeline *pipeline = context;
    void **worker = xcalloc(1, pipeline->steps->worker_size);
    *worker = pipeline->job;
    if (pipeline->steps->init_worker)
        pipeline->steps->init_worker(worker);
    uint64_t ticket;
    while (take(pipeline, worker, ticket = atomic_fetch_add(&pipeline->tickets, 1))) {
        process(pipeline, worker, ticket);
        commit(pipeline, worker,
               pipeline->steps->any_order ? atomic_fetch_add(&pipeline->finished, 1) : ticket,
               pipeline->steps->commit);
        if (pipeline->steps->between_pieces)
            pipeline->steps->between_pieces(worker);
    }
    if (pipeline->steps->commit_last)
        commit(pipeline, worker, ticket, pipeline->steps->commit_last);
    if (pipeline->steps->deinit_worker)
        pipeline->steps->deinit_worker(worker);
    free(worker);
    return NULL;
}

unsigned pipeline_threads(unsigned workers) {
    if (workers)
        return workers;
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? (unsigned)CPU_COUNT(&cpus) : 8;
}

struct error *pipeline_run(const struct pipeline_steps *steps, void *job, unsigned workers) {
    struct pipeline pipeline = {
        .steps = steps,
        .job = job,
        .most_threads = pipeline_threads(workers) - 1,
        .taking = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER},
        .processing = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER},
        .committing = {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER},
    };
    sched_getaffinity(0, sizeof pipeline.cpus, &pipeline.cpus);
    /* run_worker returns only once the work has ended, so no thread can start after it. */
    run_worker(&pipeline);
    for (size_t i = 0; i < pipeline.threads.count; i++)
        pthread_join(pipeline.threads.items[i], NULL);
    free(pipeline.threads.items);
    return pipeline.error;
}

struct loop {
    struct slicer slicer;
    void (*work)(void *context, size_t first, size_t end);
    void *context;
};

struct loop_worker {
    struct loop *loop;
    struct slice slice;
};

static bool take_slice(void *context) {
    struct loop_worker *worker = context;
    return slicer_next(&worker->loop->slicer, &worker->slice);
}

static void process_slice(void *context) {
    const struct loop_worker *worker = context;
    worker->loop->work(worker->loop->context, worker->slice.first, worker->slice.end);
}

static struct error *commit_nothing(void *context) {
    (void)context;
    return NULL;
}

void pipeline_for(size_t count, size_t piece, void (*work)(void *context, size_t first, size_t end),
                  void *context, unsigned workers) {
    static const struct pipeline_steps steps = {.worker_size = sizeof(struct loop_worker),
                                                .init_worker = NULL,
                                                .deinit_worker = NULL,
                                                .take = take_slice,
                                                .process = process_slice,
                                                .commit = commit_nothing,
                                                .any_order = true};
    error_destroy(pipeline_run(&steps,
                               &(struct loop){.slicer = {.count = count, .piece = piece},
                                              .work = work,
                                              .context = context},
                               workers));
}

struct side_job {
    void (*work)(void *context);
    void *context;
    cpu_set_t cpus;
    pthread_t thread;
};

static void *run_side_job(void *context) {
    const struct side_job *job = context;
    sched_setaffinity(0, sizeof job->cpus, &job->cpus);
    job->work(job->context);
    return NULL;
}

struct side_job *side_job_start(void (*work)(void *context), void *context, unsigned workers) {
    struct side_job *job = xmalloc(sizeof *job);
    *job = (struct side_job){.work = work, .context = context};
    sched_getaffinity(0, sizeof job->cpus, &job->cpus);
    if (pipeline_threads(workers) > 1 &&
        (start_elsewhere(&job->thread, job->cpus, run_side_job, job) ||
         pthread_create(&job->thread, NULL, run_side_job, job) == 0))
        return job;
    free(job);
    work(context);
    return NULL;
}

void side_job_await(struct side_job **job) {
    if (*job)
        pthread_join((*job)->thread, NULL);
    free(*job);
    *job = NULL;
}
