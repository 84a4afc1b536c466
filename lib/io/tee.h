/*
 * A thread that reads a pipe, and gives its bytes to two readers. The first reads them all from
 * standard input, which becomes a new pipe. The second gets them until that input ends.
 */
#pragma once

#include <pthread.h>

#include "lib/base/buffer.h"
#include "lib/base/error.h"

struct tee {
    int from;
    int to;
    pthread_t thread;

    pthread_mutex_t lock; /* Guards the members below. */
    pthread_cond_t changed;
    struct buffer backlog; /* For the second reader, */
    size_t taken;          /* which has had this much of it. */
    uint64_t bytes;
    int failure; /* An errno. */
    bool has_ended;
    bool has_one_reader;
};

/* PATH is "-" for standard input. */
MUST_CHECK struct error *tee_start(struct tee *tee, const char *path);

/*
 * For the second reader. Returns false at the end. *SIZE is the room at TO, and then how much of it
 * is filled, which is nothing if SECONDS have passed.
 */
bool tee_read(struct tee *tee, char *to, size_t *size, double seconds);

/* The second reader wants no more. */
void tee_leave(struct tee *tee);

uint64_t tee_bytes(struct tee *tee);

/* The first reader wants no more, which ends the input. */
void tee_stop(struct tee *tee);

/* After tee_stop, once the second reader has left. Fails if the pipe could not be read. */
MUST_CHECK struct error *tee_finish(struct tee *tee);
