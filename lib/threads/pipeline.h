/*
 * Threads that each repeat three steps: take the next piece of work, process it, and commit the
 * result. Pieces are taken one at a time and committed one at a time in the same order, so a result
 * never depends on the number of threads. Only the processing runs in parallel.
 */
#pragma once

#include <stdbool.h>

#include "lib/base/error.h"

struct pipeline_steps {
    /* Each thread has a worker of this size, which starts with a pointer to the job and is
     * otherwise zeroed. */
    size_t worker_size;
    void (*init_worker)(void *worker); /* These two may be NULL. */
    void (*deinit_worker)(void *worker);
    /*
     * If this is 0, a worker is its own piece, and rests until that is committed. Otherwise it has
     * two pieces of this size, each of which starts with a pointer to it and is otherwise zeroed.
     * It then goes on while one waits, so a commit must not use what processing changes in it.
     */
    size_t piece_size;
    void (*deinit_piece)(void *piece);
    /* Returns whether more may follow. The piece, which may be empty, is processed either way. */
    bool (*take)(void *piece);
    void (*process)(void *piece);
    struct error *(*commit)(void *piece); /* Any of the threads may run it. */
    /* May be NULL. Each worker fills one more piece with it, which is committed after all others.
     */
    void (*process_last)(void *piece);
    /* May be NULL. It runs when no other thread waits for this one. */
    void (*between_pieces)(void *worker);
    /* Commit pieces as they finish, for work whose pieces differ greatly and whose order is free.
     */
    bool any_order;
};

/* Runs until the work ends or a commit fails. WORKERS of 0 means one for each available CPU. */
MUST_CHECK struct error *pipeline_run(const struct pipeline_steps *steps, void *job,
                                      unsigned workers);

/* Hands out the numbers below a count in pieces. Set the count and the piece, and zero the rest. */
struct slicer {
    size_t count;
    size_t piece;
    size_t next;
};

struct slice {
    size_t first;
    size_t end;
};

/* For a take step: returns whether more follow. */
static inline bool slicer_next(struct slicer *slicer, struct slice *slice) {
    slice->first = slicer->next;
    slice->end = slicer->next = MIN(slicer->next + slicer->piece, slicer->count);
    return slicer->next < slicer->count;
}

/* Calls WORK on the numbers below COUNT, PIECE at a time, in parallel and in any order. */
void pipeline_for(size_t count, size_t piece, void (*work)(void *context, size_t first, size_t end),
                  void *context, unsigned workers);

/* How many threads WORKERS stands for: 0 is one for each CPU. */
unsigned pipeline_threads(unsigned workers);
