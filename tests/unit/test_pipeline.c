/* The order in which a pipeline commits, however its threads keep pace with each other. */
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "lib/base/names.h"
#include "lib/threads/pipeline.h"
#include "tests/support/support.h"

enum { PIECES = 2000, LAST = PIECES, OVERTAKERS = 2 };

struct job {
    uint32_t taken;
    uint32_t failing;
    id_list committed;
    atomic_uint workers;
    sem_t processed;
    unsigned overtaken; /* How many pieces were processed while the first one was not done. */
};

struct worker {
    struct job *job;
};

struct piece {
    struct worker *worker;
    uint32_t number;
};

static void count_worker(void *context) {
    atomic_fetch_add(&((struct worker *)context)->job->workers, 1);
}

static void deinit_piece(void *context) {
    (void)context;
}

static bool take(void *context) {
    struct piece *piece = context;
    piece->number = piece->worker->job->taken++;
    return piece->number + 1 < PIECES;
}

static void process_unevenly(void *context) {
    for (uint32_t i = ((struct piece *)context)->number * 7 % 5; i; i--)
        sched_yield();
}

static void process_last(void *context) {
    ((struct piece *)context)->number = LAST;
}

static struct error *commit(void *context) {
    const struct piece *piece = context;
    struct job *job = piece->worker->job;
    *VECTOR_PUSH(job->committed) = piece->number;
    return piece->number == job->failing ? error_create("piece %u", piece->number) : NULL;
}

static const struct pipeline_steps STEPS = {.worker_size = sizeof(struct worker),
                                            .init_worker = count_worker,
                                            .piece_size = sizeof(struct piece),
                                            .deinit_piece = deinit_piece,
                                            .take = take,
                                            .process = process_unevenly,
                                            .commit = commit,
                                            .process_last = process_last};

TEST(pieces_are_committed_in_order_and_then_the_last_one_of_each_worker) {
    for (unsigned workers = 1; workers <= 16; workers *= 2) {
        struct job job = {.failing = NO_ID};
        assert_null(pipeline_run(&STEPS, &job, workers));
        assert_in_range(job.workers, MIN(workers, 2), workers);
        assert_int_equal(job.committed.count, PIECES + job.workers);
        for (uint32_t i = 0; i < job.committed.count; i++)
            assert_int_equal(job.committed.items[i], MIN(i, LAST));
        free(job.committed.items);
    }
}

TEST(nothing_is_committed_after_a_failure) {
    for (unsigned workers = 1; workers <= 16; workers *= 2) {
        struct job job = {.failing = 100};
        struct error *error = pipeline_run(&STEPS, &job, workers);
        assert_non_null(error);
        assert_string_equal(error->message, "piece 100");
        assert_int_equal(job.committed.count, 101);
        assert_true(job.taken < PIECES);
        error_destroy(error);
        free(job.committed.items);
    }
}

/* The time limit only keeps a failure from hanging. */
static void hold_up_the_first(void *context) {
    const struct piece *piece = context;
    struct job *job = piece->worker->job;
    struct timespec limit = {.tv_sec = time(NULL) + 30};
    if (piece->number)
        sem_post(&job->processed);
    for (int i = 0; !piece->number && i < OVERTAKERS; i++)
        job->overtaken += sem_timedwait(&job->processed, &limit) == 0;
}

TEST(a_worker_goes_on_while_an_earlier_piece_is_not_done) {
    struct pipeline_steps steps = STEPS;
    steps.process = hold_up_the_first;
    struct job job = {.failing = NO_ID};
    sem_init(&job.processed, 0, 0);
    assert_null(pipeline_run(&steps, &job, 2));
    assert_int_equal(job.overtaken, OVERTAKERS);
    assert_int_equal(job.committed.items[0], 0);
    sem_destroy(&job.processed);
    free(job.committed.items);
}

static void mark(void *context, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        ((uint8_t *)context)[i]++;
}

TEST(a_loop_visits_each_number_once) {
    for (unsigned workers = 1; workers <= 16; workers *= 2) {
        uint8_t visits[PIECES + 1] = {0};
        pipeline_for(PIECES, 7, mark, visits, workers);
        for (size_t i = 0; i <= PIECES; i++)
            assert_int_equal(visits[i], i < PIECES);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_committed_in_order_and_then_the_last_one_of_each_worker),
        cmocka_unit_test(nothing_is_committed_after_a_failure),
        cmocka_unit_test(a_worker_goes_on_while_an_earlier_piece_is_not_done),
        cmocka_unit_test(a_loop_visits_each_number_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
