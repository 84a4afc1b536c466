#include "lib/threads/pipeline.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#include "lib/threads/side_job.h"

/*
 * A wait usually ends within microseconds, and waking a sleeping thread takes longer than that on
 * a virtual machine. The words-fp row of `make bench` is the one that shows it.
 */
enum { YIELDS_BEFORE_SLEEP = 200 };

/* More take more memory, and are no faster in `make bench`. */
enum { PIECES_A_WORKER = 2 };

/* The place of one piece. */
struct slot {
    void *piece; /* NULL until it is first needed. */
    uint64_t ticket;
    atomic_bool awaits_commit;
    pthread_cond_t *committed; /* Its thread's. */
    struct slot *later;        /* The next among those that await their commit. */
};

struct pipeline {
    const struct pipeline_steps *steps;
    void *job;
    atomic_bool ended;
    atomic_uint idle; /* How many threads wait for a slot, or to take a piece. */

    pthread_mutex_t taking; /* Guards the three members below. */
    uint64_t taken;
    VECTOR(struct side_job *) threads;
    unsigned most_threads;

    pthread_mutex_t lock; /* Guards the four members below. */
    struct slot *waiting; /* In the order of their tickets. */
    uint64_t handed_in;
    uint64_t committed;
    bool is_committing;
    struct error *error; /* It belongs to the thread that commits. */
};

/* What one thread has. */
struct runner {
    struct pipeline *pipeline;
    void *worker;
    struct slot slots[PIECES_A_WORKER];
    size_t slot_count;
    pthread_cond_t committed;
};

static void run_worker(void *context);

/* Threads start only while none waits, so small or slow input needs few, as do slow commits. */
static void add_thread_if_useful(struct pipeline *pipeline) {
    if (atomic_load(&pipeline->idle) || pipeline->threads.count >= pipeline->most_threads)
        return;
    struct side_job *thread = side_job_start(run_worker, pipeline);
    if (thread)
        *VECTOR_PUSH(pipeline->threads) = thread;
}

static void lock_soon(pthread_mutex_t *lock) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if (pthread_mutex_trylock(lock) == 0)
            return;
        sched_yield();
    }
    pthread_mutex_lock(lock);
}

/* The caller holds the lock, which is let go during each commit. */
static void commit_all_due(struct pipeline *pipeline) {
    pipeline->is_committing = true;
    for (struct slot *slot; (slot = pipeline->waiting) && slot->ticket == pipeline->committed;) {
        pipeline->waiting = slot->later;
        pthread_mutex_unlock(&pipeline->lock);
        if (!pipeline->error && (pipeline->error = pipeline->steps->commit(slot->piece)))
            atomic_store(&pipeline->ended, true);
        lock_soon(&pipeline->lock);
        pipeline->committed++;
        pthread_cond_signal(slot->committed);
        atomic_store(&slot->awaits_commit, false);
    }
    pipeline->is_committing = false;
}

/* No thread waits for its turn: whichever finishes the oldest piece commits all that are due. */
static void hand_in(struct pipeline *pipeline, struct slot *slot) {
    atomic_store(&slot->awaits_commit, true);
    lock_soon(&pipeline->lock);
    if (pipeline->steps->any_order)
        slot->ticket = pipeline->handed_in++;
    struct slot **place = &pipeline->waiting;
    while (*place && (*place)->ticket < slot->ticket)
        place = &(*place)->later;
    slot->later = *place;
    *place = slot;
    if (!pipeline->is_committing)
        commit_all_due(pipeline);
    pthread_mutex_unlock(&pipeline->lock);
}

static struct slot *first_free(struct slot *slots, size_t count) {
    for (struct slot *slot = slots; slot < slots + count; slot++)
        if (!atomic_load(&slot->awaits_commit))
            return slot;
    return NULL;
}

/* Waits until one of COUNT slots of a thread is free. */
static struct slot *await_free(struct pipeline *pipeline, struct slot *slots, size_t count) {
    struct slot *slot;
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if ((slot = first_free(slots, count)))
            return slot;
        sched_yield();
    }
    pthread_mutex_lock(&pipeline->lock);
    while (!(slot = first_free(slots, count)))
        pthread_cond_wait(slots->committed, &pipeline->lock);
    pthread_mutex_unlock(&pipeline->lock);
    return slot;
}

static void *create_with_owner(size_t size, void *owner) {
    void **object = xcalloc(1, size);
    *object = owner;
    return object;
}

static struct slot *next_slot(struct runner *runner) {
    const struct pipeline_steps *steps = runner->pipeline->steps;
    struct slot *slot = await_free(runner->pipeline, runner->slots, runner->slot_count);
    if (!slot->piece)
        slot->piece = steps->piece_size ? create_with_owner(steps->piece_size, runner->worker)
                                        : runner->worker;
    return slot;
}

/* Returns false if the work has ended. *SLOT is then free, and has a ticket all the same. */
static bool take(struct runner *runner, struct slot **slot) {
    struct pipeline *pipeline = runner->pipeline;
    atomic_fetch_add(&pipeline->idle, 1);
    *slot = next_slot(runner);
    lock_soon(&pipeline->taking);
    atomic_fetch_sub(&pipeline->idle, 1);
    (*slot)->ticket = pipeline->taken++;
    bool taken = !atomic_load(&pipeline->ended);
    if (taken && pipeline->steps->take((*slot)->piece))
        add_thread_if_useful(pipeline);
    else
        atomic_store(&pipeline->ended, true);
    pthread_mutex_unlock(&pipeline->taking);
    return taken;
}

static void runner_init(struct runner *runner, struct pipeline *pipeline) {
    const struct pipeline_steps *steps = pipeline->steps;
    *runner = (struct runner){.pipeline = pipeline,
                              .worker = create_with_owner(steps->worker_size, pipeline->job),
                              .slot_count = steps->piece_size ? PIECES_A_WORKER : 1,
                              .committed = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < runner->slot_count; i++)
        runner->slots[i].committed = &runner->committed;
    if (steps->init_worker)
        steps->init_worker(runner->worker);
}

static void runner_deinit(struct runner *runner) {
    const struct pipeline_steps *steps = runner->pipeline->steps;
    for (size_t i = 0; i < runner->slot_count; i++)
        await_free(runner->pipeline, &runner->slots[i], 1);
    for (size_t i = 0; i < runner->slot_count && steps->piece_size; i++) {
        if (runner->slots[i].piece)
            steps->deinit_piece(runner->slots[i].piece);
        free(runner->slots[i].piece);
    }
    if (steps->deinit_worker)
        steps->deinit_worker(runner->worker);
    free(runner->worker);
    pthread_cond_destroy(&runner->committed);
}

static void run_worker(void *context) {
    struct pipeline *pipeline = context;
    const struct pipeline_steps *steps = pipeline->steps;
    struct runner runner;
    struct slot *slot;
    runner_init(&runner, pipeline);
    while (take(&runner, &slot)) {
        steps->process(slot->piece);
        hand_in(pipeline, slot);
        if (steps->between_pieces)
            steps->between_pieces(runner.worker);
    }
    if (steps->process_last) {
        steps->process_last(slot->piece);
        hand_in(pipeline, slot);
    }
    runner_deinit(&runner);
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
        .taking = PTHREAD_MUTEX_INITIALIZER,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    /* run_worker returns only once the work has ended, so no thread can start after it. */
    run_worker(&pipeline);
    for (size_t i = 0; i < pipeline.threads.count; i++)
        side_job_await(&pipeline.threads.items[i]);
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
