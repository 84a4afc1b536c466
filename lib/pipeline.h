/*
 * Threads that each repeat three steps: take the next piece of work, process it, and commit the
 * result. Pieces are taken one at a time and committed one at a time in the same order, so a result
 * never depends on the number of threads. Only the processing runs in parallel.
 */
#pragma once

#include <stdbool.h>

#include "lib/error.h"

struct pipeline_steps {
    void *(*create_worker)(void *job);
    void (*destroy_worker)(void *worker);
    /* Returns whether more may follow. The piece, which may be empty, is processed either way. */
    bool (*take)(void *worker);
    void (*process)(void *worker);
    struct error *(*commit)(void *worker);
    /* Commit pieces as they finish, for work whose pieces differ greatly and whose order is free.
     */
    bool any_order;
};

/* Runs until the work ends or a commit fails. WORKERS of 0 means one for each available CPU. */
MUST_CHECK struct error *pipeline_run(const struct pipeline_steps *steps, void *job,
                                      unsigned workers);
